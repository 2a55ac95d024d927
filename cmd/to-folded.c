/* Writes folded stacks in the one form that all their consumers accept. */
#include "common/escape.h"
#include "common/order.h"
#include "common/profile.h"

enum { OPT_UNIT = LONG_ONLY };

static const struct tool tool = {"to-folded", "[FILE...]",
    "Write folded stacks, for flamegraph.pl, inferno or speedscope.",
    (const struct tool_option[]){
	METRIC_OPTION("count this metric; two give the differential form"),
	{OPT_UNIT, "unit", "UNIT", "count time in this unit (default ns)",
	    "s ms us ns"},
	{0}}};

static struct count {
	const char *name;
	int metric, shift;
	struct value carry;
} counts[2];
static int count_count;

/*
 * The lines as a tree, where "f;" starts longer stacks and "f " ends one.  In
 * it, names that became equal merge, and sorted siblings give sorted lines.
 */
static struct tree lines;
static struct grid self, line_values;

static void
make_safe(struct buffer *b, struct text name)
{
	size_t end;

	b->len = 0;
	put_visible(b, name.len > 0 ? name : TEXT("(unnamed)"));
	for (size_t i = 0; i < b->len; i++) {
		if (b->at[i] == ';')
			b->at[i] = ':';
	}
	/* A blank at either end is lost, and "# " starts a comment. */
	if (text_is(buffer_text(b), "#"))
		put_char(b, '_');
	if (b->at[b->at[0] == '#'] == ' ')
		b->at[b->at[0] == '#'] = '_';
	/* A number after the last blank would be taken for a count. */
	for (end = b->len - 1;
	     end > 0 && (is_digit(b->at[end]) || b->at[end] == '.');)
		end--;
	if (b->at[end] == ' ' &&
	    (end + 1 == b->len || is_digit(b->at[end + 1])))
		b->at[end] = '_';
}

static uint32_t
add_frame(uint32_t parent, uint32_t name, char ending)
{
	static ARRAY(uint32_t) known;
	static struct buffer safe;
	uint32_t *frame = &SLOT(known, 2 * (size_t)name + (ending == ';'));

	if (*frame == 0) {
		make_safe(&safe, label_text(name));
		put_char(&safe, ending);
		*frame = label(buffer_text(&safe));
	}
	return tree_child(&lines, parent, NODE_FUNCTION, *frame, 0);
}

static void
make_lines(const struct tree *t)
{
	uint32_t *starts = allocate_table(t->nodes.count, sizeof(*starts));

	tree_init(&lines);
	for (size_t node = 1; node < t->nodes.count; node++) {
		const struct node *n = tree_node(t, node);

		if (n->first_child != 0)
			starts[node] =
			    add_frame(starts[n->parent], n->name, ';');
		for (int i = 0; i < count_count; i++) {
			struct value v =
			    grid_get(&self, node, counts[i].metric);
			uint32_t line;

			if (v.digits == 0)
				continue;
			line = add_frame(starts[n->parent], n->name, ' ');
			value_add(grid_cell(&line_values, line, i),
			    value_shifted(v, counts[i].shift));
		}
	}
	free(starts);
	order_tree(&lines, NULL);
}

/* Returns whether the line has a count above 0, and so was written. */
static bool
put_line(struct text stack, uint32_t line)
{
	int64_t rounded[2] = {0, 0};

	for (int i = 0; i < count_count; i++) {
		rounded[i] = value_round_carrying(
		    grid_get(&line_values, line, i), &counts[i].carry);
		if (rounded[i] < 0)
			fail(
			    "folded stacks cannot hold the negative count at %s; "
			    "for a change, give -m M.before -m M",
			    quoted(stack));
	}
	if (rounded[0] == 0 && rounded[1] == 0)
		return false;
	put_text(&out, stack);
	for (int i = 0; i < count_count; i++) {
		put_int(&out, rounded[i]);
		put_char(&out, i + 1 < count_count ? ' ' : '\n');
	}
	return true;
}

static bool
put_lines(void)
{
	static struct buffer stack;
	static ARRAY(size_t) ends; /* in stack, by depth */
	bool written = false;

	for (uint32_t n = tree_next(&lines, 0); n != 0;
	     n = tree_next(&lines, n)) {
		size_t depth = tree_node(&lines, n)->depth;

		EXTEND(ends, depth + 1);
		stack.len = ends.at[depth - 1];
		put_text(&stack, tree_name(&lines, n));
		ends.at[depth] = stack.len;
		if (stack.at[stack.len - 1] == ' ')
			written |= put_line(buffer_text(&stack), n);
	}
	return written;
}

static void
choose_metric(struct count *c, const struct stream *s, const char *unit)
{
	const struct metric *m;
	int power = -9;

	c->metric = metrics_choose(&s->metrics, c->name);
	m = &s->metrics.at[c->metric];
	if (unit != NULL && !m->is_time)
		fail("--unit is for times, and %s is not one", quoted(m->name));
	if (unit != NULL)
		time_unit(text_of(unit), &power);
	c->shift = m->is_time ? m->power - power : 0;
	profile_need_known(&self, s, c->metric);
}

int
main(int argc, char *argv[])
{
	const char *unit = NULL;
	struct stream *s;
	int ch;

	while ((ch = option_next(&tool, argc, argv)) != -1) {
		if (ch == OPT_UNIT)
			option_choice(text_of(unit = optarg));
		else if (count_count == LENGTH(counts))
			fail_usage("-m may be given at most twice");
		else
			counts[count_count++].name = optarg;
	}
	count_count += count_count == 0;
	s = stream_open(argc - optind, argv + optind);
	s->name_root = true;
	profile_read(&self, s);

	for (int i = 0; i < count_count; i++)
		choose_metric(&counts[i], s, unit);
	make_lines(&s->tree);
	if (!put_lines())
		note_unmeasured(&s->metrics.at[counts[0].metric]);
	stream_close(s);
	return output_close();
}
