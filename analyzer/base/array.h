/* Growable typed arrays in an arena. A zeroed array is empty. Growth moves the items, so hold
 * indices, not pointers, across a push. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

#define ARRAY(Type)             \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

typedef ARRAY(const char *) Strings;

static inline void *array_reserve(Arena *arena, void *items, size_t count, size_t *capacity,
                                  size_t item_size)
{
    if (items && count < *capacity)
        return items;
    *capacity = count < 4 ? 8 : count * 2;
    void *larger = arena_alloc(arena, *capacity, item_size);
    return items ? memcpy(larger, items, count * item_size) : larger;
}

/* Appends a zeroed item and yields a pointer to it. */
#define ARRAY_PUSH(arena, array)                                                              \
    __extension__({                                                                           \
        __typeof__(array) grown_ = (array);                                                   \
        grown_->items = array_reserve(arena, grown_->items, grown_->count, &grown_->capacity, \
                                      sizeof(__typeof__(*grown_->items)));                    \
        memset(&grown_->items[grown_->count], 0, sizeof(__typeof__(*grown_->items)));         \
        &grown_->items[grown_->count++];                                                      \
    })

/* Makes room for so many items in all, in an array that may be huge and that nothing else points
 * into: growing frees the old items, where ARRAY_PUSH leaves them in the arena. */
#define ARRAY_RESERVE(arena, array, room)                                              \
    __extension__({                                                                    \
        __typeof__(array) roomy_ = (array);                                            \
        size_t room_ = (room), size_ = sizeof(__typeof__(*roomy_->items));             \
        if (room_ > roomy_->capacity) {                                                \
            roomy_->capacity = room_ > 2 * roomy_->count ? room_ : 2 * roomy_->count;  \
            roomy_->items = arena_enlarge(arena, roomy_->items, roomy_->count * size_, \
                                          roomy_->capacity * size_);                   \
        }                                                                              \
    })

/* ARRAY_PUSH for such an array. */
#define ARRAY_PUSH_HUGE(arena, array)                                        \
    __extension__({                                                          \
        __typeof__(array) huge_ = (array);                                   \
        ARRAY_RESERVE(arena, huge_, huge_->count + 1);                       \
        (__typeof__(huge_->items))memset(&huge_->items[huge_->count++], 0,   \
                                         sizeof(__typeof__(*huge_->items))); \
    })

/* Loops with `item` pointing at each element in turn. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared */
#define ARRAY_EACH(item, array)                              \
    for (__typeof__(*(array)->items) *item = (array)->items; \
         (item) && (item) < (array)->items + (array)->count; (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The index of the first item whose end_ns is after that time, in an array that is in order of
 * time.
 */
#define ARRAY_FIRST_ENDING_AFTER(array, at_ns)               \
    __extension__({                                          \
        size_t low_ = 0;                                     \
        for (size_t high_ = (array)->count; low_ < high_;) { \
            size_t middle_ = low_ + (high_ - low_) / 2;      \
            if ((array)->items[middle_].end_ns <= (at_ns))   \
                low_ = middle_ + 1;                          \
            else                                             \
                high_ = middle_;                             \
        }                                                    \
        low_;                                                \
    })

#define ARRAY_SORT(array, compare)                                                             \
    ((array)->count > 1                                                                        \
         ? qsort((array)->items, (array)->count, sizeof(__typeof__(*(array)->items)), compare) \
         : (void)0)

#define COUNT_OF(table) (sizeof(table) / sizeof(__typeof__((table)[0])))

/* -1, 0 or 1, for comparison functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
