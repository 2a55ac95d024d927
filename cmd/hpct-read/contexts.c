/* The names and fields of nodes, from the contexts of either layout. */
#include <inttypes.h>

#include "cmd/hpct-read/database.h"

static struct buffer scratch;

static struct text
text_or(uint32_t number, const char *fallback)
{
	return number != 0 ? label_text(number) : text_of(fallback);
}

static uint32_t
name_of(const struct scope *s)
{
	scratch.len = 0;
	if (s->kind == NODE_LOOP || s->kind == NODE_LINE) {
		put_string(&scratch, s->kind == NODE_LOOP ? "loop " : "");
		put_text(&scratch, text_or(s->file, "<unknown file>"));
		put_char(&scratch, ':');
		put_uint(&scratch, s->line);
	} else if (s->kind == NODE_INSTRUCTION) {
		put_text(&scratch, text_or(s->module, "<unknown module>"));
		put_format(&scratch, "+0x%" PRIx64, s->offset);
	} else if (s->name != 0) {
		return s->name;
	} else {
		put_string(&scratch, "<unknown function>");
	}
	return label(buffer_text(&scratch));
}

static uint32_t
fields_of(const struct scope *s)
{
	scratch.len = 0;
	if (s->file != 0)
		put_field(&scratch, TEXT("file"), label_text(s->file));
	if (s->file != 0 || s->kind == NODE_LOOP || s->kind == NODE_LINE)
		put_int_field(&scratch, "line", (int64_t)s->line);
	if (s->module != 0)
		put_field(&scratch, TEXT("module"), label_text(s->module));
	if (s->inlined)
		put_int_field(&scratch, "inlined", 1);
	return label(buffer_text(&scratch));
}

struct made {
	uint32_t name;
	uint32_t fields;
};

/* A line or function is in many contexts, so its labels are made only once. */
static uint32_t
add_node(struct tree *t, uint32_t parent, const struct scope *s)
{
	static struct names scopes;
	static ARRAY(struct made) made;
	uint64_t key[] = {map_pair(s->kind << 1 | s->inlined, s->name),
	    map_pair(s->file, s->module), s->line, s->offset};
	uint32_t number =
	    names_add(&scopes, (struct text){(const char *)key, sizeof(key)});

	if (number > made.count)
		PUSH(made) = (struct made){name_of(s), fields_of(s)};
	return tree_child(t, parent, s->kind, made.at[number - 1].name,
	    made.at[number - 1].fields);
}

uint32_t
context_add(struct database *db, uint32_t parent, const struct scope *s)
{
	uint32_t node = db->contexts.at[parent].node;

	PUSH(db->contexts) = (struct context){
	    s != NULL ? add_node(&db->tree, node, s) : node, parent};
	return db->contexts.count - 1;
}
