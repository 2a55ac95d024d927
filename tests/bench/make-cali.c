/*
 * Makes Caliper files of realistic shapes, the same each time, and prints the
 * total that a reader must find in them.
 *
 * usage: make-cali sample FILE RANKS      12,000 paths; the total is samples
 *        make-cali split FILE RANKS       the same as json-split
 *        make-cali spot PREFIX FILES      inclusive times only; microseconds
 *        make-cali trace FILE EVENTS      4 threads without ids; nanoseconds
 */
#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INT = 1, UINT, STRING, DOUBLE = 5, NAME = 8, PROPERTIES = 10 };
enum { NO_PARENT = -1 };
enum { REGIONS = 600, FUNCTIONS = 2000, LEAVES = 20, SPOT_REGIONS = 50 };
enum { THREADS = 4, CHUNK_EVENTS = 135000, TRACE_REGIONS = 121, FANOUT = 3 };

static FILE *file;
static int next_id, alias_attribute, unit_attribute;

static unsigned
random_below(unsigned limit)
{
	static uint64_t state = 1;

	state = state * UINT64_C(6364136223846793005) + 1442695040888963407;
	return (state >> 33) % limit;
}

/* The regions are a tree in the order of a heap, with main at 0. */
static int
parent_of(int region)
{
	return region > 0 ? (region - 1) / FANOUT : NO_PARENT;
}

static const char *
region_name(int region)
{
	static char name[64];

	snprintf(name, sizeof(name), "CalcPhase%dForElems", region % 211);
	return region > 0 ? name : "main";
}

static const char *
function_name(int function)
{
	static char name[64];

	snprintf(name, sizeof(name), "solver::Kernel<double>::apply%d(long)",
	    function);
	return name;
}

static int
function_of(int path)
{
	return (path / LEAVES * 7 + path % LEAVES * 97) % FUNCTIONS;
}

static int
node(int attribute, const char *value, int parent)
{
	fprintf(file, "__rec=node,id=%d,attr=%d,data=%s", next_id, attribute,
	    value);
	if (parent != NO_PARENT)
		fprintf(file, ",parent=%d", parent);
	putc('\n', file);
	return next_id++;
}

static int
attribute(const char *name, const char *properties, int above)
{
	return node(NAME, name, node(PROPERTIES, properties, above));
}

static int
seconds(const char *name, const char *alias)
{
	return attribute(name, "2113",
	    node(alias_attribute, alias, node(unit_attribute, "sec", DOUBLE)));
}

static void
start_file(const char *path)
{
	if ((file = fopen(path, "w")) == NULL)
		err(1, "%s", path);
	next_id = 12;
}

static void
start_cali(const char *path)
{
	start_file(path);
	alias_attribute = attribute("attribute.alias", "64", STRING);
	unit_attribute = attribute("attribute.unit", "64", STRING);
}

static void
end_file(void)
{
	if (fclose(file) != 0)
		err(1, "cannot write");
}

static void
end_cali(int more_globals)
{
	int chain = node(attribute("cali.caliper.version", "1612", STRING),
	    "2.15.0", NO_PARENT);
	char name[64];

	for (int i = 0; i < more_globals; i++) {
		snprintf(name, sizeof(name), "run.setting.%d", i);
		chain = node(attribute(name, "1612", STRING),
		    "/usr/workspace/project/build/lib/setting", chain);
	}
	fprintf(file, "__rec=globals,ref=%d\n", chain);
	end_file();
}

static void
define_regions(int *ids, int count)
{
	int region = attribute("region", "276", STRING);

	for (int i = 0; i < count; i++)
		ids[i] = node(region, region_name(i),
		    i > 0 ? ids[parent_of(i)] : NO_PARENT);
}

/* A rank has three paths in four, most of them with few samples. */
static unsigned
random_samples(void)
{
	return random_below(4) > 0 ? 1 + random_below(1 << random_below(8)) : 0;
}

