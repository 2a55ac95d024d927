/* A whole input added up by node, over all runs and tags. */
#ifndef PROFILE_H
#define PROFILE_H

#include "common/grid.h"

/* Adds the rest of the stream to a grid with a row for each node. */
void profile_read(struct grid *self, struct stream *);

/*
 * Returns a new array with a metric's inclusive value for each node, which is
 * absent where a subtree has no value.  The root's is the total.
 */
struct value *profile_inclusive(
    const struct grid *self, const struct tree *, int metric);

/* For tools that need every number: fails if one is unknown. */
void profile_need_known(
    const struct grid *self, const struct stream *, int metric);

#endif
