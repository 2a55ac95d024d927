/*
 * Values by row and metric.  Each metric has a column of its own, so one that
 * is declared late, or never used, costs nothing.
 */
#ifndef GRID_H
#define GRID_H

#include "common/stream.h"

struct grid_column {
	struct value *at;
	size_t count, room;
};

/* All zero is an empty grid. */
struct grid {
	struct grid_column *at;
	size_t count, room;
};

static inline struct value *
grid_cell(struct grid *g, size_t row, int metric)
{
	struct grid_column *column = &SLOT(*g, metric);

	return &SLOT(*column, row);
}

static inline bool
grid_has_column(const struct grid *g, int metric)
{
	return (size_t)metric < g->count && g->at[metric].count > 0;
}

static inline struct value
grid_get(const struct grid *g, size_t row, int metric)
{
	if ((size_t)metric >= g->count || row >= g->at[metric].count)
		return NO_VALUE;
	return g->at[metric].at[row];
}

static ALWAYS_INLINE void
grid_prefetch(const struct grid *g, size_t row, int metric)
{
	if ((size_t)metric < g->count && row < g->at[metric].count)
		__builtin_prefetch(&g->at[metric].at[row]);
}

/* Merges the first count of the stream's measures into a row. */
static inline void
grid_add_measures(
    struct grid *g, size_t row, const struct stream *s, size_t count)
{
	for (const struct measure *m = s->measures.at; count-- > 0; m++)
		metric_merge(&s->metrics.at[m->metric],
		    grid_cell(g, row, m->metric), m->value);
}

/* Merges a row of another grid into a row. */
void grid_add_row(struct grid *, size_t row, const struct grid *from,
    size_t from_row, const struct metrics *);

/* Releases the memory and leaves the grid empty. */
void grid_clear(struct grid *);

#endif
