#include "cmd/cali-read/run.h"
#include "cmd/cali-read/columns.h"
#include "cmd/cali-read/costs.h"
#include "cmd/cali-read/events.h"
#include "common/emit.h"

/*
 * A file may have a trace and a profile of the same work.  Whichever comes
 * first is read, since both would count it twice.
 */
enum content { UNDECIDED, PROFILE, TRACE };

static struct run {
	const char *file;
	enum content content;
	uint64_t left_out;
	int64_t start_seconds, start_nanoseconds;
} run;

static uint32_t finished_runs;

void
run_start(const char *file)
{
	run = (struct run){.file = file};
	emit_run(text_of(file));
	records_clear();
	contexts_clear();
	attributes_clear();
}

static bool
accepts(enum content content)
{
	if (run.content == UNDECIDED && content == TRACE)
		events_start();
	if (run.content == UNDECIDED)
		run.content = content;
	run.left_out += run.content != content;
	return run.content == content;
}

void
run_record(const struct record *r)
{
	if (is_timed(r)) {
		if (accepts(TRACE))
			events_add(r);
	} else if (r->layout->metrics.count > 0 && !r->site->repeats &&
	    accepts(PROFILE)) {
		costs_add(r);
	}
}

/* From 2.2 on, a time.duration without a unit is in seconds by default. */
static bool
measures_seconds(struct text version)
{
	int64_t major, minor;

	return parse_int(text_cut(&version, '.'), &major) &&
	    parse_int(text_cut(&version, '.'), &minor) &&
	    (major > 2 || (major == 2 && minor >= 2));
}

void
run_global(struct text key, struct text value)
{
	static struct buffer field;

	if (key.len == 0)
		return;
	field.len = 0;
	put_field(&field, key, value);
	emit_attrs(buffer_text(&field));
	if (text_is(key, "starttime.sec") &&
	    !parse_int(value, &run.start_seconds))
		run.start_seconds = 0;
	if (text_is(key, "starttime.nsec") &&
	    !parse_int(value, &run.start_nanoseconds))
		run.start_nanoseconds = 0;
	if (text_is(key, "sample.frequency"))
		columns_note_sampler();
	if (text_is(key, "cali.caliper.version") && measures_seconds(value))
		columns_note_seconds();
}

void
run_finish(void)
{
	bool measured = costs_finish();

	if (run.content == TRACE)
		events_finish(run.file, finished_runs,
		    time_sum(value_rounded(value_shifted(
				 value_of_int(run.start_seconds), 9)),
			run.start_nanoseconds));
	else if (!measured)
		note("%s: the file has no measurements", run.file);
	if (run.left_out > 0)
		note(
		    "%s: left out %llu records of a %s, as they would count the %s's time again",
		    run.file, (unsigned long long)run.left_out,
		    run.content == TRACE ? "profile" : "trace",
		    run.content == TRACE ? "trace" : "profile");
	finished_runs++;
}
