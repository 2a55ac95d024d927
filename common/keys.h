/* The keys that an option names among tags, attrs or node fields. */
#ifndef KEYS_H
#define KEYS_H

#include "common/buffer.h"
#include "common/names.h"

/* Adds the keys of a field list to those that the input has. */
void keys_notice(struct names *present, struct text fields);

/*
 * Fails, listing those present, unless the key is one.  What is "tag" or such.
 */
void keys_need(const struct names *present, struct text key, const char *what);

/* Adds the fields that have those keys to a list, in the order of the keys. */
void keys_select(struct buffer *, const text_list *keys, struct text fields);

#endif
