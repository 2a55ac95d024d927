/*
 * Bytes set aside to be read again.  The newest stay in memory, and beyond a
 * limit they go to a file in $TMPDIR that has no name, so none is left behind.
 */
#ifndef SPOOL_H
#define SPOOL_H

#include "common/buffer.h"

/* Start with {.limit = BYTES}; a limit of 0 writes everything at once. */
struct spool {
	size_t limit;
	struct buffer newest;
	uint64_t spilled; /* bytes in the file */
	int fd;
};

static inline uint64_t
spool_size(const struct spool *s)
{
	return s->spilled + s->newest.len;
}

void spool_spill(struct spool *, struct text more);

static inline void
spool_write(struct spool *s, const void *bytes, size_t len)
{
	if (UNLIKELY(s->newest.len + len > s->limit))
		spool_spill(s, (struct text){bytes, len});
	else
		put_text(&s->newest, (struct text){bytes, len});
}

/* Returns the bytes read, which are fewer than asked for only at the end. */
size_t spool_read(const struct spool *, uint64_t offset, void *to, size_t len);

/* Releases everything and leaves the spool empty. */
void spool_clear(struct spool *);

#endif
