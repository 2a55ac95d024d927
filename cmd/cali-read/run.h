/*
 * One run of the output: a file, or one of the streams that cat has joined.
 * The parsers hand over its records and globals, and it sends each on its way.
 */
#ifndef RUN_H
#define RUN_H

#include "cmd/cali-read/record.h"

void run_start(const char *file);
void run_record(const struct record *);
void run_global(struct text key, struct text value);
void run_finish(void);

#endif
