/* Encodes records into a buffer, and empties it into the file. A record is writer_begin(), its
 * fields, and writer_end(); records do not nest. Needs the recorder's lock. */
#pragma once

#include <stdbool.h>

#include "record/format.h"

/* Starts a new file's contents. */
void writer_start(void);
void writer_begin(RecordType type);
void writer_number(uint64_t number);
void writer_signed(int64_t number);
/* NULL is written as an empty text. */
void writer_text(const char *text);
void writer_end(void);

/* False once the file cannot be written. */
bool writer_flush(void);
/* Bytes encoded so far, and how many of them are in the file. */
uint64_t writer_position(void);
uint64_t writer_flushed(void);
/* False once the file is so large that only first calls and totals may still be added. */
bool writer_has_room(void);
