/*
 * make-hpct [OPTION...] DIRECTORY: writes a version 4 HPCToolkit database,
 * less cct.db. The options are in hpct-model.h. The forms of -x are:
 *
 *	wide       minor version 1, with longer records
 *	execution  no function scope
 *	summary    no thread profiles
 *	forked     all ranks have the identity of the first
 *
 * Like hpcprof, it puts point values on ids that meta.db does not list. Unlike
 * it, it numbers the summary's values differently from those of threads.
 */
#include "hpct-model.h"

enum scope { POINT, FUNCTION_SCOPE, EXECUTION, SCOPES };
enum statistic { COUNT, MAXIMUM, SUM, STATISTICS };
enum id_kind { NODE = 1, RANK, THREAD, GPUCONTEXT = 5, GPUSTREAM };

struct extent {
	uint64_t size, at;
};

static FILE *out;
static uint64_t here; /* the offset in out */
static int padding;   /* what a later minor version adds to each record */

static void
put(uint64_t value, int bytes)
{
	for (int i = 0; i < bytes; i++, value >>= 8)
		putc_unlocked((int)(value & 0xff), out);
	here += bytes;
}

/* Writes words and returns their offset. Small fields are shifted together. */
#define RECORD(...) \
	put_words((uint64_t[]){__VA_ARGS__}, \
	    sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static uint64_t
put_words(const uint64_t *words, size_t count)
{
	uint64_t start = here;

	for (size_t i = 0; i < count; i++)
		put(words[i], 8);
	return start;
}

static uint64_t
put_str(const char *s)
{
	uint64_t start = here;

	if (*s == '\0')
		return 0;
	here += fwrite(s, 1, strlen(s), out);
	put(0, 8 - (int)(here % 8));
	return start;
}

static uint64_t
stride(int size, int shift)
{
	return (uint64_t)(size + padding) << shift;
}

static void
start_file(const char *name, const char *tag, int sections)
{
	out = need(fopen(name, "w"));
	here = fprintf(out, "HPCTOOLKIT%s\4%c", tag, padding > 0 ? 1 : 0);
	put(0, 16 * sections);
}

static void
end_file(const char *footer, const struct extent *sections, int count)
{
	fputs(footer, out);
	fseek(out, 16, SEEK_SET);
	for (int i = 0; i < count; i++)
		RECORD(sections[i].size, sections[i].at);
	close_file(out);
}

static struct extent
since(uint64_t start)
{
	return (struct extent){here - start, start};
}

static uint64_t
context_id(int context)
{
	return (uint64_t)(ncontexts - context) * 2 * id_step;
}

static bool
is_nested(int context)
{
	return tree[context].kind == LOOP || tree[context].kind == LINE;
}

static bool
has_scope(int scope)
{
	return scope != FUNCTION_SCOPE || !is_form("execution");
}

static struct extent
put_id_names(void)
{
	static const char *const names[] = {"SUMMARY", "NODE", "RANK", "THREAD",
	    "GPUDEVICE", "GPUCONTEXT", "GPUSTREAM", "CORE"};
	uint64_t at[8];

	for (int i = 0; i < 8; i++)
		at[i] = put_str(names[i]);
	return since(RECORD(put_words(at, 8), 8));
}

/* Fills in the words of a metric's record. */
static void
put_metric(int metric, uint64_t scopes, uint64_t record[4])
{
	uint64_t one = put_str("1"), same = put_str("$$"), count = 0;

	record[0] = put_str(metrics[metric]);
	record[1] = here;
	for (int s = 0; s < SCOPES; s++) {
		if (!has_scope(s))
			continue;
		RECORD(scopes + s * stride(16, 0), metric * SCOPES + s);
		put(0, padding);
		count++;
	}
	record[2] = here;
	for (int i = 0; i < SCOPES * STATISTICS; i++) {
		int s = i / STATISTICS, statistic = i % STATISTICS;
		uint64_t id = metric * SCOPES * STATISTICS + i;

		if (!has_scope(s))
			continue;
		RECORD(scopes + s * stride(16, 0),
		    statistic == COUNT ? one : same,
		    (statistic == MAXIMUM ? 2 : 0) | id << 16);
		put(0, padding);
	}
	record[3] = count | count * STATISTICS << 16;
}

static struct extent
put_metrics(void)
{
	static uint64_t records[MAX_METRICS][4];
	static const uint64_t types[] = {0xff01, 0x0003, 0xff02};
	uint64_t names[SCOPES], scopes, array;

	names[POINT] = put_str("point");
	names[FUNCTION_SCOPE] = put_str("function");
	names[EXECUTION] = put_str("execution");
	scopes = here;
	for (int s = 0; s < SCOPES; s++) {
		RECORD(names[s], types[s]);
		put(0, padding);
	}
	for (int m = 0; m < nmetrics; m++)
		put_metric(m, scopes, records[m]);
	array = here;
	for (int m = 0; m < nmetrics; m++) {
		put_words(records[m], 4);
		put(0, padding);
	}
	return since(RECORD(array,
	    nmetrics | stride(32, 32) | stride(16, 40) | stride(24, 48), scopes,
	    SCOPES | stride(16, 16)));
}

/* Where each context's strings, and then its records, have been written. */
static struct written {
	uint64_t name, module, file, function;
	struct extent children;
} * written;

enum table { MODULES, FILES, FUNCTIONS };

static struct extent
put_table(enum table table)
{
	uint64_t array = here, size = table == FUNCTIONS ? 40 : 16;

	for (int i = 0; i < ncontexts; i++) {
		struct written *w = &written[i];
		bool copied = strncmp(tree[i].file, "src/", 4) == 0;

		if (table == MODULES && w->module != 0)
			w->module = RECORD(0, w->module);
		else if (table == FILES && w->file != 0)
			w->file = RECORD(copied, w->file);
		else if (table == FUNCTIONS && w->name != 0)
			w->function = RECORD(w->name,
			    written[tree[i].same_module].module, 0,
			    written[tree[i].same_file].file, tree[i].line);
		else
			continue;
		put(0, padding);
	}
	return since(RECORD(
	    array, (here - array) / (size + padding) | stride((int)size, 32)));
}

static void
put_context(int i)
{
	const struct written *w = &written[i];
	uint64_t function = written[tree[i].same_name].function;
	enum kind kind = tree[i].kind;
	uint64_t relation = kind == INLINED ? 2 : !is_nested(i);
	uint64_t type = kind == INLINED ? FUNCTION : kind, flags, words = 2;

	if (type == FUNCTION)
		words = flags = function != 0;
	else
		flags = kind == INSTRUCTION ? 4 : 2;
	RECORD(w->children.size, w->children.at,
	    context_id(i) | flags << 32 | relation << 40 | type << 48 |
		(words + padding / 8) << 56,
	    is_nested(i));
	if (flags == 1)
		RECORD(function);
	else if (flags != 0)
		RECORD(flags == 4 ? written[tree[i].same_module].module
				  : written[tree[i].same_file].file,
		    tree[i].line);
	put(0, padding);
}

static struct extent
put_contexts(void)
{
	uint64_t array, count = 0;

	for (int i = ncontexts - 1; i >= 0; i--) {
		array = here;
		for (int k = i + 1; k < tree[i].end; k = tree[k].end)
			put_context(k);
		if (here > array)
			written[i].children = since(array);
	}
	array = here;
	for (int i = 0; i < ncontexts; i = tree[i].end, count++) {
		uint64_t kind = strcmp(tree[i].name, "main thread") == 0;

		RECORD(written[i].children.size, written[i].children.at,
		    context_id(i) | kind << 32,
		    written[tree[i].same_name].name);
		put(0, padding);
	}
	return since(RECORD(array, count | stride(32, 16)));
}

static void
write_meta(void)
{
	struct extent sections[8];
	uint64_t start;

	written = need(calloc(ncontexts, sizeof(*written)));
	start_file("meta.db", "meta", 8);
	start = put_str("solver");
	sections[0] = since(RECORD(start, put_str("A generated run")));
	sections[1] = put_id_names();
	sections[2] = put_metrics();
	start = here;
	for (int i = 0; i < ncontexts; i++) {
		if (tree[i].same_name == i && !is_nested(i))
			written[i].name = put_str(tree[i].name);
		if (tree[i].same_module == i)
			written[i].module = put_str(tree[i].module);
		if (tree[i].same_file == i)
			written[i].file = put_str(tree[i].file);
	}
	sections[4] = since(start);
	sections[5] = put_table(MODULES);
	sections[6] = put_table(FILES);
	sections[7] = put_table(FUNCTIONS);
	sections[3] = put_contexts();
	end_file("_meta.db", sections, 8);
}

/* The costs of a context, by scope and statistic. Index ncontexts is id 0. */
typedef int64_t costs[SCOPES][STATISTICS];

static void
compute_lane(int lane, costs *thread, costs *summary)
{
	memset(thread, 0, (ncontexts + 1) * sizeof(costs));
	for (int i = ncontexts - 1; i >= 0; i--) {
		int parent = tree[i].parent < 0 ? ncontexts : tree[i].parent;
		int64_t self = self_cost(i, lane_rank(lane), lane_thread(lane));

		for (int s = 0; s < SCOPES; s++)
			thread[i][s][SUM] += self;
		thread[parent][EXECUTION][SUM] += thread[i][EXECUTION][SUM];
		if (is_nested(i))
			thread[parent][FUNCTION_SCOPE][SUM] +=
			    thread[i][FUNCTION_SCOPE][SUM];
	}
	for (int i = 0; i <= ncontexts; i++) {
		for (int s = 0; s < SCOPES; s++) {
			int64_t cost = thread[i][s][SUM], *all = summary[i][s];

			all[COUNT] += cost != 0;
			all[SUM] += cost;
			if (cost > all[MAXIMUM])
				all[MAXIMUM] = cost;
		}
	}
}

/* Writes one context's values in some scopes, and counts them. */
static uint64_t
put_values(costs cost, int first, int last, bool is_summary)
{
	uint64_t start = here;

	for (int m = 0; m < nmetrics; m++) {
		for (int i = first * STATISTICS; i <= last * STATISTICS + SUM;
		     i++) {
			int s = i / STATISTICS, k = i % STATISTICS;
			int id = m * SCOPES + s;

			if (cost[s][k] == 0 || !has_scope(s))
				continue;
			put(is_summary ? id * STATISTICS + k : id, 2);
			put(double_bits(k == COUNT
				    ? (double)cost[s][k]
				    : metric_value(m, cost[s][k])),
			    8);
		}
	}
	return (here - start) / 10;
}

static void
put_profile(costs *cost, bool is_summary, uint64_t record[6])
{
	uint64_t(*index)[2] = need(calloc(2 * ncontexts + 2, sizeof(*index)));
	uint64_t nvalues = 0, nentries = 0;

	record[1] = here;
	for (int i = 2 * ncontexts + 1; i >= 0; i--) {
		bool unlisted = i % 2 == 1;
		uint64_t count =
		    put_values(cost[i / 2], unlisted ? POINT : FUNCTION_SCOPE,
			unlisted ? POINT : EXECUTION, is_summary);

		index[nentries][0] = context_id(i / 2) - unlisted;
		index[nentries][1] = nvalues;
		nentries += count > 0;
		nvalues += count;
	}
	put(0, (int)(-here % 4));
	record[0] = nvalues;
	record[2] = nentries;
	record[3] = here;
	record[5] = is_summary;
	for (uint64_t i = 0; i < nentries; i++) {
		put(index[i][0], 4);
		put(index[i][1], 8);
	}
	free(index);
}

static void
put_id(enum id_kind kind, uint64_t id)
{
	RECORD(kind | (uint64_t)(kind == NODE) << 16 | id << 32,
	    kind == NODE ? 0xa8c00270 + id : id);
}

static uint64_t
put_tuple(int lane)
{
	int rank = is_form("forked") ? 0 : lane_rank(lane);
	bool is_stream = lane_thread(lane) == STREAM;
	uint64_t start = RECORD(2 + has_mpi + is_stream);

	put_id(NODE, rank / 2);
	if (has_mpi)
		put_id(RANK, rank);
	if (is_stream)
		put_id(GPUCONTEXT, 1);
	put_id(
	    is_stream ? GPUSTREAM : THREAD, is_stream ? 7 : lane_thread(lane));
	return start;
}

/* Profiles are in no useful order in a real database; here it is reversed. */
static int
profile_number(int lane)
{
	return count_lanes() - lane;
}

static void
write_profiles(void)
{
	int count = is_form("summary") ? 1 : count_lanes() + 1;
	uint64_t(*records)[6] = need(calloc(count, sizeof(*records))), start;
	costs *thread = need(calloc(ncontexts + 1, sizeof(costs)));
	costs *summary = need(calloc(ncontexts + 1, sizeof(costs)));
	struct extent sections[2];

	start_file("profile.db", "prof", 2);
	start = RECORD(here + 16, count | stride(48, 32));
	put(0, count * (48 + padding));
	sections[0] = since(start);
	for (int lane = 0; lane < count - 1; lane++)
		records[profile_number(lane)][4] = put_tuple(lane);
	sections[1] = since(start + sections[0].size);
	for (int lane = 0; lane < count_lanes(); lane++) {
		compute_lane(lane, thread, summary);
		if (count > 1)
			put_profile(
			    thread, false, records[profile_number(lane)]);
	}
	put_profile(summary, true, records[0]);
	fseek(out, (long)start + 16, SEEK_SET);
	for (int i = 0; i < count; i++) {
		put_words(records[i], 6);
		put(0, padding);
	}
	fseek(out, 0, SEEK_END);
	end_file("_prof.db", sections, 2);
	free(records);
	free(thread);
	free(summary);
}

static int64_t latest;

static void
put_sample(int64_t time, int context)
{
	put(time, 8);
	put(context == IDLE ? 0 : context_id(context), 4);
	if (time > latest)
		latest = time;
}

static void
write_traces(void)
{
	uint64_t *starts = need(calloc(count_lanes() + 1, sizeof(*starts)));
	struct extent section;

	start_file("trace.db", "trce", 1);
	section.at = here;
	put(0, 32 + count_lanes() * (24 + padding));
	section = since(section.at);
	starts[0] = here;
	for (int lane = 0; lane < count_lanes(); lane++) {
		play_lane(lane, put_sample);
		starts[lane + 1] = here;
	}
	fseek(out, (long)section.at, SEEK_SET);
	RECORD(section.at + 32, count_lanes() | stride(24, 32), EPOCH, latest);
	for (int lane = 0; lane < count_lanes(); lane++) {
		RECORD(profile_number(lane), starts[lane], starts[lane + 1]);
		put(0, padding);
	}
	fseek(out, 0, SEEK_END);
	end_file("trace.db", &section, 1);
	free(starts);
}

int
main(int argc, char *argv[])
{
	start_model(argc, argv);
	padding = is_form("wide") ? 8 : 0;
	write_meta();
	write_profiles();
	if (steps > 0)
		write_traces();
	return 0;
}
