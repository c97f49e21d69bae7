/* What the shim has changed in ld.so's view of a library, for one time that it is loaded. A Library
 * keeps its Load for the next time. Needs the recorder's lock. */
#pragma once

#include "hook/hook.h"
#include "loader/private.h"
#include "record/library.h"

typedef struct {
    void *bytes;
    size_t size;
} Borrowed;

typedef struct Load {
    Thread *waiting_on; /* the thread whose list of unprepared libraries it is in */
    Library *next_unprepared;
    bool steerable; /* l_info is usable */
    bool times_binding;
    Hook *constructor_hook;
    Replacement init, init_array, init_array_size, fini, relocation_tables[4], plt_size;
    Borrowed constructors, relocations;
} Load;

/* Starts to follow an object that ld.so has mapped. NULL for the vDSO, for an object on its way
 * out, or if there are too many. */
Library *load_begin(struct link_map *map, uint32_t flags);
void load_end(Library *library);
void load_return_borrowed(Borrowed *borrowed);
/* Whether any library but the program has had a DT_RPATH, which those that it loads inherit. */
bool load_rpath_seen(void);
