/*
 * The lines that define what records refer to, for the stream's reader.  Each
 * function starts at the tab after the line's word, and fills in the record.
 */
#ifndef DEFINE_H
#define DEFINE_H

#include "common/record.h"

void define_run(struct stream *, const char *p, struct record *);
void define_attr(struct stream *, const char *p, struct record *);
void define_metric(struct stream *, const char *p, struct record *);
void define_node(struct stream *, const char *p, struct record *);
void define_tags(struct stream *, const char *p, struct record *);

#endif
