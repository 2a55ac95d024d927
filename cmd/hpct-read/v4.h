/*
 * Version 4, which hpcprof has written since 2022.  The offsets in these files
 * are those of doc/FORMATS.md in HPCToolkit.  Later minor versions may lengthen
 * records, so arrays are walked by their stored strides.
 */
#ifndef V4_H
#define V4_H

#include "cmd/hpct-read/cells.h"

enum { VALUE_IDS = 1 << 16 };

/* Threads and summaries number their values independently. */
enum numbering { BY_THREAD, BY_SUMMARY, NUMBERINGS };

/* What the values with some id are.  Each is a metric plus 1, or 0. */
struct role {
	uint16_t cost_of;  /* self values are derived from them */
	uint16_t total_of; /* the root's value is the sum of those */
};

struct v4 {
	struct role *roles[NUMBERINGS];    /* by value id */
	ARRAY(bool) has_costs[NUMBERINGS]; /* by metric: some id is its cost */
	ARRAY(uint32_t) id_names;          /* labels, by kind */
};

struct array {
	uint64_t at, count, stride;
};

/* Checks a file's header and footer.  The tag is "meta", "prof" or "trce". */
void v4_check_file(const struct file *, const char *tag, const char *footer);

/* Where a section starts. */
uint64_t v4_section(struct window *, int slot);

/* Fails unless an array has records of at least a size, all in the file. */
struct array v4_array(
    const struct file *, struct array, size_t size, const char *what);

void meta_read(struct v4 *, struct database *);
void meta_read_metrics(struct v4 *, struct database *, struct window *meta);

/* A string that meta.db points to, as a label.  The window has the file. */
uint32_t meta_string(struct window *meta, uint64_t at);

static inline const char *
meta_record(struct window *meta, uint64_t at, size_t size)
{
	return window_get(meta, at, size, 0);
}

/* Reads the tags of a profile.  Returns false if --salvage drops it. */
bool tuple_read(
    const struct v4 *, struct window *profiles, uint64_t at, struct thread *);

#endif
