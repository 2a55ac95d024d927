#include "cmd/cali-read/clock.h"

/* Far enough from the ends that a difference of two times cannot overflow. */
#define LATEST_TIME (INT64_C(1) << 62)

static struct clocks {
	bool decided, on_gpu_clock, lead_known;
	int64_t lead; /* of the GPU's clock over the channel's */
} clocks;

int64_t
time_sum(int64_t a, int64_t b)
{
	if (__builtin_add_overflow(a, b, &a) || a >= LATEST_TIME ||
	    a <= -LATEST_TIME)
		fail_here("a time is over the limit of 2^62 nanoseconds");
	return a;
}

static bool
in_microseconds(const struct attribute *a)
{
	return a->name.len == strlen("time.offset") && a->role == ROLE_OFFSET;
}

static int64_t
record_time_slowly(const struct record *r, enum role role)
{
	struct entry e = record_entry(r, role);
	struct value v;

	if (e.attribute == NULL)
		fail_here("a GPU activity lacks its start or its duration");
	if (!parse_value(e.value, &v) || v.digits < 0)
		fail_here("%s is not a time: %s", quoted(e.attribute->name),
		    quoted(e.value));
	return time_sum(
	    value_rounded(value_shifted(v, 3 * in_microseconds(e.attribute))),
	    0);
}

static inline int64_t
read_time(const struct record *r, enum role role)
{
	int position = r->layout->position[role];
	uint64_t time;

	if (position != NOWHERE &&
	    scan_uint(r->values[position].at, &time) ==
		text_end(r->values[position]) &&
	    time < LATEST_TIME &&
	    !in_microseconds(r->layout->attributes.at[position]))
		return (int64_t)time;
	return record_time_slowly(r, role);
}

int64_t
record_time(const struct record *r, enum role role)
{
	return read_time(r, role);
}

static void
compare_clocks(const struct record *r, int64_t offset)
{
	const uint32_t roles = record_roles(r);

	if (!clocks.decided)
		clocks.on_gpu_clock = roles & ROLE_BIT(ROLE_GPU_CLOCK);
	clocks.decided = true;
	if ((roles & HOST_CLOCKS) == HOST_CLOCKS)
		clocks.lead = record_time(r, ROLE_GPU_CLOCK) - offset;
	else if (roles & ROLE_BIT(ROLE_GPU_ORIGIN) && !clocks.on_gpu_clock)
		clocks.lead = record_time(r, ROLE_GPU_ORIGIN);
	else
		return;
	clocks.lead_known = true;
}

struct moment
clock_read(const struct record *r)
{
	const uint32_t roles = record_roles(r);
	const bool has_offset = roles & ROLE_BIT(ROLE_OFFSET);
	struct moment m = {0};

	if (has_offset)
		m.time = m.offset = read_time(r, ROLE_OFFSET);
	m.linked = has_offset && roles & ROLE_BIT(ROLE_ELAPSED);
	if (m.linked)
		m.link = m.offset - read_time(r, ROLE_ELAPSED);
	if (clocks.decided && !clocks.on_gpu_clock &&
	    !(roles & (ROLE_BIT(ROLE_GPU_CLOCK) | ROLE_BIT(ROLE_GPU_ORIGIN))))
		return m;

	if (!clocks.lead_known)
		compare_clocks(r, m.offset);
	if (clocks.on_gpu_clock && roles & ROLE_BIT(ROLE_GPU_CLOCK))
		m.time = record_time(r, ROLE_GPU_CLOCK);
	else if (clocks.on_gpu_clock)
		m.time = time_sum(m.offset, clocks.lead);
	else if (!has_offset)
		m.time = time_sum(record_time(r, ROLE_GPU_CLOCK), -clocks.lead);
	return m;
}

struct shifts
clock_finish(int64_t start)
{
	struct shifts s = {start, time_sum(start, -clocks.lead)};

	/* With nothing to tie it to the wall clock, the GPU's is kept as it is.
	 */
	if (!clocks.decided ||
	    (clocks.on_gpu_clock && (start == 0 || !clocks.lead_known)))
		s.device = 0;
	if (clocks.on_gpu_clock)
		s.host = s.device;
	clocks = (struct clocks){0};
	return s;
}
