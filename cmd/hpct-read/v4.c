/* Version 4: the profiles in profile.db and the time lines in trace.db. */
#include <math.h>

#include "cmd/hpct-read/samples.h"
#include "cmd/hpct-read/v4.h"

enum { INFO_BYTES = 44, ENTRY_BYTES = 12, VALUE_BYTES = 10 };
enum { LINE_BYTES = 24, SAMPLE_BYTES = 12, IS_SUMMARY = 1 };

#define PRECISION 1e-9

static struct reader {
	struct v4 meta;
	struct file profiles, traces;
	struct array infos;
	struct window info, tuple, index, values;
	struct cells cells;
	ARRAY(double) totals; /* by metric: what the root has, or 0 */
	bool has_columns;     /* so that other metrics can be passed over */
} v4;

/* The array that the first section of profile.db or trace.db describes. */
static struct array
first_array(const struct file *f, size_t size, const char *what)
{
	struct window w = {.file = f};
	const char *p = window_get(&w, v4_section(&w, 0), 13, 0);
	struct array a = {le64(p), le32(p + 8), (unsigned char)p[12]};

	free(w.bytes.at);
	return v4_array(f, a, size, what);
}

static void
open_database(struct database *db, const char *path)
{
	(void)path;
	meta_read(&v4.meta, db);
	file_open(&v4.profiles, db->directory, "profile.db");
	v4_check_file(&v4.profiles, "prof", "_prof.db");
	v4.info.file = v4.tuple.file = &v4.profiles;
	v4.index.file = v4.values.file = &v4.profiles;
	v4.infos = first_array(&v4.profiles, INFO_BYTES, "profiles");
	db->precision = PRECISION;
}

static uint64_t
info_offset(uint64_t number)
{
	return v4.infos.at + number * v4.infos.stride;
}

static const char *
get_info(uint64_t number, uint64_t read_ahead_to)
{
	return window_get(&v4.info, info_offset(number), INFO_BYTES,
	    info_offset(read_ahead_to));
}

static enum numbering
numbering_of(uint64_t number)
{
	return number == 0 ? BY_SUMMARY : BY_THREAD;
}

/* Takes what is needed from the values of one context. */
static inline bool
read_values(const struct database *db, const struct role *roles,
    uint32_t context, const char *p, size_t count)
{
	for (int last_id = -1; count-- > 0; p += VALUE_BYTES) {
		struct role role = roles[le16(p)];
		double value = double_of_bits(le64(p + 2));

		if (UNLIKELY(le16(p) <= last_id))
			return false;
		last_id = le16(p);
		if (UNLIKELY(context == 0) && role.total_of != 0)
			v4.totals.at[role.total_of - 1] = value;
		if (role.cost_of != 0 &&
		    (is_read(&db->metrics.at[role.cost_of - 1]) ||
			!v4.has_columns))
			cells_add(&v4.cells, context, role.cost_of - 1, value);
	}
	return true;
}

/* The values of an index entry end where those of the next one start. */
static const char *
read_entries(const struct database *db, const struct role *roles,
    struct array values, struct array index)
{
	uint64_t values_end = values.at + values.count * VALUE_BYTES;
	uint64_t index_end = index.at + index.count * ENTRY_BYTES;
	uint64_t first = 0;
	int64_t id = -1;

	for (uint64_t at = index.at; at <= index_end; at += ENTRY_BYTES) {
		uint32_t found = id < 0 ? 0 : idmap_get(&db->context_of, id);
		uint64_t end = values.count;
		int64_t next_id = INT64_MAX;

		if (at < index_end) {
			const char *p =
			    window_get(&v4.index, at, ENTRY_BYTES, index_end);

			next_id = le32(p);
			end = le64(p + 4);
		}
		if (UNLIKELY(next_id <= id || end < first ||
			end > values.count || end - first > VALUE_IDS))
			return "a profile's index is out of order";
		if (found != 0 && end > first &&
		    !read_values(db, roles, found - 1,
			window_get(&v4.values, values.at + first * VALUE_BYTES,
			    (end - first) * VALUE_BYTES, values_end),
			end - first))
			return "a profile's values are out of order";
		id = next_id;
		first = end;
	}
	return NULL;
}

static const char *
check_totals(const struct database *db)
{
	for (size_t i = 0; i < db->metrics.count; i++) {
		double total = v4.totals.at[i], sum = v4.cells.sums.at[i];

		if (total != 0 &&
		    (is_read(&db->metrics.at[i]) || !v4.has_columns) &&
		    !(fabs(sum - total) <= PRECISION * sum))
			return "a profile's values do not add up to its total";
	}
	return NULL;
}

