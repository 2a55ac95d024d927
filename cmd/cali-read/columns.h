/*
 * Which attributes of a profile become metrics of the stream, under what names
 * and in what order.
 */
#ifndef COLUMNS_H
#define COLUMNS_H

#include "cmd/cali-read/record.h"

/* Where the values of a layout go. */
struct plan {
	bool is_ready;
	position_list by_place; /* NOWHERE for a metric that it lacks */
	position_list inclusive;
};

/*
 * Takes note of a record that comes before any metric is declared.  Returns
 * whether it has the main one, the self time, so that they can be.
 */
bool columns_observe(const struct record *);

/*
 * Declares the metrics that have been seen.  An inclusive one is wanted only
 * if the run has no self form of it, so it waits for the end.
 */
void columns_declare(bool at_end);

/* It declares any metrics that are new. */
const struct plan *columns_plan(const struct layout *);

/* The place of a declared metric among a record's values, or NOWHERE. */
int columns_place(const struct attribute *);

/* What the globals of the run may tell. */
void columns_note_sampler(void);
void columns_note_version(int64_t major, int64_t minor);

void columns_clear(void);

#endif
