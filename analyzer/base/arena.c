#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum {
    BLOCK_BYTES = 64 * 1024
};

typedef struct ArenaBlock {
    struct ArenaBlock *next;
    size_t used, size;
    alignas(max_align_t) char bytes[];
} ArenaBlock;

static _Thread_local jmp_buf *escape;

void arena_escape_to(jmp_buf *place)
{
    escape = place;
}

static _Noreturn void out_of_memory(void)
{
    if (escape)
        longjmp(*escape, 1);
    fputs("firstcall: out of memory\n", stderr);
    exit(EXIT_TROUBLE);
}

static ArenaBlock *block_new(size_t size, ArenaBlock *next)
{
    ArenaBlock *block = malloc(sizeof *block + size);
    if (!block)
        out_of_memory();
    *block = (ArenaBlock){.next = next, .size = size};
    return block;
}

#ifndef __SANITIZE_ADDRESS__
/* The room that a large array never uses is never touched, and so takes no memory. */
static ArenaBlock *block_of_zeros(size_t size, ArenaBlock *next)
{
    ArenaBlock *block = calloc(1, sizeof *block + size);
    if (!block)
        out_of_memory();
    *block = (ArenaBlock){next, size, size};
    return block;
}
#endif

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        out_of_memory();
#ifdef __SANITIZE_ADDRESS__
    /* A block of its own for everything, so that the sanitizer sees overruns. */
    arena->blocks = block_new(bytes, arena->blocks);
    return memset(arena->blocks->bytes, 0, bytes);
#else
    bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    ArenaBlock *block = arena->blocks;
    if (block && bytes > BLOCK_BYTES / 4)
        return (block->next = block_of_zeros(bytes, block->next))->bytes;
    if (!block || block->size - block->used < bytes)
        block = arena->blocks = block_new(bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES, block);
    block->used += bytes;
    return memset(block->bytes + block->used - bytes, 0, bytes);
#endif
}

void *arena_enlarge(Arena *arena, void *old, size_t old_bytes, size_t bytes)
{
    /* Anything larger than a shared block has a block to itself. */
    for (ArenaBlock **link = &arena->blocks; old_bytes > BLOCK_BYTES && *link;
         link = &(*link)->next) {
        if ((*link)->bytes != old)
            continue;
        ArenaBlock *block = realloc(*link, sizeof *block + bytes);
        if (!block)
            out_of_memory();
        block->used = block->size = bytes;
        return (*link = block)->bytes;
    }
    /* Zeroing room that is about to be filled costs a tenth of a large job's report. */
    ArenaBlock *first = arena->blocks;
    if (first && bytes > BLOCK_BYTES / 4) {
        first->next = block_new(bytes, first->next);
        first->next->used = bytes;
        return old ? memcpy(first->next->bytes, old, old_bytes) : first->next->bytes;
    }
    void *room = arena_alloc(arena, bytes, 1);
    return old ? memcpy(room, old, old_bytes) : room;
}

char *arena_strndup(Arena *arena, const char *text, size_t length)
{
    length = strnlen(text, length);
    return memcpy(arena_alloc(arena, length + 1, 1), text, length);
}

char *arena_strdup(Arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    char *kept = arena_strdup(arena, text);
    free(text);
    return kept;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(Arena *arena)
{
    while (arena->blocks) {
        ArenaBlock *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
}
