/* Self values from inclusive ones: a region's value less its children's. */
#ifndef INCLUSIVE_H
#define INCLUSIVE_H

#include "cmd/cali-read/record.h"

void inclusive_add(const struct record *, int position);

/* Writes the self values of the metrics that were declared, and forgets all. */
void inclusive_write(void);

#endif
