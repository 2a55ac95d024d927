#include "common/keys.h"
#include "common/fields.h"

void
keys_notice(struct names *present, struct text fields)
{
	struct field f;

	while (field_next(&fields, &f))
		names_add(present, f.key);
}

void
keys_need(const struct names *present, struct text key, const char *what)
{
	static struct buffer list;

	if (names_find(present, key) != 0)
		return;
	for (size_t i = 0; i < present->texts.count; i++)
		put_listed(&list, present->texts.at[i]);
	fail("no %s %s; the input has %s", what, quoted(key),
	    list.len > 0 ? buffer_string(&list) : "none");
}

void
keys_select(struct buffer *b, const text_list *keys, struct text fields)
{
	struct field f;

	for (size_t i = 0; i < keys->count; i++) {
		if (field_find(fields, keys->at[i], &f))
			put_text(b, f.whole);
	}
}
