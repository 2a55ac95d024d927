#include "cmd/cali-read/devices.h"
#include "cmd/cali-read/ranges.h"

struct block_begin {
	int64_t time;
	uint32_t name; /* a label */
};

struct block {
	ARRAY(struct block_begin) open;
	int64_t first, last;
	bool is_used;
};

static ARRAY(struct block) blocks; /* by lane */

static bool has_activity;
static struct buffer fields;

static struct text
kind_fields(const struct record *r)
{
	static const char *const sizes[] = {"cupti.memcpy.bytes",
	    "cupti.uvm.bytes", "rocm.activity.bytes", "rocm.bytes"};
	struct value bytes;

	fields.len = 0;
	put_field(&fields, TEXT(".cat"), record_entry(r, ROLE_ACTIVITY).value);
	if (record_roles(r) & ROLE_BIT(ROLE_KERNEL))
		return buffer_text(&fields);
	for (size_t i = 0; i < LENGTH(sizes); i++) {
		if (parse_value(
			record_named(r, text_of(sizes[i])).value, &bytes))
			put_number_field(&fields, text_of(sizes[i]), bytes);
	}
	return buffer_text(&fields);
}

static void
add_activity(const struct record *r)
{
	struct entry device = record_entry(r, ROLE_DEVICE);
	struct entry queue = record_entry(r, ROLE_QUEUE);
	uint32_t lane;

	fields.len = 0;
	put_field(&fields, TEXT("device"),
	    device.value.len > 0 ? device.value : TEXT("0"));
	if (queue.attribute != NULL)
		put_field(&fields, TEXT("stream"), queue.value);
	lane = lane_find(process_of(r), buffer_text(&fields), true);
	timeline_span(&timeline, lane, r->site->node,
	    record_time(r, ROLE_GPU_START), record_time(r, ROLE_GPU_DURATION),
	    timeline_fields(&timeline, kind_fields(r)));
	has_activity = true;
}

/* Blocks nest and run side by side, so their ranges are marks, not costs. */
static void
mark_block(uint32_t lane, struct block_begin begin, int64_t end)
{
	if (end < begin.time)
		fail_here("a gputrace range ends before it begins");
	fields.len = 0;
	put_field(&fields, TEXT(".cat"), TEXT("gpu"));
	put_int_field(&fields, ".dur", end - begin.time);
	timeline_mark(&timeline, lane, begin.time, 'X', label_text(begin.name),
	    buffer_text(&fields));
}

static uint32_t
block_name(const struct record *r, struct entry edge)
{
	struct entry region = record_named(r, TEXT("gputrace.region"));

	if (region.attribute != NULL)
		return label(region.value);
	/* A nested one is the end of the path. */
	if (attribute_named(TEXT("gputrace.region")) != NULL &&
	    r->site->region != 0)
		return tree_node(&tree, r->site->region)->name;
	return label(edge.value);
}

static void
add_block_edge(const struct record *r)
{
	struct entry begin = record_named(r, TEXT("gputrace.begin"));
	struct entry end = record_named(r, TEXT("gputrace.end"));
	int64_t time = record_time(r, ROLE_BLOCK_CLOCK);
	struct block *b;
	uint32_t lane;

	fields.len = 0;
	put_field(&fields, TEXT("block"),
	    record_named(r, TEXT("gputrace.block")).value);
	lane = lane_find(process_of(r), buffer_text(&fields), true);
	b = &SLOT(blocks, lane);
	b->first = b->is_used ? MIN(b->first, time) : time;
	b->last = MAX(b->last, time);
	b->is_used = true;
	if (begin.attribute != NULL) {
		PUSH(b->open) =
		    (struct block_begin){time, block_name(r, begin)};
	} else if (end.attribute != NULL) {
		bool matched = b->open.count > 0;
		int64_t start =
		    matched ? b->open.at[--b->open.count].time : b->first;

		mark_block(lane,
		    (struct block_begin){start, block_name(r, end)}, time);
		unmatched.no_begin += !matched;
	}
}

void
devices_add(const struct record *r)
{
	if (record_roles(r) & ROLE_BIT(ROLE_BLOCK_CLOCK))
		add_block_edge(r);
	else if (record_roles(r) & ROLE_BIT(ROLE_ACTIVITY))
		add_activity(r);
}

bool
devices_finish(void)
{
	bool had_activity = has_activity;

	for (size_t lane = 0; lane < blocks.count; lane++) {
		struct block *b = &blocks.at[lane];

		for (size_t i = 0; i < b->open.count; i++)
			mark_block(lane, b->open.at[i], b->last);
		unmatched.no_end += b->open.count;
		free(b->open.at);
	}
	blocks.count = 0;
	has_activity = false;
	return had_activity;
}
