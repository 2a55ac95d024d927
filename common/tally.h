/* Sums for some of many keys, such as the nodes that one rank entered. */
#ifndef TALLY_H
#define TALLY_H

#include "common/grid.h"

/* All zero is an empty tally.  Rows are in order of first use. */
struct tally {
	struct idmap rows;    /* by key: its row plus 1 */
	ARRAY(uint32_t) keys; /* by row */
	struct grid values;
};

/* Finds or makes a key's row. */
static inline uint32_t
tally_row(struct tally *t, uint32_t key)
{
	uint32_t row = idmap_get(&t->rows, key);

	if (row != 0)
		return row - 1;
	PUSH(t->keys) = key;
	idmap_put(&t->rows, key, t->keys.count);
	return t->keys.count - 1;
}

/* Adds a rec or span to its node's row. */
static inline void
tally_record(struct tally *t, struct stream *s, const struct record *r)
{
	size_t count = stream_measure(s, r);

	if (count > 0)
		grid_add_measures(&t->values, tally_row(t, r->node), s, count);
}

/* Releases the memory and leaves the tally empty. */
static inline void
tally_clear(struct tally *t)
{
	idmap_clear(&t->rows);
	free(t->keys.at);
	grid_clear(&t->values);
	*t = (struct tally){0};
}

#endif
