#include "common/profile.h"

void
profile_read(struct grid *self, struct stream *s)
{
	struct record r;

	while (stream_next(s, &r)) {
		if (has_values(&r))
			grid_add_measures(
			    self, r.node, s, stream_measure(s, &r));
	}
}

struct value *
profile_inclusive(const struct grid *self, const struct tree *t, int metric)
{
	struct value *sums = allocate_table(t->nodes.count, sizeof(*sums));

	for (size_t node = t->nodes.count; node-- > 0;) {
		value_add(&sums[node], grid_get(self, node, metric));
		if (node != 0)
			value_add(
			    &sums[tree_node(t, node)->parent], sums[node]);
	}
	return sums;
}

void
profile_need_known(const struct grid *self, const struct stream *s, int metric)
{
	for (size_t node = 0; node < s->tree.nodes.count; node++) {
		if (grid_get(self, node, metric).state == VALUE_UNKNOWN)
			fail("%s is unknown at %s, so it cannot be added up",
			    quoted(s->metrics.at[metric].name),
			    quoted(tree_name(&s->tree, node)));
	}
}
