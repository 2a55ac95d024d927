/*
 * The layout that hpcprof wrote until 2022: experiment.xml has the tree and
 * values of six digits, and each thread may have files of its own beside it.
 */
#ifndef LEGACY_H
#define LEGACY_H

#include "cmd/hpct-read/cells.h"

enum { SUMMARY_SET = 0, UNUSED_COLUMN = INT32_MAX };

/* A Metric element: the inline values of one metric for some threads. */
struct inline_column {
	uint32_t metric;
	uint32_t set; /* SUMMARY_SET, or a thread by its number in sets */
	bool inclusive, is_formula, in_summary;
	uint32_t innermost; /* its last entry in open, plus 1 */
};

/* The value of an element that has not yet ended. */
struct open_value {
	struct value left; /* less the values of the children so far */
	double slack;      /* how much of that may be due to rounding */
	uint32_t column;
	uint32_t outer;    /* the column's previous entry, plus 1 */
	uint32_t heaviest; /* the largest self value below, plus 1 */
};

struct self_value {
	struct value value;
	uint32_t context, column;
	uint32_t next; /* in its set, plus 1 */
};

/* A MetricDB element: an inclusive column of the threads' files. */
struct file_column {
	uint32_t metric, place;
	uint32_t group; /* the files' names start with it, if it is not 0 */
};

struct legacy {
	struct map metric_of; /* by name: the metric, plus 1 */
	ARRAY(struct inline_column) columns;
	struct idmap column_of; /* by id: the column, plus 1 */
	struct names sets;      /* the ends of columns' names, such as [0,1] */
	ARRAY(struct open_value) open;
	ARRAY(struct self_value) selves;
	ARRAY(uint32_t) first_of_set; /* among selves, plus 1 */
	ARRAY(struct file_column) file_columns;
	uint64_t last_id; /* the highest of any context */
	bool has_repeated_ids;
	struct idmap sampled_at; /* by trace id: the context, plus 1 */
	uint64_t ticks_per_second;
};

void experiment_read(struct legacy *, struct database *, const char *path);

/* inline.c.  The name and type are the attributes n and t. */
void inline_declare(struct legacy *, struct database *, uint64_t id,
    struct text name, const char *type);
void inline_declare_file_column(
    struct legacy *, struct database *, struct text name, struct file_column);

/* An M element of the innermost context. */
void inline_open(struct legacy *, size_t first, uint64_t id, struct text value);

/* Ends a context, whose values are the open ones from first on. */
void inline_close(struct legacy *, size_t first, uint32_t context);

void inline_survey(struct legacy *, struct database *);

/* Emits the records of a set.  For the summary, threads stand in if need be. */
void inline_write(
    struct legacy *, struct database *, uint32_t set, uint32_t tags);

/* parts.c.  Adds a thread for each file with a suffix, or each merged one. */
void parts_list(struct database *, const char *suffix, const char *merged);

/* A thread that only a rank and a number identify. */
struct thread legacy_thread(int64_t rank, int64_t number, struct text host);

#endif
