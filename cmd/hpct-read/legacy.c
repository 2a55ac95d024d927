/* The legacy layout: the profiles and time lines of its threads. */
#include "cmd/hpct-read/legacy.h"
#include "cmd/hpct-read/samples.h"

enum { MAGIC_BYTES = 18, MATRIX_HEADER_BYTES = 32, TRACE_HEADER_BYTES = 24 };
enum { ROOT_ID = 1, SAMPLE_BYTES = 12, HAS_METRIC_IDS = 1 };

#define MATRIX_MAGIC "HPCPROF-metricdb__00."

/* The summary has six digits. */
#define PRECISION 2e-5

static struct reader {
	struct legacy xml;
	struct file file; /* the last one used, which may hold every thread */
	uint32_t file_name;
	struct window window;
	ARRAY(struct file_column) chosen;
	struct cells cells;
} legacy;

static void
open_database(struct database *db, const char *path)
{
	legacy.xml.ticks_per_second = 1000000;
	legacy.window.file = &legacy.file;
	experiment_read(&legacy.xml, db, path);
	if (idmap_get(&db->context_of, ROOT_ID) == 0)
		idmap_put(&db->context_of, ROOT_ID, 1);
	db->precision = PRECISION;
}

static void
survey(struct database *db)
{
	inline_survey(&legacy.xml, db);
}

/* A set is named "RANK,THREAD]" or "THREAD]", or "]" for the only thread. */
static void
list_inline_sets(struct database *db)
{
	for (uint32_t set = 1; set < names_limit(&legacy.xml.sets); set++) {
		struct text rest = names_text(&legacy.xml.sets, set);
		struct text last = text_cut(&rest, ']');
		int64_t rank = NO_RANK, number = 0;
		struct thread t;

		if (!text_has(last, ",") ||
		    !parse_int(text_cut(&last, ','), &rank) || rank < 0 ||
		    rank > UINT32_MAX)
			rank = NO_RANK;
		if (!parse_int(last, &number))
			number = 0;
		t = legacy_thread(rank, number, TEXT(""));
		t.order = set;
		PUSH(db->threads) = t;
	}
}

static void
list_profiles(struct database *db)
{
	if (legacy.xml.file_columns.count > 0)
		parts_list(db, ".metric-db", "experiment-*.mdb");
	if (db->threads.count == 0)
		list_inline_sets(db);
	else if (legacy.xml.has_repeated_ids)
		fail("%s: experiment.xml repeats an id, so the threads' files "
		     "cannot be placed; try --summary",
		    db->name);
}

static void
list_traces(struct database *db)
{
	parts_list(db, ".hpctrace", "experiment.mt");
}

static bool
write_summary(struct database *db)
{
	inline_write(&legacy.xml, db, SUMMARY_SET, 0);
	return true;
}

/* Opens a thread's part and gives its header, or NULL if --salvage drops it. */
static const char *
open_part(
    const struct database *db, struct thread *t, const char *magic, size_t size)
{
	const char *p, *fault = "a thread's data ends inside its header";

	if (legacy.file_name != t->file) {
		file_close(&legacy.file);
		file_open(&legacy.file, db->directory, label_text(t->file).at);
		legacy.file_name = t->file;
		legacy.window.bytes.len = 0;
	}
	if (t->end == UINT64_MAX)
		t->end = legacy.file.size;
	if (file_has(&legacy.file, t->start, size, 1) &&
	    t->start + size <= t->end) {
		p = window_get(&legacy.window, t->start, size, 0);
		if (memcmp(p, magic, strlen(magic)) == 0 && p[23] == 'b')
			return p;
		fault = "a thread's data is of an unknown kind or version";
	}
	file_damaged(&legacy.file, t->start, fault);
	return NULL;
}

/* Keeps the columns that are wanted of a thread.  False if one is missing. */
static bool
choose_columns(const struct database *db, const struct thread *t, size_t width)
{
	legacy.chosen.count = 0;
	for (size_t i = 0; i < legacy.xml.file_columns.count; i++) {
		struct file_column c = legacy.xml.file_columns.at[i];

		if (c.group != 0 && c.group != t->group)
			continue;
		if (c.place >= width)
			return false;
		if (is_read(&db->metrics.at[c.metric]))
			PUSH(legacy.chosen) = c;
	}
	return true;
}

