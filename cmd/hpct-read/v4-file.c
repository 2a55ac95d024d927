/* What all the files of version 4 share: a header, sections and a footer. */
#include <inttypes.h>

#include "cmd/hpct-read/v4.h"

enum { HEADER_BYTES = 16, SLOT_BYTES = 16, FOOTER_BYTES = 8, MAJOR = 4 };

void
v4_check_file(const struct file *f, const char *tag, const char *footer)
{
	struct window w = {.file = f};
	const char *p;

	if (f->size < HEADER_BYTES)
		file_refuse(f, f->size, "the file ends inside its header");
	p = window_get(&w, 0, HEADER_BYTES, 0);
	if (memcmp(p, "HPCTOOLKIT", 10) != 0 || memcmp(p + 10, tag, 4) != 0)
		file_refuse(f, 0, "the file starts with %s, not HPCTOOLKIT%s",
		    quoted((struct text){p, 14}), tag);
	if (p[14] != MAJOR)
		file_refuse(f, 14, "major version %d is unknown; %d is read",
		    (unsigned char)p[14], MAJOR);
	p = window_get(&w, f->size - FOOTER_BYTES, FOOTER_BYTES, 0);
	if (memcmp(p, footer, FOOTER_BYTES) != 0)
		file_damaged(f, f->size, "the file is cut short of its footer");
	free(w.bytes.at);
}

uint64_t
v4_section(struct window *w, int slot)
{
	uint64_t at = HEADER_BYTES + (uint64_t)slot * SLOT_BYTES;
	const char *p = window_get(w, at, SLOT_BYTES, 0);

	if (le64(p + 8) < HEADER_BYTES || !file_has(w->file, le64(p + 8), 1, 1))
		file_refuse(w->file, at, "a section is not in the file");
	return le64(p + 8);
}

struct array
v4_array(const struct file *f, struct array a, size_t size, const char *what)
{
	if (a.count == 0)
		return a;
	if (a.stride < size)
		file_refuse(f, a.at, "%s are %" PRIu64 " bytes each, not %zu",
		    what, a.stride, size);
	if (a.at < HEADER_BYTES || !file_has(f, a.at, a.count, a.stride))
		file_refuse(f, a.at, "%" PRIu64 " %s are not in the file",
		    a.count, what);
	return a;
}
