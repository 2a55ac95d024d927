/*
 * The records of a profile, which pass straight through as rec lines.  They
 * are held back only until the main metric shows, as it is declared first.
 */
#ifndef COSTS_H
#define COSTS_H

#include "cmd/cali-read/record.h"

void costs_add(const struct record *);

/* Writes what is left of the run.  Returns whether it had any values. */
bool costs_finish(void);

#endif