/* The matrix has a row for each id from 1.  Returns NULL or a fault. */
static const char *
load(const struct database *db, const struct thread *t, uint64_t rows,
    uint64_t width)
{
	uint64_t at = t->start + MATRIX_HEADER_BYTES, size = width * 8;

	if (!file_has(&legacy.file, at, rows, size) ||
	    rows * size > t->end - at)
		return "a thread's values are cut short";
	if (rows < legacy.xml.last_id || width == 0 ||
	    !choose_columns(db, t, width))
		return "a thread's values do not fit experiment.xml";
	legacy.cells.all.count = 0;
	for (uint64_t id = ROOT_ID; id <= rows; id++, at += size) {
		const char *row = window_get(&legacy.window, at, size, t->end);
		uint32_t found = idmap_get(&db->context_of, id);

		for (size_t i = 0; i < legacy.chosen.count && found != 0; i++) {
			const struct file_column *c = &legacy.chosen.at[i];
			uint64_t bits = be64(row + (size_t)8 * c->place);

			if (bits != 0)
				cells_add(&legacy.cells, found - 1, c->metric,
				    double_of_bits(bits));
		}
	}
	return cells_settle(&legacy.cells, db);
}

static bool
write_profile(struct database *db, const struct thread *thread)
{
	struct thread t = *thread;
	const char *p, *fault;

	if (t.file == 0) {
		inline_write(&legacy.xml, db, t.order, t.tags);
		return true;
	}
	p = open_part(db, &t, MATRIX_MAGIC, MATRIX_HEADER_BYTES);
	if (p == NULL)
		return false;
	if ((fault = load(db, &t, be32(p + 24), be32(p + 28))) != NULL)
		return file_damaged(&legacy.file, t.start, fault);
	cells_write(&legacy.cells, db, t.tags);
	return true;
}

/* A thread's total is in the first row of its inclusive columns. */
static bool
add_totals(struct database *db)
{
	for (size_t i = 0; i < db->threads.count; i++) {
		struct thread t = db->threads.at[i];
		const char *p = t.file != 0
		    ? open_part(db, &t, MATRIX_MAGIC, MATRIX_HEADER_BYTES)
		    : NULL;
		uint64_t at = t.start + MATRIX_HEADER_BYTES,
			 width = p != NULL ? be32(p + 28) : 0;

		if (width == 0 || !choose_columns(db, &t, width) ||
		    !file_has(&legacy.file, at, width, 8))
			return false;
		p = window_get(&legacy.window, at, width * 8, 0);
		for (size_t j = 0; j < legacy.chosen.count; j++) {
			const struct file_column *c = &legacy.chosen.at[j];
			struct stored_metric *m = &db->metrics.at[c->metric];

			if (!m->inclusive)
				return false;
			m->sum +=
			    double_of_bits(be64(p + (size_t)8 * c->place));
		}
	}
	return true;
}

static bool
write_trace(struct database *db, const struct thread *thread)
{
	static const char magic[] = "HPCRUN-trace______01.";
	struct thread t = *thread;
	const char *p = open_part(db, &t, magic, TRACE_HEADER_BYTES);
	struct samples s = {&legacy.file, t.start + TRACE_HEADER_BYTES, t.end,
	    SAMPLE_BYTES, true, legacy.xml.ticks_per_second,
	    &legacy.xml.sampled_at};

	/* Every version after 01.00 has a word of flags. */
	if (p != NULL && memcmp(p + MAGIC_BYTES, "01.00", 5) != 0) {
		p = open_part(db, &t, magic, TRACE_HEADER_BYTES + 8);
		s.start += 8;
		if (p != NULL && be64(p + TRACE_HEADER_BYTES) & HAS_METRIC_IDS)
			s.size += 4;
	}
	return p != NULL && samples_write(db, &t, &s);
}

static void
close_database(void)
{
	struct legacy *l = &legacy.xml;

	map_clear(&l->metric_of);
	free(l->columns.at);
	idmap_clear(&l->column_of);
	names_clear(&l->sets);
	free(l->open.at);
	free(l->selves.at);
	free(l->first_of_set.at);
	free(l->file_columns.at);
	idmap_clear(&l->sampled_at);
	file_close(&legacy.file);
	free(legacy.window.bytes.at);
	free(legacy.chosen.at);
	cells_free(&legacy.cells);
	legacy = (struct reader){0};
}

const struct layout legacy_layout = {open_database, survey, list_profiles,
    list_traces, write_summary, write_profile, write_trace, close_database,
    add_totals};
