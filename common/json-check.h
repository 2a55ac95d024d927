/* The JSON in fields, which a script may have written, before it is trusted. */
#ifndef JSON_CHECK_H
#define JSON_CHECK_H

#include "common/text.h"

/* Fails unless the text is one JSON value, in UTF-8. */
void json_check(struct text);

#endif