static uint64_t
make_sample(const char *path, long ranks)
{
	int regions[REGIONS], functions[FUNCTIONS], ids[4], module, function;
	uint64_t total = 0;

	start_cali(path);
	ids[0] = attribute("mpi.rank", "77", INT);
	ids[1] = attribute("count", "2113", UINT);
	ids[2] = attribute("scount#0.001000", "2113", UINT);
	ids[3] = seconds("scount", "time");
	function = attribute("source.function#cali.sampler.pc", "84", STRING);
	module = node(attribute("module#cali.sampler.pc", "84", STRING),
	    "/opt/app/bin/solver", NO_PARENT);
	for (int i = 0; i < FUNCTIONS; i++)
		functions[i] = node(function, function_name(i), module);
	define_regions(regions, REGIONS);
	for (long rank = 0; rank < ranks; rank++) {
		for (int p = 0; p < REGIONS * LEAVES; p++) {
			unsigned n = random_samples();

			if (n > 0)
				fprintf(file,
				    "__rec=ctx,ref=%d=%d,attr=%d=%d=%d=%d,data=%ld=%u=%u=%g\n",
				    functions[function_of(p)],
				    regions[p / LEAVES], ids[0], ids[1], ids[2],
				    ids[3], rank, n, n, n * 0.001);
			total += n;
		}
	}
	end_cali(4);
	return total;
}

static void
write_split_nodes(void)
{
	fputs("  \"nodes\": [", file);
	for (int i = 0; i < REGIONS; i++) {
		fprintf(file, " { \"label\": \"%s\", \"column\": \"path\"",
		    region_name(i));
		if (i > 0)
			fprintf(file, ", \"parent\": %d", parent_of(i));
		fputs(" },", file);
	}
	for (int i = 0; i < FUNCTIONS; i++)
		fprintf(file,
		    " { \"label\": \"%s\", \"column\": \"Function\" }%s",
		    function_name(i), i + 1 < FUNCTIONS ? "," : " ],\n");
}

static uint64_t
make_split(const char *path, long ranks)
{
	uint64_t total = 0;

	start_file(path);
	fputs("{\n  \"data\": [", file);
	for (long rank = 0; rank < ranks; rank++) {
		for (int p = 0; p < REGIONS * LEAVES; p++) {
			unsigned n = random_samples();

			if (n > 0)
				fprintf(file, "%s\n    [ %u, %ld, %f, %d, %d ]",
				    total > 0 ? "," : "", n, rank, n * 0.001,
				    REGIONS + function_of(p), p / LEAVES);
			total += n;
		}
	}
	fputs(
	    "\n  ],\n"
	    "  \"columns\": [ \"count\", \"mpi.rank\", \"time\", \"Function\", \"path\" ],\n"
	    "  \"column_metadata\": [ { \"is_value\": true }, { \"is_value\": true },"
	    " { \"is_value\": true, \"attribute.unit\": \"sec\" },"
	    " { \"is_value\": false }, { \"is_value\": false } ],\n",
	    file);
	write_split_nodes();
	fputs("  \"cali.channel\": \"sample-profile\"\n}\n", file);
	end_file();
	return total;
}

static uint64_t
make_spot_file(const char *path)
{
	const int ranks = 8;
	int regions[SPOT_REGIONS], ids[6], channel;
	unsigned sums[SPOT_REGIONS] = {0};

	start_cali(path);
	ids[0] = seconds("min#inclusive#sum#time.duration", "Min time/rank");
	ids[1] = seconds("max#inclusive#sum#time.duration", "Max time/rank");
	ids[2] = seconds("avg#inclusive#sum#time.duration", "Avg time/rank");
	ids[3] =
	    attribute("avg.sum#inclusive#sum#time.duration", "193", DOUBLE);
	ids[4] =
	    attribute("avg.count#inclusive#sum#time.duration", "193", UINT);
	ids[5] = seconds("sum#inclusive#sum#time.duration", "Total time");
	channel = node(attribute("spot.channel", "64", STRING), "regionprofile",
	    NO_PARENT);
	define_regions(regions, SPOT_REGIONS);
	for (int i = SPOT_REGIONS - 1; i >= 0; i--) {
		sums[i] += 1 + random_below(2000000);
		if (i > 0)
			sums[parent_of(i)] += sums[i];
	}
	for (int i = 0; i < SPOT_REGIONS; i++) {
		double sum = sums[i] * 1e-6, mean = sum / ranks;

		fprintf(file,
		    "__rec=ctx,ref=%d=%d,attr=%d=%d=%d=%d=%d=%d,data=%f=%f=%f=%f=%d=%f\n",
		    regions[i], channel, ids[0], ids[1], ids[2], ids[3], ids[4],
		    ids[5], mean * 0.9, mean * 1.1, mean, sum, ranks, sum);
	}
	end_cali(28);
	return sums[0];
}

