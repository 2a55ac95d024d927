/*
 * A thread's time line.  Each sample names a context and holds until the next,
 * so a node has a span for as long as the samples stay at or under it.
 */
#ifndef SAMPLES_H
#define SAMPLES_H

#include "cmd/hpct-read/database.h"

/* Records of a 64-bit time and a 32-bit id, and perhaps more. */
struct samples {
	const struct file *file;
	uint64_t start, end;
	size_t size;
	bool big_endian;
	uint64_t ticks_per_second;
	const struct idmap *context_of; /* by id: the context, plus 1 */
};

/*
 * Emits the spans, and a mark that describes the samples.  It returns false if
 * --salvage has dropped those from some point on.
 */
bool samples_write(
    struct database *, const struct thread *, const struct samples *);

#endif
