/*
 * The values inside experiment.xml.  Exclusive columns repeat a statement's
 * cost on its loop and frame, so self values come from the inclusive ones.
 */
#include <math.h>

#include "cmd/hpct-read/legacy.h"

enum { STORED_DIGITS = 6, TRUSTED_DIGITS = 13 };

static bool
remove_suffix(struct text *name, const char *suffix)
{
	bool found = text_ends(*name, suffix);

	name->len -= found ? strlen(suffix) : 0;
	return found;
}

static bool
is_statistic(struct text name)
{
	static const char *const endings[] = {":Mean", ":StdDev", ":CfVar",
	    ":%CfVar", ":Min", ":Max", ":accum2", ":num-src"};

	for (size_t i = 0; i < LENGTH(endings); i++) {
		if (text_ends(name, endings[i]))
			return true;
	}
	return false;
}

static uint32_t
metric_named(struct legacy *l, struct database *db, struct text name)
{
	struct map_entry *known = map_enter(&l->metric_of, label(name));

	if (known->value == 0) {
		known->value = metric_add(db, name) + 1;
		db->metrics.at[known->value - 1].inclusive = true;
	}
	return known->value - 1;
}

/* Columns are "NAME:Sum (I)" or, for one thread, "NAME.[RANK,THREAD] (I)". */
void
inline_declare(struct legacy *l, struct database *db, uint64_t id,
    struct text name, const char *type)
{
	struct inline_column c = {.set = SUMMARY_SET};
	const char *thread;

	c.inclusive =
	    remove_suffix(&name, " (I)") || !strcmp(type, "inclusive");
	if (idmap_get(&l->column_of, id) != 0)
		fail_here(
		    "metric %llu is defined twice", (unsigned long long)id);
	if (text_ends(name, " (E)") || !strcmp(type, "exclusive") ||
	    is_statistic(name)) {
		idmap_put(&l->column_of, id, UNUSED_COLUMN);
		return;
	}
	if ((thread = memmem(name.at, name.len, ".[", 2)) != NULL) {
		c.set = names_add(
		    &l->sets, text_between(thread + 2, text_end(name)));
		name.len = thread - name.at;
	} else if (!remove_suffix(&name, ":Sum")) {
		c.set = names_add(&l->sets, TEXT("]"));
	}
	c.metric = metric_named(l, db, name);
	PUSH(l->columns) = c;
	idmap_put(&l->column_of, id, l->columns.count);
}

void
inline_declare_file_column(struct legacy *l, struct database *db,
    struct text name, struct file_column c)
{
	if (!remove_suffix(&name, " (I)"))
		return;
	c.metric = metric_named(l, db, name);
	PUSH(l->file_columns) = c;
}

/* Half a unit in the sixth digit, which is the last that hpcprof prints. */
static double
rounding_of(struct value v)
{
	int count = 1;

	if (v.digits == 0)
		return 0;
	while (count < 19 && (uint64_t)llabs(v.digits) >= powers_of_ten[count])
		count++;
	/* More digits are trusted as far as sums of doubles can be. */
	if (count > STORED_DIGITS)
		v.exponent +=
		    count > TRUSTED_DIGITS ? count - TRUSTED_DIGITS : 0;
	else
		v.exponent -= STORED_DIGITS - count;
	return value_double((struct value){5, v.exponent - 1, VALUE_KNOWN});
}

void
inline_open(struct legacy *l, size_t first, uint64_t id, struct text number)
{
	uint32_t found = idmap_get(&l->column_of, id);
	struct inline_column *c;
	struct open_value v = {.column = found - 1};

	if (found == UNUSED_COLUMN)
		return;
	if (found == 0)
		fail_here("metric %llu is not defined", (unsigned long long)id);
	if ((c = &l->columns.at[v.column])->is_formula)
		return;
	if (!parse_value(number, &v.left))
		fail_here("value is not a finite number: %s", quoted(number));
	if (c->innermost > first)
		fail_here("metric %llu has two values", (unsigned long long)id);
	v.slack = rounding_of(v.left);
	v.outer = c->innermost;
	if (c->inclusive && v.outer != 0) {
		value_add(&l->open.at[v.outer - 1].left, value_negated(v.left));
		l->open.at[v.outer - 1].slack += v.slack;
	}
	PUSH(l->open) = v;
	c->innermost = l->open.count;
}

