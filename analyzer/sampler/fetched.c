#include "sampler/fetched.h"

enum {
    WINDOW_CHUNKS = 4,
    CHUNK_BYTES = FETCHED_WINDOW_BYTES / WINDOW_CHUNKS,
    TABLE_CHUNKS = 1 << 18, /* addresses 8 GB apart share an entry, and are counted once */
    WHOLE_THIRDS = 3,
    /* The second window is not always fetched. This share fits PETSc, scikit-learn and PyTorch. */
    NEXT_WINDOW_THIRDS = 2
};

int64_t fetched_by_fault(Arena *arena, Fetched *fetched, uint64_t address)
{
    if (!fetched->thirds)
        fetched->thirds = arena_alloc(arena, TABLE_CHUNKS, 1);
    uint64_t first = (address + CHUNK_BYTES / 2) / CHUNK_BYTES - WINDOW_CHUNKS / 2;
    int64_t added_thirds = 0;
    for (unsigned i = 0; i < 2 * WINDOW_CHUNKS; i++) {
        uint8_t *counted = &fetched->thirds[(first + i) % TABLE_CHUNKS];
        uint8_t thirds = i < WINDOW_CHUNKS ? WHOLE_THIRDS : NEXT_WINDOW_THIRDS;
        if (thirds > *counted) {
            added_thirds += thirds - *counted;
            *counted = thirds;
        }
    }
    return added_thirds * CHUNK_BYTES / WHOLE_THIRDS;
}
