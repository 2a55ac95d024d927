/* The sums of one run, or of several merged, by tags and node. */
#ifndef SUMS_H
#define SUMS_H

#include "common/tally.h"

/* All zero is empty. */
struct sums {
	struct names tag_sets;
	ARRAY(struct tally) tallies; /* by tag set */
};

/* The number of a field list, whose tally then exists. */
uint32_t sums_tags(struct sums *, struct text tags);

/* Adds everything in one to another, and leaves the first empty. */
void sums_merge(struct sums *to, struct sums *from, const struct metrics *);

/*
 * Writes the sums as records with the stream's columns, and empties their
 * tallies.  Tags without values are written too: an idle rank is still a rank.
 */
void sums_emit(struct sums *, const struct stream *, const struct tree *);

void sums_clear(struct sums *);

#endif
