/* The state that the two halves of decoding share: trace.c reads definitions and totals, and
 * events.c reads what happened when. A function that returns false has met a record that cannot
 * follow those before it. */
#pragma once

#include "recording/cursor.h"
#include "recording/trace.h"

#define DECODE_DAMAGED "is damaged"
#define DECODE_CUT "is cut short"

/* No process is followed for longer than this (2.3 years), so sums of its times cannot overflow. */
#define LONGEST_LIFE_NS (INT64_C(1) << 56)

/* The object that each id stands for. The array grows as needed, up to the format's limit. */
typedef ARRAY(void *) Ids;

typedef struct {
    Arena *arena;
    Trace *trace;
    Ids libraries, directories, entries, stacks, threads, kernels, pinned, devices;
    ARRAY(Span *) forks;
    ARRAY(Cursor) children, places;
    ARRAY(struct SampledStack *) shell_frames;
    int64_t launches; /* as of the latest totals */
} Decoder;

/* Reads an id. NULL if it has not been defined. */
static inline void *ids_read(const Ids *ids, Cursor *cursor)
{
    size_t id = (size_t)cursor_number(cursor);
    return id && id < ids->count ? ids->items[id] : NULL;
}

/* The place for an id's meaning, or NULL if the id is not below `limit`. */
void **ids_place(Arena *arena, Ids *ids, int64_t id, int64_t limit);

/* Takes one record off the front of `file`. Returns what is wrong with it, or NULL. */
const char *decode_frame(Cursor *file, uint8_t *type, Cursor *payload);
bool decode_thread(Decoder *decoder, Cursor *cursor);
bool decode_begin(Decoder *decoder, Cursor *cursor);
bool decode_end(Decoder *decoder, Cursor *cursor);
bool decode_mark(Decoder *decoder, Cursor *cursor);
bool decode_binding(Decoder *decoder, Cursor *cursor);
bool decode_probes(Decoder *decoder, Cursor *cursor);
bool decode_child(Decoder *decoder, Cursor *cursor);
bool decode_shell_frame(Decoder *decoder, Cursor *cursor);
bool decode_shell_place(Decoder *decoder, Cursor *cursor);
/* Measures the spans that are still open, and completes those of forks. */
void decode_finish(Decoder *decoder);
