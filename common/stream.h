/*
 * Reading streams, a line at a time.  The nodes, tags and metrics of all runs
 * and files are joined as they come, so that a caller never sees their ids.
 */
#ifndef STREAM_H
#define STREAM_H

#include "common/emit.h"
#include "common/input.h"

enum record_kind {
	RECORD_RUN,
	RECORD_ATTR,
	RECORD_METRIC,
	RECORD_NODE,
	RECORD_TAGS,
	RECORD_REC,
	RECORD_SPAN,
	RECORD_MARK,
	RECORD_RUN_END, /* not a line: the run's attrs are now all known */
};

/* Its texts last until the next record is read. */
struct record {
	enum record_kind kind;
	uint32_t node; /* node, rec, span: in the stream's tree */
	uint32_t tags; /* tags, rec, span, mark: in the stream's tag_sets */
	uint64_t
	    tags_id;  /* the same as the line has it, for writing it again */
	int64_t time; /* rec, mark (either may be NO_TIME); a span's start */
	int64_t duration, self; /* span */
	int metric;             /* metric: in the stream's metrics */
	char phase;             /* mark */
	struct text name;       /* run, mark: unescaped */
	struct text
	    fields; /* a field list; for a rec, values, each after a tab */
	struct text line;       /* all of it, without the newline */
	const char *after_node; /* rec, span: the tab that follows NODE */
};

/* Where a run's values go.  A metric's id is its column's index plus 1. */
struct column {
	int metric; /* NO_METRIC in a gap between ids */
	int shift;  /* to the metric's own unit, as value_shifted takes it */
};

struct measure {
	int metric;
	struct value value;
};

struct stream {
	struct tree tree;
	struct metrics metrics;
	struct names tag_sets; /* field lists */
	bool is_diff;          /* some metric is from diff-runs */

	/*
	 * Writers set this: cost on the root then comes on a top-level node
	 * named "(none)", which has no node record.
	 */
	bool name_root;

	/* The current run. */
	int file; /* its index among the operands */
	struct buffer label, attrs;
	ARRAY(struct column) columns;
	int time_column, gpu_time_column, calls_column; /* or -1 */

	ARRAY(struct measure) measures; /* see stream_measure */

	/* Private. */
	int argc;
	char **argv;
	struct input input;
	struct spool *copies;
	enum { OUTSIDE_STREAM, OUTSIDE_RUN, INSIDE_RUN } state;
	struct text again; /* a line to be read once more */
	struct idmap nodes, tags;
	uint64_t last_node_id, last_tags_id;
	ARRAY(bool) on_device; /* by tag set */
	struct buffer scratch[3];
};

/* Reads the operands in turn, or else standard input. */
struct stream *stream_open(int argc, char *argv[]);

/* False only at a clean end.  Anything else is reported, and fatal. */
bool stream_next(struct stream *, struct record *);

/*
 * For two passes, call stream_keep before the first and stream_rewind after
 * it.  Nodes, tag sets and metrics keep their numbers.  Pipes are spooled.
 */
void stream_keep(struct stream *);
void stream_rewind(struct stream *);

void stream_close(struct stream *);

static inline bool
has_values(const struct record *r)
{
	return r->kind == RECORD_REC || r->kind == RECORD_SPAN;
}

/* Whether a tag set has a device, which makes its spans gpu_time. */
static inline bool
stream_on_device(const struct stream *s, uint32_t tags)
{
	return s->on_device.at[tags];
}

/* The column that a span's SELF counts toward. */
static inline int
stream_self_column(const struct stream *s, uint32_t tags)
{
	return stream_on_device(s, tags) ? s->gpu_time_column : s->time_column;
}

/*
 * Converts the values that a rec or span has into measures, each in its
 * metric's unit, and returns how many there are.
 */
size_t stream_measure(struct stream *, const struct record *);

#endif
