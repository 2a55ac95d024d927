/* Writes a flat profile, or the costs grouped in any other way. */
#include "cmd/to-table/table.h"

enum { OPT_BY = LONG_ONLY, OPT_SPREAD, OPT_PIVOT };

static const struct tool tool = {"to-table", "[FILE...]",
    "Show a flat profile, or costs grouped by any keys.",
    (const struct tool_option[]){
	{OPT_BY, "by", "KEYS", "group by any tag, attr or node field, or by",
	    "function name path kind run"},
	METRIC_OPTION("show this metric; may repeat, and the first sorts"),
	{'i', "inclusive", NULL, "sort, spread and pivot by inclusive cost"},
	{'n', "rows", "ROWS", "show only the first ROWS rows"},
	{OPT_SPREAD, "spread", "TAG",
	    "show minimum, mean, maximum and imbalance over a tag"},
	{OPT_PIVOT, "pivot", "KEY", "show a column for each value of a key"},
	{'f', "format", "FORMAT", "write as", "text tsv csv json"}, {0}}};

int
main(int argc, char *argv[])
{
	static struct table t;
	static text_list by;
	struct text slice_key = TEXT("");
	size_t most_rows = SIZE_MAX;
	int ch;

	while ((ch = option_next(&tool, argc, argv)) != -1) {
		switch (ch) {
		case OPT_BY:
			option_list(&by);
			break;
		case 'm':
			PUSH(t.wanted) = text_of(optarg);
			break;
		case 'i':
			t.by_inclusive = true;
			break;
		case 'n':
			most_rows = option_int(0, INT32_MAX);
			break;
		case 'f':
			t.format = option_choice(text_of(optarg));
			break;
		default:
			if (t.layout != LAYOUT_PLAIN)
				fail_usage("give one --spread or one --pivot");
			t.layout =
			    ch == OPT_PIVOT ? LAYOUT_PIVOT : LAYOUT_SPREAD;
			slice_key = text_of(optarg);
		}
	}
	if (by.count == 0)
		PUSH(by) = TEXT("function");
	for (; t.row_keys < by.count; t.row_keys++)
		keys_add(&t, by.at[t.row_keys]);
	if (t.layout != LAYOUT_PLAIN)
		keys_add(&t, slice_key);
	t.has_inclusive =
	    t.by_inclusive || (t.has_inclusive && t.layout == LAYOUT_PLAIN);

	t.in = stream_open(argc - optind, argv + optind);
	t.in->name_root = true;
	tree_init(&t.paths);
	gather(&t);
	lay_out(&t);
	if (t.order.count > most_rows)
		t.order.count = most_rows;
	write_table(&t);
	return output_close();
}
