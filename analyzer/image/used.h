/* All that an image needs to know of a recording. The arena owns it. Paths are absolute and without
 * links, and those that do not exist on this machine are left out. */
#pragma once

#include "base/map.h"
#include "store/source.h"

typedef struct {
    Strings libraries;           /* programs too */
    Strings search_directories;  /* where ld.so looked in vain */
    Strings package_directories; /* the entries of sys.path that supplied a package */
    Strings packages;            /* their folders */
    Strings own_directories;     /* working directories, and those of Python scripts */
    Strings library_path;        /* the directories of LD_LIBRARY_PATH */
    Map loaded; /* the libraries, and each module's path without its suffix; the values are unused
                 */
    int64_t failed_probes;    /* the most of any process */
    int64_t start_ns, end_ns; /* in real time */
} Used;

bool used_read(Arena *arena, const Source *source, Used *used, Error *error);
