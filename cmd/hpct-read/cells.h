/*
 * One profile's values, on their way from stored values to self values.  A
 * stored value covers a context and either all of its children or those nested
 * in it, so what is left when theirs are taken away is the context's own.
 */
#ifndef CELLS_H
#define CELLS_H

#include "cmd/hpct-read/database.h"

struct cell {
	uint32_t context, metric;
	double stored, self;
};

/* All zero is an empty set. */
struct cells {
	ARRAY(struct cell) all;
	ARRAY(uint32_t) first; /* by context; stale where it has no cells */
	ARRAY(double) sums;    /* by metric, after cells_settle */
	ARRAY(struct value) row;
};

/* A context's cells come together, with metrics in the same order in all. */
static inline void
cells_add(struct cells *c, uint32_t context, uint32_t metric, double stored)
{
	PUSH(c->all) = (struct cell){context, metric, stored, stored};
}

/* Whether to add a metric's values: those that should not exist are checked. */
static inline bool
is_read(const struct stored_metric *m)
{
	return m->column != NO_COLUMN || m->unmeasured;
}

/* Works out self values.  Returns NULL, or why they make no sense. */
const char *cells_settle(struct cells *, const struct database *);

/* Emits records, and adds to the sums of the database's metrics. */
void cells_write(struct cells *, struct database *, uint32_t tags);

void cells_free(struct cells *);

#endif
