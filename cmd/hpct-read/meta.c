/* meta.db: the call tree, and the names that identify threads. */
#include "cmd/hpct-read/v4.h"

enum section { GENERAL, ID_NAMES, CONTEXTS = 3 };
enum { HAS_FUNCTION = 1, HAS_LINE = 2, HAS_POINT = 4 };
enum relation { NESTED, CALLED, INLINED };
enum { CONTEXT_BYTES = 32, WORD_BYTES = 8 };

/* The children of a context that are still to be read. */
struct family {
	uint64_t at, end;
	uint32_t parent, module;
};

struct walk {
	struct database *db;
	struct window *meta; /* has the whole file, so records stay put */
	struct map paths;    /* by the offset of a record: its label, plus 1 */
	ARRAY(struct family) families;
};

uint32_t
meta_string(struct window *meta, uint64_t at)
{
	const char *start, *end;

	if (at == 0)
		return 0;
	start = meta_record(meta, at, 1);
	if ((end = memchr(start, '\0', meta->file->size - at)) == NULL)
		file_refuse(meta->file, at, "a string has no end");
	return label(text_between(start, end));
}

/* The string that a record points to, which many contexts share. */
static uint32_t
shared_string(struct walk *w, uint64_t record, size_t field)
{
	struct map_entry *known;
	const char *p;

	if (record == 0)
		return 0;
	p = meta_record(w->meta, record, field + WORD_BYTES) + field;
	if ((known = map_enter(&w->paths, record + field))->value == 0)
		known->value = meta_string(w->meta, le64(p)) + 1;
	return known->value - 1;
}

static uint32_t
path_of(struct walk *w, const char *pointer)
{
	return shared_string(w, le64(pointer), WORD_BYTES);
}

static void
read_function(struct walk *w, uint64_t at, struct scope *s)
{
	const char *p = meta_record(w->meta, at, 40);

	s->name = shared_string(w, at, 0);
	s->module = path_of(w, p + 8);
	s->offset = le64(p + 16);
	s->file = path_of(w, p + 24);
	s->line = le32(p + 32);
}

static void
read_flex_words(struct walk *w, uint64_t at, struct scope *s)
{
	const char *p = meta_record(w->meta, at, CONTEXT_BYTES);
	int flags = (unsigned char)p[20];
	int needed = !!(flags & HAS_FUNCTION) + 2 * !!(flags & HAS_LINE) +
	    2 * !!(flags & HAS_POINT);

	if (needed > (unsigned char)p[23])
		file_refuse(w->meta->file, at, "a context lacks its fields");
	p += CONTEXT_BYTES;
	if (flags & HAS_FUNCTION) {
		if (le64(p) != 0)
			read_function(w, le64(p), s);
		p += 8;
	}
	if (flags & HAS_LINE) {
		s->file = path_of(w, p);
		s->line = le32(p + 8);
		p += 16;
	}
	if (flags & HAS_POINT) {
		s->module = path_of(w, p);
		s->offset = le64(p + 8);
	}
}

/* A type from a later version is known by what it has. */
static enum node_kind
kind_of(unsigned type, unsigned flags)
{
	static const enum node_kind kinds[] = {
	    NODE_FUNCTION, NODE_LOOP, NODE_LINE, NODE_INSTRUCTION};

	if (type < LENGTH(kinds))
		return kinds[type];
	if (flags & HAS_FUNCTION || !(flags & (HAS_LINE | HAS_POINT)))
		return NODE_FUNCTION;
	return flags & HAS_LINE ? NODE_LINE : NODE_INSTRUCTION;
}

/* Entry points and contexts start alike.  Unique ids rule out a cycle. */
static struct context *
add(struct walk *w, uint64_t at, uint32_t parent, const struct scope *s)
{
	const char *p = meta_record(w->meta, at, CONTEXT_BYTES);
	uint64_t size = le64(p), children = le64(p + 8);
	uint32_t id = le32(p + 16), context;

	if (idmap_get(&w->db->context_of, id) != 0)
		file_refuse(w->meta->file, at, "context %u comes twice", id);
	if (size > 0 && !file_has(w->meta->file, children, size, 1))
		file_refuse(w->meta->file, at,
		    "the children of context %u are not in the file", id);
	context = context_add(w->db, parent, s);
	idmap_put(&w->db->context_of, id, context + 1);
	if (size > 0)
		PUSH(w->families) = (struct family){
		    children, children + size, context, s->module};
	return &w->db->contexts.at[context];
}

static void
read_next_child(struct walk *w)
{
	struct family f = w->families.at[--w->families.count];
	const char *p = meta_record(w->meta, f.at, CONTEXT_BYTES);
	unsigned relation = (unsigned char)p[21];
	uint64_t at = f.at;
	struct scope s = {kind_of((unsigned char)p[22], (unsigned char)p[20])};

	f.at += CONTEXT_BYTES + (uint64_t)WORD_BYTES * (unsigned char)p[23];
	if (f.at > f.end)
		file_refuse(w->meta->file, at, "a context overruns its array");
	if (f.at < f.end)
		PUSH(w->families) = f;
	read_flex_words(w, at, &s);
	s.inlined = relation == INLINED;
	if (s.module == 0 && relation != CALLED)
		s.module = f.module;
	/* For a relation from a later version, the propagation bit tells. */
	add(w, at, f.parent, &s)->nested =
	    relation > INLINED ? le16(p + 24) & 1 : relation == NESTED;
}

static void
read_tree(struct database *db, struct window *meta)
{
	struct walk w = {db, meta};
	const char *p = meta_record(meta, v4_section(meta, CONTEXTS), 11);
	struct array entries = v4_array(meta->file,
	    (struct array){le64(p), le16(p + 8), (unsigned char)p[10]},
	    CONTEXT_BYTES, "entry points");

	idmap_put(&db->context_of, 0, 1);
	for (; entries.count-- > 0; entries.at += entries.stride) {
		struct scope s = {
		    NODE_ENTRY, shared_string(&w, entries.at, 24)};

		add(&w, entries.at, 0, &s);
		while (w.families.count > 0)
			read_next_child(&w);
	}
	map_clear(&w.paths);
	free(w.families.at);
}

static void
read_id_names(struct v4 *v4, struct window *meta)
{
	const char *p = meta_record(meta, v4_section(meta, ID_NAMES), 9);
	struct array names = v4_array(meta->file,
	    (struct array){le64(p), (unsigned char)p[8], WORD_BYTES},
	    WORD_BYTES, "id names");

	for (; names.count-- > 0; names.at += names.stride)
		PUSH(v4->id_names) = meta_string(
		    meta, le64(meta_record(meta, names.at, WORD_BYTES)));
}

void
meta_read(struct v4 *v4, struct database *db)
{
	struct file file;
	struct window meta = {.file = &file};
	const char *general;

	file_open(&file, db->directory, "meta.db");
	reading.file = file.path;
	v4_check_file(&file, "meta", "_meta.db");
	window_move(&meta, 0, file.size, 0);
	general = meta_record(&meta, v4_section(&meta, GENERAL), WORD_BYTES);
	put_field(&db->attrs, TEXT("title"),
	    label_text(meta_string(&meta, le64(general))));
	read_id_names(v4, &meta);
	meta_read_metrics(v4, db, &meta);
	read_tree(db, &meta);
	reading.file = NULL;
	free(meta.bytes.at);
	file_close(&file);
}
