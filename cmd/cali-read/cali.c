#include "cmd/cali-read/cali.h"
#include "cmd/cali-read/nodes.h"
#include "cmd/cali-read/run.h"
#include "common/formats.h"

/* How far the stream has come. */
enum progress { NO_RECORD, AFTER_RECORD, AFTER_NODE, AFTER_GLOBALS };

/*
 * What is left of a line.  A line break follows it, and then INPUT_SLACK bytes,
 * so the scans need no other bound.
 */
struct cursor {
	const char *at, *end;
};

static enum progress progress_made;
static ARRAY(struct text) values;

static inline bool
take(struct cursor *c, struct text word)
{
	if (memcmp(c->at, word.at, word.len) != 0)
		return false;
	c->at += word.len;
	return true;
}

static _Noreturn void
refuse_field(struct cursor c)
{
	fail_here("unexpected field: %s", quoted(text_between(c.at, c.end)));
}

static inline uint64_t
take_id(struct cursor *c)
{
	uint64_t id;
	const char *end = scan_uint(c->at, &id);

	if (UNLIKELY(end == NULL))
		fail_here("id is not a 64-bit number: %s",
		    quoted(text_between(c->at, c->end)));
	c->at = end;
	return id;
}

/* A list of ids is only looked up as text, unless it is new. */
static inline struct text
take_id_list(struct cursor *c)
{
	const char *start = c->at, *p = start;
	unsigned skipped;

	do {
		bytes16 b = bytes_load(p);

		p += skipped = bytes_first((b == ',') | (b == '\n'));
	} while (skipped == 16);
	c->at = p < c->end ? p : c->end;
	return text_between(start, c->at);
}

/* Removes escapes where the value stands, from the first one on. */
static struct text
take_escaped(struct cursor *c, const char *start)
{
	char *to = (char *)c->at;

	while (c->at < c->end && *c->at != ',' && *c->at != '=') {
		char byte = *c->at++;

		if (byte == '\\' && c->at < c->end && (byte = *c->at++) == 'n')
			byte = '\n';
		*to++ = byte;
	}
	if (to < c->at)
		*to = '\0';
	return text_between(start, to);
}

static inline struct text
take_value(struct cursor *c)
{
	const char *start = c->at, *p = start;
	unsigned skipped;

	do {
		bytes16 b = bytes_load(p);

		p += skipped = bytes_first(
		    (b == ',') | (b == '=') | (b == '\\') | (b == '\n'));
	} while (skipped == 16);
	c->at = p < c->end ? p : c->end;
	if (UNLIKELY(*p == '\\'))
		return take_escaped(c, start);
	return text_between(start, c->at);
}

static void
start_stream(const struct input *in)
{
	run_start(in->name);
	nodes_start();
	progress_made = NO_RECORD;
}

static void
read_node(struct cursor c)
{
	uint64_t id = NO_PARENT, attribute = NO_PARENT, parent = NO_PARENT;
	struct text value = TEXT("");

	while (c.at < c.end) {
		if (take(&c, TEXT(",id=")))
			id = take_id(&c);
		else if (take(&c, TEXT(",attr=")))
			attribute = take_id(&c);
		else if (take(&c, TEXT(",data=")))
			value = take_value(&c);
		else if (take(&c, TEXT(",parent=")))
			parent = take_id(&c);
		else
			refuse_field(c);
	}
	if (id == NO_PARENT || attribute == NO_PARENT)
		fail_here("node lacks its id or its attr");
	if (node_define(id, attribute, value, parent))
		records_forget_keys();
	if (progress_made == AFTER_RECORD)
		progress_made = AFTER_NODE;
}

/* Gives the lists of a record, each with its key, and fills values. */
static inline __attribute__((always_inline)) void
split_record(struct cursor c, struct text *refs, struct text *attributes)
{
	*refs = *attributes = TEXT("");
	values.count = 0;
	while (c.at < c.end) {
		if (take(&c, TEXT(",ref"))) {
			*refs = take_id_list(&c);
		} else if (take(&c, TEXT(",attr"))) {
			*attributes = take_id_list(&c);
		} else if (take(&c, TEXT(",data="))) {
			do
				PUSH(values) = take_value(&c);
			while (take(&c, TEXT("=")));
		} else {
			refuse_field(c);
		}
	}
}

/* The ids of a list such as "=4=17".  They last until the next call. */
static const uint64_t *
parse_ids(struct text list, size_t *count)
{
	static ARRAY(uint64_t) ids;
	struct cursor c = {list.at, text_end(list)};

	ids.count = 0;
	while (c.at < c.end) {
		if (!take(&c, TEXT("=")))
			fail_here("not a list of ids: %s", quoted(list));
		PUSH(ids) = take_id(&c);
	}
	*count = ids.count;
	return ids.at;
}

