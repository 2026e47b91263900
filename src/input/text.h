/*
 * text.h
 *	  A file's text as a source that can seek, however it is stored.
 *
 * It lives in the memory context that was current when it was opened.
 */
#ifndef JSONL_TEXT_H
#define JSONL_TEXT_H

#include "store/store.h"

/*
 * "stored" is the file, open and with a liveness.  Going back more than a
 * little in an archive decodes it again from the start.
 */
extern JsonlSource *jsonl_open_text(JsonlStore *store, const JsonlFile *file,
									JsonlSource *stored);

extern bool jsonl_text_is_plain(const JsonlSource *text);

/*
 * How many stored bytes hold the text from an offset on.  For an archive that
 * is an estimate, but it is 0 only if there is no such text.
 */
extern uint64 jsonl_text_left(JsonlSource *source, uint64 offset);

#endif
