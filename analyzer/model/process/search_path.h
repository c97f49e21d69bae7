/* Works out, from the recorded searches alone, a shorter search path that loads the same files.
 * The arena owns the result. */
#pragma once

#include "model/process/process.h"

typedef struct {
    int64_t failed_probes, failed_ns;
    int64_t directory_count, useless_count; /* of those probed in vain; useless ones gave no file */
    int64_t useless_probes, useless_ns;
    const char *shorter; /* NULL if none could be shown to load the same files */
} SearchPath;

/* LD_LIBRARY_PATH. The directories of `others_files`, which its children loaded, are kept. */
SearchPath search_path_of_variable(Arena *arena, const Process *process,
                                   const Strings *others_files);
/* The RPATH or RUNPATH of `owner`. It is shortened only if the file is at hand. */
SearchPath search_path_of_file(Arena *arena, const Process *process, SearchRule rule,
                               const Library *owner);

/* The failed probes along all RPATHs and RUNPATHs. */
typedef struct {
    int64_t failed_probes, failed_ns;
    /* The library whose dependencies cost most to find; NULL if no probe failed. */
    const Library *worst;
} OwnSearches;

OwnSearches search_path_own_searches(const Process *process);
