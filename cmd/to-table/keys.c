/* What each key is worth for a node, and how its values read and sort. */
#include <math.h>

#include "cmd/to-table/table.h"

struct step {
	uint32_t node;
	size_t end;
};

const char *const key_names[KEY_FIELD] = {
    "function", "name", "path", "kind", "run"};

void
keys_add(struct table *t, struct text name)
{
	enum key_source source = KEY_FUNCTION;

	for (size_t i = 0; i < t->keys.count; i++) {
		if (text_equal(t->keys.at[i].name, name))
			fail_usage("the key %s is given twice", quoted(name));
	}
	while (source < KEY_FIELD && !text_is(name, key_names[source]))
		source++;
	PUSH(t->keys) = (struct key){name, source};
	t->has_inclusive |= source <= KEY_PATH;
}

static uint32_t
find_value(struct table *t, const struct key *k, const struct node *n)
{
	static struct buffer scratch;
	uint32_t above = k->by_node.at[n->parent];
	struct field f;

	switch (k->source) {
	case KEY_FUNCTION:
		return is_frame(n) || n->parent == 0 ? n->name : above;
	case KEY_NAME:
		return n->name;
	case KEY_PATH:
		return tree_child(&t->paths, above, NODE_REGION, n->name, 0);
	case KEY_KIND:
		return label(text_of(node_kind_names[n->kind]));
	case KEY_FIELD:
		if (field_find(label_text(n->fields), k->name, &f))
			return label(unescaped(f.value, &scratch));
		return is_frame(n) ? 0 : above;
	default:
		return 0;
	}
}

uint32_t
key_of_node(struct table *t, struct key *k, uint32_t node)
{
	EXTEND(k->by_node, 1);
	while (k->by_node.count <= node) {
		uint32_t value =
		    find_value(t, k, tree_node(&t->in->tree, k->by_node.count));

		PUSH(k->by_node) = value;
	}
	return k->by_node.at[node] != 0 ? k->by_node.at[node] : k->here;
}

/* It lasts until the next call.  A path is escaped already. */
struct text
key_text(const struct table *t, const struct key *k, uint32_t value)
{
	static struct buffer path;
	static ARRAY(struct step)
	    steps; /* of the last path, by depth, since the next is often alike
		    */
	size_t depth, shared;

	if (k->source != KEY_PATH)
		return label_text(value);
	shared = depth = tree_node(&t->paths, value)->depth;
	EXTEND(steps, depth + 1);
	for (; steps.at[shared].node != value; shared--) {
		steps.at[shared].node = value;
		value = tree_node(&t->paths, value)->parent;
	}
	for (path.len = steps.at[shared].end; shared++ < depth;) {
		if (shared > 1)
			put_char(&path, ';');
		put_path_name(
		    &path, tree_name(&t->paths, steps.at[shared].node));
		steps.at[shared].end = path.len;
	}
	steps.count = depth + 1;
	return buffer_text(&path);
}

static void
rank_paths(struct tree *paths, struct ranked *items, size_t count)
{
	uint32_t *ranks = allocate_table(paths->nodes.count, sizeof(*ranks));
	uint32_t rank = 0;

	order_tree(paths, NULL);
	for (uint32_t n = tree_next(paths, 0); n != 0; n = tree_next(paths, n))
		ranks[n] = ++rank;
	for (size_t i = 0; i < count; i++) {
		items[i].key = ranks[items[i].label];
		items[i].label = 0;
	}
	free(ranks);
}

/* Each item's label is a value of the key.  Numbers come first, in order. */
void
order_by_key(
    struct table *t, const struct key *k, struct ranked *items, size_t count)
{
	struct value number;

	if (k->source == KEY_PATH)
		rank_paths(&t->paths, items, count);
	for (size_t i = 0; k->source != KEY_PATH && i < count; i++) {
		bool numeric = k->source > KEY_KIND &&
		    parse_value(label_text(items[i].label), &number);

		items[i].key =
		    ascending_key(numeric ? value_double(number) : INFINITY);
	}
	order_ranked(items, count);
}
