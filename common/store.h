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
	struct text block; /* the one last used */
	uint64_t block_start;
	struct buffer long_text;
};

/* Keeps the two parts as one text.  Its number is 0 if it is empty. */
static ALWAYS_INLINE uint64_t
store_put(struct store *s, struct text head, struct text tail)
{
	struct buffer *newest = &s->spool.newest;
	uint64_t number = spool_size(&s->spool) + 1;
	uint32_t len = head.len + tail.len;

	if (len == 0)
		return 0;
	put_text(newest, (struct text){(const char *)&len, sizeof(len)});
	put_text(newest, head);
	put_text(newest, tail);
	if (UNLIKELY(newest->len > s->spool.limit))
		spool_spill(&s->spool, TEXT(""));
	return number;
}

const char *store_read(struct store *, uint64_t offset, size_t len);

static inline const char *
store_bytes(struct store *s, uint64_t offset, size_t len)
{
	if (offset >= s->spool.spilled)
		return s->spool.newest.at + (offset - s->spool.spilled);
	if (offset >= s->block_start &&
	    offset + len <= s->block_start + s->block.len)
		return s->block.at + (offset - s->block_start);
	return store_read(s, offset, len);
}

/* The text lasts until the store is next used, and is not aligned. */
static inline struct text
store_get(struct store *s, uint64_t number)
{
	uint32_t len;

	if (number == 0)
		return TEXT("");
	memcpy(&len, store_bytes(s, number - 1, sizeof(len)), sizeof(len));
	return (struct text){
	    store_bytes(s, number - 1 + sizeof(len), len), len};
}

/* Gives each text in turn.  The position starts at 0. */
bool store_next(struct store *, uint64_t *position, struct text *);

/* Releases everything and leaves the store empty. */
void store_clear(struct store *);

#endif