/* Fills the cells with self values.  Returns NULL or a fault. */
static const char *
load(const struct database *db, uint64_t number)
{
	const char *p = get_info(number, 0), *fault;
	struct array values = {le64(p + 8), le64(p)};
	struct array index = {le64(p + 24), le32(p + 16)};

	v4.cells.all.count = v4.totals.count = 0;
	EXTEND(v4.totals, db->metrics.count);
	if (values.count == 0 && index.count == 0)
		return cells_settle(&v4.cells, db);
	if (!file_has(&v4.profiles, values.at, values.count, VALUE_BYTES) ||
	    !file_has(&v4.profiles, index.at, index.count, ENTRY_BYTES) ||
	    (values.count > 0 && index.count == 0))
		return "a profile's values are not in the file";
	fault = read_entries(
	    db, v4.meta.roles[numbering_of(number)], values, index);
	if (fault == NULL)
		fault = cells_settle(&v4.cells, db);
	return fault != NULL ? fault : check_totals(db);
}

/* Threads can be read without a summary, so a fault here is none yet. */
static void
survey(struct database *db)
{
	if (v4.infos.count > 0 && load(db, 0) == NULL &&
	    v4.cells.all.count > 0) {
		for (size_t i = 0; i < db->metrics.count; i++) {
			db->metrics.at[i].total = v4.cells.sums.at[i];
			db->metrics.at[i].unmeasured =
			    v4.meta.has_costs[BY_SUMMARY].at[i] &&
			    v4.cells.sums.at[i] == 0;
		}
	}
	v4.has_columns = true;
}

static void
need_costs(const struct database *db, enum numbering n)
{
	for (size_t i = 0; i < db->metrics.count; i++) {
		if (db->metrics.at[i].column != NO_COLUMN &&
		    !v4.meta.has_costs[n].at[i])
			fail(
			    "%s/meta.db: metric %s has no %sfunction or execution scope; choose others with -m",
			    db->directory,
			    quoted(label_text(db->metrics.at[i].name)),
			    n == BY_SUMMARY ? "sum of its " : "");
	}
}

static bool
write_numbered(struct database *db, uint64_t number, uint32_t tags)
{
	const char *fault = load(db, number);

	need_costs(db, numbering_of(number));
	if (fault != NULL)
		return file_damaged(&v4.profiles, info_offset(number), fault);
	cells_write(&v4.cells, db, tags);
	return true;
}

static bool
write_summary(struct database *db)
{
	return v4.infos.count == 0 || write_numbered(db, 0, 0);
}

static bool
write_profile(struct database *db, const struct thread *t)
{
	return write_numbered(db, t->order, t->tags);
}

static void
add_thread(struct database *db, const char *info, struct thread t)
{
	if (tuple_read(&v4.meta, &v4.tuple, le64(info + 32), &t))
		PUSH(db->threads) = t;
	else
		db->dropped++;
}

static void
list_profiles(struct database *db)
{
	for (uint64_t number = 1; number < v4.infos.count; number++) {
		const char *p = get_info(number, v4.infos.count);

		/* A summary of some threads may stand in for them. */
		if (le32(p + 40) & IS_SUMMARY)
			db->precision = 0;
		else
			add_thread(db, p, (struct thread){.order = number});
	}
}

static void
list_traces(struct database *db)
{
	char *path = file_find(db->directory, "trace.db");
	struct window w = {.file = &v4.traces};
	struct array lines;

	if (path == NULL)
		return;
	free(path);
	file_open(&v4.traces, db->directory, "trace.db");
	v4_check_file(&v4.traces, "trce", "trace.db");
	lines = first_array(&v4.traces, LINE_BYTES, "time lines");
	for (; lines.count-- > 0; lines.at += lines.stride) {
		const char *p =
		    window_get(&w, lines.at, LINE_BYTES, UINT64_MAX);
		struct thread t = {.order = le32(p),
		    .start = le64(p + 8),
		    .end = le64(p + 16)};

		if (t.order > 0 && t.order < v4.infos.count)
			add_thread(db, get_info(t.order, 0), t);
		else
			db->dropped += !file_damaged(&v4.traces, lines.at,
			    "a time line belongs to no thread");
	}
	free(w.bytes.at);
}

static bool
write_trace(struct database *db, const struct thread *t)
{
	return samples_write(db, t,
	    &(struct samples){&v4.traces, t->start, t->end, SAMPLE_BYTES, false,
		1000000000, &db->context_of});
}

static void
close_database(void)
{
	for (enum numbering n = BY_THREAD; n < NUMBERINGS; n++) {
		free(v4.meta.roles[n]);
		free(v4.meta.has_costs[n].at);
	}
	free(v4.meta.id_names.at);
	file_close(&v4.profiles);
	file_close(&v4.traces);
	free(v4.info.bytes.at);
	free(v4.tuple.bytes.at);
	free(v4.index.bytes.at);
	free(v4.values.bytes.at);
	free(v4.totals.at);
	cells_free(&v4.cells);
	v4 = (struct reader){0};
}

const struct layout v4_layout = {open_database, survey, list_profiles,
    list_traces, write_summary, write_profile, write_trace, close_database};