static uint64_t
make_spot(const char *prefix, long files)
{
	uint64_t total = 0;
	char path[4096];

	for (long i = 0; i < files; i++) {
		snprintf(path, sizeof(path), "%s%05ld.cali", prefix, i);
		total += make_spot_file(path);
	}
	return total;
}

struct event {
	uint64_t time;
	uint32_t duration;
	int16_t region;
	bool ends;
};

/* A random walk down and up the regions, from main's begin to its end. */
static void
walk_regions(struct event *events, long count)
{
	uint64_t time = 0;
	int region = NO_PARENT, depth = 0;

	for (long i = 0; i < count; i++) {
		int child =
		    i > 0 ? region * FANOUT + 1 + (int)random_below(FANOUT) : 0;
		bool ends = depth >= count - i || child >= TRACE_REGIONS ||
		    (depth > 1 && random_below(2) == 0);
		uint32_t duration =
		    150 + random_below(1 << (6 + random_below(9)));

		events[i] = (struct event){time += duration, duration,
		    (int16_t)(ends ? region : child), ends};
		region = ends ? parent_of(region) : child;
		depth += ends ? -1 : 1;
	}
}

struct trace_ids {
	int version, offset, duration, count;
	int begins[TRACE_REGIONS], ends[TRACE_REGIONS];
};

static void
define_trace(struct trace_ids *t)
{
	int regions[TRACE_REGIONS];
	int unit = node(attribute("time.unit", "84", STRING), "nsec", UINT);
	int begin = attribute("event.begin#region", "84", STRING);
	int end = attribute("event.end#region", "84", STRING);

	t->offset = attribute("time.offset.ns", "85", unit);
	t->duration = attribute("time.duration.ns", "2133", unit);
	t->count = attribute("region.count", "2133", UINT);
	t->version = node(attribute("cali.channel", "1612", STRING),
	    "event-trace", NO_PARENT);
	define_regions(regions, TRACE_REGIONS);
	for (int i = 0; i < TRACE_REGIONS; i++) {
		t->begins[i] = node(begin, region_name(i),
		    i > 0 ? regions[parent_of(i)] : NO_PARENT);
		t->ends[i] = node(end, region_name(i), regions[i]);
	}
}

static void
write_event(const struct trace_ids *t, struct event e)
{
	if (e.ends)
		fprintf(file,
		    "__rec=ctx,ref=%d=%d,attr=%d=%d=%d,data=1=", t->version,
		    t->ends[e.region], t->count, t->offset, t->duration);
	else
		fprintf(file,
		    "__rec=ctx,ref=%d=%d,attr=%d=%d,data=", t->version,
		    t->begins[e.region], t->offset, t->duration);
	fprintf(file, "%" PRIu64 "=%" PRIu32 "\n", e.time, e.duration);
}

/* As Caliper does, it writes a thread at a time, newest chunk first. */
static uint64_t
make_trace(const char *path, long all_events)
{
	long count = (all_events / THREADS / 2 + 1) * 2;
	struct event *events = calloc(count, sizeof(*events));
	struct trace_ids ids;
	uint64_t total = 0;

	if (events == NULL)
		err(1, "cannot hold a thread");
	start_cali(path);
	define_trace(&ids);
	for (int thread = 0; thread < THREADS; thread++) {
		walk_regions(events, count);
		total += events[count - 1].time - events[0].time;
		for (long chunk = (count - 1) / CHUNK_EVENTS; chunk >= 0;
		     chunk--) {
			for (long i = chunk * CHUNK_EVENTS;
			     i < count && i < (chunk + 1) * CHUNK_EVENTS; i++)
				write_event(&ids, events[i]);
		}
	}
	end_cali(4);
	free(events);
	return total;
}

int
main(int argc, char *argv[])
{
	static const struct {
		const char *name;
		uint64_t (*make)(const char *, long);
	} kinds[] = {{"sample", make_sample}, {"split", make_split},
	    {"spot", make_spot}, {"trace", make_trace}};
	long count = argc == 4 ? strtol(argv[3], NULL, 10) : 0;

	for (size_t i = 0; count > 0 && i < sizeof(kinds) / sizeof(*kinds);
	     i++) {
		if (strcmp(argv[1], kinds[i].name) == 0) {
			printf("%" PRIu64 "\n", kinds[i].make(argv[2], count));
			return 0;
		}
	}
	errx(2, "usage: make-cali sample|split|spot|trace PATH COUNT");
}
