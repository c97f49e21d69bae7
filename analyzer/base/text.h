/* Figures and foreign text made fit to print. Results live in the arena, or are the argument itself
 * when it needed no change. An UNKNOWN figure prints as "-". */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/figure.h"

const char *text_duration(Arena *arena, int64_t ns);        /* "412 ms", "1.23 s" */
const char *text_signed_duration(Arena *arena, int64_t ns); /* "+412 ms" */
const char *text_count(Arena *arena, int64_t count);        /* "7,200" */
const char *text_bytes(Arena *arena, int64_t bytes);        /* "61.0 MB" */
const char *text_percent(Arena *arena, int64_t part, int64_t whole);
/* "1 library", "7,200 libraries" */
const char *text_counted(Arena *arena, int64_t count, const char *one, const char *many);
const char *text_join(Arena *arena, const Strings *parts, const char *separator);

/* Valid UTF-8: each stray byte becomes \xNN. */
const char *text_utf8(Arena *arena, const char *text);
/* Safe on a terminal: as text_utf8(), and control and direction characters are escaped too. */
const char *text_printable(Arena *arena, const char *text);
/* One word that a shell reads back as exactly this text. */
const char *text_shell_word(Arena *arena, const char *text);
const char *text_shell_line(Arena *arena, const Strings *words);

/* In characters, of valid UTF-8. */
size_t text_width(const char *text);
/* The bytes that the first `width` characters take. */
size_t text_bytes_within(const char *text, size_t width);

const char *text_basename(const char *path);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* Equality, where NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
/* `list` ends with NULL. */
bool text_is_one_of(const char *text, const char *const *list);
/* Appends the text, not a copy, unless the list has an equal one. */
void text_add_once(Arena *arena, Strings *list, const char *text);
/* "was killed by signal 9 (Killed)", or "exited with status 1" */
const char *text_wait_status(Arena *arena, int wait_status);