/* As in cali-query, a later chain goes outside an earlier one. */
static void
fill_site(struct site *site, struct text refs)
{
	struct context context = {0};
	size_t count;
	const uint64_t *ids = parse_ids(refs, &count);

	while (count > 0)
		context = context_join(context, node_context(ids[--count]));
	site_fill(site, context);
}

static const struct layout *
find_layout(struct text attributes)
{
	struct text key = attributes.len > 0 ? attributes : TEXT(",");
	const struct layout *known = layout_find(key);
	struct layout *layout;
	const uint64_t *ids;
	size_t count;

	if (known != NULL)
		return known;
	layout = layout_add(key);
	ids = parse_ids(attributes, &count);
	for (size_t i = 0; i < count; i++)
		layout_append(layout, node_attribute(ids[i]));
	return layout;
}

static inline void
check_counts(size_t attributes)
{
	if (UNLIKELY(attributes != values.count))
		fail_here("record has %zu attributes and %zu values",
		    attributes, values.count);
}

static void
read_record(struct cursor c)
{
	struct text refs, attributes;
	struct site *site;

	split_record(c, &refs, &attributes);
	site = site_find(refs);
	if (UNLIKELY(!site->is_ready))
		fill_site(site, refs);
	if (site->layout == NULL || !text_equal(site->layout->key, attributes))
		site->layout = find_layout(attributes);
	check_counts(site->layout->attributes.count);
	run_record(&(struct record){site, site->layout, values.at});
	if (progress_made != AFTER_GLOBALS)
		progress_made = AFTER_RECORD;
}

static void
read_globals(struct cursor c)
{
	struct text refs, attributes;
	const uint64_t *ids;
	size_t count;

	split_record(c, &refs, &attributes);
	ids = parse_ids(refs, &count);
	for (size_t i = 0; i < count; i++)
		node_each_pair(ids[i], run_global);
	ids = parse_ids(attributes, &count);
	check_counts(count);
	for (size_t i = 0; i < count; i++)
		run_global(node_attribute(ids[i])->name, values.at[i]);
	progress_made = AFTER_GLOBALS;
}

static bool
is_continued(struct text line)
{
	size_t plain = line.len;

	while (plain > 0 && line.at[plain - 1] == '\\')
		plain--;
	return (line.len - plain) % 2 == 1;
}

/* Up to version 2.10, a newline in a value is a backslash and a line break. */
static struct text
join_continued(struct input *in, struct text line)
{
	static struct buffer joined;

	joined.len = 0;
	put_text(&joined, line);
	while (is_continued(line)) {
		if (!input_line(in, &line)) {
			input_torn(in, "inside a line", "that line");
			return TEXT("");
		}
		if (joined.len + line.len > MAX_LINE_BYTES)
			fail_here("line is over the limit of %d MiB",
			    MAX_LINE_BYTES >> 20);
		put_char(&joined, 'n');
		put_text(&joined, line);
	}
	put_repeated(&joined, '\n', INPUT_SLACK);
	return (struct text){joined.at, joined.len - INPUT_SLACK};
}

static void
read_line(struct input *in, struct text line)
{
	struct cursor c = {line.at, text_end(line)};

	/* cat leaves the marks of later files inside the input. */
	take(&c, TEXT(BYTE_ORDER_MARK));
	if (take(&c, TEXT("__rec=ctx"))) {
		read_record(c);
	} else if (take(&c, TEXT("__rec=node"))) {
		if (progress_made == AFTER_GLOBALS) {
			run_finish();
			start_stream(in);
		}
		read_node(c);
	} else if (take(&c, TEXT("__rec=globals"))) {
		read_globals(c);
	} else if (c.at + strspn(c.at, " \t") < c.end) {
		fail_here("line is not a Caliper record: %s", quoted(line));
	}
}

/*
 * Caliper ends with the globals, and writes a node just before what needs it.
 * A file that another program made may have no globals and still be whole.
 */
static void
check_end(struct input *in)
{
	if (progress_made == AFTER_GLOBALS || progress_made == NO_RECORD ||
	    in->torn)
		return;
	if (progress_made == AFTER_NODE || nodes_have_globals())
		input_torn(in, "before its globals", "nothing");
	else if (!nodes_are_old())
		note(
		    "%s: the globals are missing, so the file may be cut short",
		    in->name);
}

void
cali_read(struct input *in)
{
	struct text line;

	start_stream(in);
	while (input_line(in, &line)) {
		if (line.len > 0 && UNLIKELY(line.at[line.len - 1] == '\\'))
			line = join_continued(in, line);
		if (line.len > 0)
			read_line(in, line);
	}
	check_end(in);
	run_finish();
}
