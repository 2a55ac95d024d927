/* Telling formats apart by their first bytes, to name the right reader. */
#ifndef FORMATS_H
#define FORMATS_H

#include "common/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum format {
	FORMAT_OTHER,
	FORMAT_STREAM,
	FORMAT_CALIPER, /* .cali, json-split or json */
	FORMAT_HPCTOOLKIT,
	FORMAT_TRACE,
	FORMAT_FOLDED,
};

/* A guess from the first few kilobytes. */
enum format format_guess(struct text start);

/*
 * Fails, naming the tool that reads it, if the start looks like another format
 * than the one wanted.  The JSON guesses are loose, so a reader of JSON calls
 * it only on input that it cannot read.
 */
void refuse_other_format(struct text start, enum format wanted);

/* Fails on UTF-16, and on archives and compression other than gzip. */
void refuse_unreadable(struct text start);

_Noreturn void refuse_directory(const char *path);

/* What the running tool reads, as "a stream". */
const char *format_wanted(void);

#endif
