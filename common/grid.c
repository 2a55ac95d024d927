#include "common/grid.h"

void
grid_add_row(struct grid *g, size_t row, const struct grid *from,
    size_t from_row, const struct metrics *metrics)
{
	for (int m = 0; m < (int)from->count; m++) {
		struct value v = grid_get(from, from_row, m);

		if (v.state != VALUE_ABSENT)
			metric_merge(&metrics->at[m], grid_cell(g, row, m), v);
	}
}

void
grid_clear(struct grid *g)
{
	for (size_t i = 0; i < g->count; i++)
		free(g->at[i].at);
	free(g->at);
	*g = (struct grid){0};
}
