/* The analyzer's one way to allocate. An arena owns everything taken from it until arena_free().
 * Allocation never fails: when memory runs out the command ends with a message. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

typedef struct {
    struct ArenaBlock *blocks;
} Arena;

/* Returns zeroed room for `count` objects of `size` bytes. */
__attribute__((returns_nonnull)) void *arena_alloc(Arena *arena, size_t count, size_t size);
/* Makes an allocation larger, and leaves the new part unset. A big one is freed as it moves, so the
 * old address must not be used again. */
void *arena_enlarge(Arena *arena, void *old, size_t old_bytes, size_t bytes);
char *arena_strdup(Arena *arena, const char *text);
char *arena_strndup(Arena *arena, const char *text, size_t length);
__attribute__((format(printf, 2, 3))) char *arena_printf(Arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *arena_vprintf(Arena *arena, const char *format,
                                                          va_list arguments);
/* From now on, this thread does a longjmp() to `place` when memory runs out, and the command does
 * not end. */
void arena_escape_to(jmp_buf *place);
/* Leaves the arena empty and ready for use. */
void arena_free(Arena *arena);

#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, 1, sizeof(Type)))
