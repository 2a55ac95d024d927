/*
 * The frames' colours.  A kind has a family and a name picks its shade, the
 * same in every graph.  A diff goes from blue to red instead.
 */
#include <math.h>
#include <zlib.h>

#include "cmd/to-flamegraph/graph.h"

enum { SHADES = 6 };
enum family { CODE, REGION, PART, KERNEL, PLAIN_GREY, FAMILIES };

static const uint32_t shades[FAMILIES][SHADES] = {
    [CODE] = {0xf59a6b, 0xf7a660, 0xf28f6f, 0xf9b26f, 0xf4a183, 0xfaba62},
    [REGION] = {0xf9c95f, 0xf6d470, 0xf3bd55, 0xfadc7f, 0xf8c271, 0xeecb5b},
    [PART] = {0xf8dcc0, 0xf5d5b8, 0xfae2c4, 0xf6d9c6, 0xf9dfb9, 0xf3d3be},
    [KERNEL] = {0x86cf9b, 0x9ad68f, 0x7ccbaa, 0xa9db9b, 0x8fd4b4, 0x93cc86},
    [PLAIN_GREY] = {0xd6d2cc, 0xd6d2cc, 0xd6d2cc, 0xd6d2cc, 0xd6d2cc, 0xd6d2cc},
};

static const enum family families[NODE_KINDS] = {[NODE_REGION] = REGION,
    [NODE_FUNCTION] = CODE,
    [NODE_LOOP] = PART,
    [NODE_LINE] = PART,
    [NODE_INSTRUCTION] = PART,
    [NODE_KERNEL] = KERNEL,
    [NODE_ENTRY] = PLAIN_GREY};

/* The least change of each step, as a share of the larger side. */
static const double change_steps[CHANGE_STEPS] = {
    0.0099, 0.0475, 0.166, 0.333, 0.666};

const char *const change_step_names[2 * CHANGE_STEPS + 1] = {"÷3", "÷1.5",
    "÷1.2", "÷1.05", "÷1.01", "same", "×1.01", "×1.05", "×1.2", "×1.5", "×3"};

static const uint32_t change_shades[2 * CHANGE_STEPS + 1] = {0x5f9ce0, 0x82b3e8,
    0xa5c8ef, 0xc3daf3, 0xd9e4f0, 0xe4e4e4, 0xf1dfdc, 0xf7cdc6, 0xf6b0a5,
    0xf29084, 0xec6d62};

/* Width already says how much a frame costs, so colour is relative change. */
static uint8_t
change_colour(const struct graph *g, uint32_t node)
{
	double change = value_double(graph_change(g, node));
	double larger = fmax(fabs(value_double(g->value[node])),
	    fabs(value_double(g->before[node])));
	int step = 0;

	while (
	    step < CHANGE_STEPS && fabs(change) > change_steps[step] * larger)
		step++;
	return CHANGE_STEPS + (change < 0 ? -step : step);
}

/* known has each name's shade plus 1, or 0 until it is needed. */
static uint8_t
name_colour(const struct frame *f, uint8_t *known)
{
	if (known[f->name] == 0) {
		struct text name = label_text(f->name);

		known[f->name] =
		    1 + crc32_z(0, (const Bytef *)name.at, name.len) % SHADES;
	}
	return families[f->kind] * SHADES + known[f->name] - 1;
}

void
colour_frames(struct graph *g)
{
	uint8_t *known = allocate(names_limit(&labels), sizeof(*known));

	for (size_t i = 0; i < g->frames.count; i++) {
		struct frame *f = &g->frames.at[i];

		if (g->before != NULL)
			graph_look_ahead(g, i);
		f->colour = g->before != NULL ? change_colour(g, f->node)
					      : name_colour(f, known);
	}
	free(known);
}

void
put_colour_styles(const struct graph *g)
{
	bool diff = g->before != NULL;
	size_t count = diff ? LENGTH(change_shades) : FAMILIES * SHADES;

	for (size_t i = 0; i < count; i++)
		put_format(&out, ".c%zu{fill:#%06x}\n", i,
		    diff ? change_shades[i] : shades[i / SHADES][i % SHADES]);
}
