/* The libraries that the process has loaded. A Library is never freed: it keeps its id and totals
 * if the same file is unloaded and loaded again. All but library_count() need the recorder's lock.
 */
#pragma once

#include "loader/private.h"
#include "record/thread.h"

typedef struct {
    void *bytes;
    size_t size;
} Borrowed;

/* What holds for one time that a library is loaded. */
typedef struct {
    struct link_map *map; /* NULL once it is unloaded */
    Thread *waiting_on;   /* the thread whose list of unprepared libraries it is in */
    Library *next_unprepared;
    bool steerable; /* l_info is usable */
    bool in_other_namespace;
    bool prepared; /* it is relocated, and its imports are hooked */
    Hook *constructor_hook;
    Replacement init, init_array, init_array_size, fini, relocation_tables[4], plt_size;
    Borrowed constructors, relocations;
} Load;

struct Library {
    Image image;
    Library *next_loaded;
    uint32_t id, flags;
    uint32_t announced_in; /* the recorder's count of forks + 1 */
    uint16_t first_hook;
    const char *path;
    uint64_t inode, modified, file_bytes;
    uint32_t filesystem;
    uint64_t totals[LIBRARY_TOTAL_COUNT], totals_written;
    Load load;
};

/* Starts to follow an object that ld.so has mapped. NULL for the vDSO, for an object on its way
 * out, or if there are too many. */
Library *library_adopt(struct link_map *map, uint32_t flags);
void library_unload(Library *library);
void library_return_borrowed(Borrowed *borrowed);

Library *library_containing(uintptr_t address);
Library *library_of_map(const struct link_map *map);
/* Needs no lock. NULL for anything that is not an id. */
Library *library_by_id(uintptr_t id);
/* A function of the loaded library with this soname, or 0. */
uintptr_t library_function(const char *soname, const char *name);
/* Whether any library but the program has had a DT_RPATH, which those that it loads inherit. */
bool library_rpath_seen(void);

/* 0 for NULL, and for a library that this file does not name. */
uint32_t library_id(const Library *library);
void library_announce_inherited(void);
void library_write_totals(void);

static inline void library_count(Library *library, LibraryTotal total, uint64_t amount)
{
    if (library)
        __atomic_fetch_add(&library->totals[total], amount, __ATOMIC_RELAXED);
}