static uint32_t
heavier(const struct legacy *l, uint32_t a, uint32_t b)
{
	if (a == 0 || b == 0)
		return a + b;
	return value_compare(
		   l->selves.at[a - 1].value, l->selves.at[b - 1].value) >= 0
	    ? a
	    : b;
}

/*
 * What is left of a value is real if rounding cannot explain it: it is the cost
 * of subtrees that hpcprof pruned.  Otherwise it goes to the largest value
 * below, whose digits it matters least to, so that the total stays as stored.
 */
static void
settle(struct legacy *l, struct open_value *v, uint32_t context)
{
	double left = value_double(v->left);

	if (left == 0)
		return;
	if (fabs(left) <= v->slack * 1.001 && v->heaviest != 0) {
		struct value *largest = &l->selves.at[v->heaviest - 1].value;

		if (value_double(*largest) + left > 0)
			value_add(largest, v->left);
		return;
	}
	if (left < 0)
		fail_here("a context costs %g less than its children", -left);
	PUSH(l->selves) = (struct self_value){v->left, context, v->column};
	v->heaviest = heavier(l, v->heaviest, l->selves.count);
}

void
inline_close(struct legacy *l, size_t first, uint32_t context)
{
	for (size_t i = first; i < l->open.count; i++) {
		struct open_value *v = &l->open.at[i];
		struct inline_column *c = &l->columns.at[v->column];

		settle(l, v, context);
		c->innermost = v->outer;
		if (c->inclusive && v->outer != 0) {
			struct open_value *outer = &l->open.at[v->outer - 1];

			outer->heaviest =
			    heavier(l, outer->heaviest, v->heaviest);
		}
	}
	l->open.count = first;
}

/* A metric that has no column of sums is summed from those of its threads. */
static void
choose_summary_columns(struct legacy *l, const struct database *db)
{
	bool *has_sum = allocate(db->metrics.count, sizeof(*has_sum));
	struct inline_column *c = l->columns.at;

	for (size_t i = 0; i < l->columns.count; i++)
		has_sum[c[i].metric] |= c[i].set == SUMMARY_SET;
	for (size_t i = 0; i < l->columns.count; i++)
		c[i].in_summary =
		    c[i].set == SUMMARY_SET || !has_sum[c[i].metric];
	free(has_sum);
}

void
inline_survey(struct legacy *l, struct database *db)
{
	choose_summary_columns(l, db);
	for (size_t i = 0; i < l->selves.count; i++) {
		const struct self_value *v = &l->selves.at[i];
		const struct inline_column *c = &l->columns.at[v->column];

		if (c->in_summary)
			db->metrics.at[c->metric].total +=
			    value_double(v->value);
	}
	for (size_t i = 0; i < l->columns.count && l->selves.count > 0; i++) {
		struct stored_metric *m =
		    &db->metrics.at[l->columns.at[i].metric];

		m->unmeasured = m->total == 0;
	}
}

/* Chains the values of each thread or else those of the summary. */
static void
link_sets(struct legacy *l, bool by_thread)
{
	EXTEND(l->first_of_set, names_limit(&l->sets));
	for (size_t i = l->selves.count; i > 0; i--) {
		struct self_value *v = &l->selves.at[i - 1];
		const struct inline_column *c = &l->columns.at[v->column];
		uint32_t *first =
		    &l->first_of_set.at[by_thread ? c->set : SUMMARY_SET];

		if (by_thread || c->in_summary) {
			v->next = *first;
			*first = i;
		}
	}
}

void
inline_write(struct legacy *l, struct database *db, uint32_t set, uint32_t tags)
{
	struct value *row = allocate(db->columns, sizeof(*row));
	uint32_t tags_id = emit_tags(label_text(tags));
	int width = 0;

	if (l->first_of_set.count == 0)
		link_sets(l, set != SUMMARY_SET);
	for (uint32_t next = l->first_of_set.at[set]; next != 0;) {
		const struct self_value *v = &l->selves.at[next - 1];
		struct stored_metric *m =
		    &db->metrics.at[l->columns.at[v->column].metric];

		if (m->column != NO_COLUMN) {
			for (; width <= m->column; width++)
				row[width] = NO_VALUE;
			value_add(&row[m->column], v->value);
			m->sum += value_double(v->value);
		}
		next = v->next;
		if (width == 0 ||
		    (next != 0 && l->selves.at[next - 1].context == v->context))
			continue;
		emit_rec(emit_node(&db->tree, db->contexts.at[v->context].node),
		    tags_id, NO_TIME, row, width);
		width = 0;
	}
	free(row);
}
