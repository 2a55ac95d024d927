/*
 * Texts set aside in a spool and found again by number, so that what is sorted
 * stays small.  Reading is quick in any order that follows a few dozen places
 * forward, as the lanes of a trace do.
 */
#ifndef STORE_H
#define STORE_H

#include "common/spool.h"

/* Start with {.spool.limit = BYTES}. */
struct store {
	struct spool spool;
	struct store_block *blocks;
	struct buffer long_text;
};

/* Keeps the two parts as one text.  Its number is 0 if it is empty. */
static inline uint64_t
store_put(struct store *s, struct text head, struct text tail)
{
	uint64_t number = spool_size(&s->spool) + 1;
	uint32_t len = head.len + tail.len;

	if (len == 0)
		return 0;
	spool_write(&s->spool, &len, sizeof(len));
	spool_write(&s->spool, head.at, head.len);
	spool_write(&s->spool, tail.at, tail.len);
	return number;
}

/* The text lasts until the store is next used, and is not aligned. */
struct text store_get(struct store *, uint64_t number);

/* Gives each text in turn.  The position starts at 0. */
bool store_next(struct store *, uint64_t *position, struct text *);

/* Releases everything and leaves the store empty. */
void store_clear(struct store *);

#endif
