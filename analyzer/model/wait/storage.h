/* What a run waited for each file system, and what one node asked of it. A wait counts wherever it
 * lay: in a search for a library, a page fault, an import or a read, and in any process on the
 * path. Spans give the waits that they can, and samples the rest. The arena owns everything. */
#pragma once

#include "base/lookups.h"
#include "model/wait/wait.h"
#include "recording/samples.h"

typedef enum {
    STALL_SEARCH,  /* ld.so's failed probes */
    STALL_LIBRARY, /* opening libraries, and paging them in */
    STALL_MODULE,  /* finding and reading Python's modules */
    STALL_OTHER,   /* any other file */
    STALL_KIND_COUNT
} StallKind;

/* A part of a moment, in which its process waited for a file system. */
typedef struct {
    const Moment *moment; /* of wait->run */
    int64_t ns;
    StallKind kind;
    const char *path; /* "" if unknown */
    bool is_paging;
} Stall;

typedef struct {
    const char *mount; /* NULL if the recording does not say */
    const char *type;
    uint32_t magic;           /* or 0 */
    bool is_shared, is_image; /* see base/mounts.h */
    ARRAY(Stall) stalls;      /* of the whole run */
    int64_t wait_ns;          /* of those within the wait */
    /* For the subject's node over the whole run; counted only if it is shared or an image. The
     * look-ups are a lower bound: those of libraries and modules, and of the files that samples
     * saw. */
    Lookups lookups;
    int64_t read_bytes; /* an estimate; UNKNOWN without samples */
} FileSystem;

typedef ARRAY(FileSystem *) FileSystems;

/* The longest wait first. */
FileSystems storage_measure(Arena *arena, const Wait *wait);

/* For storage_load.c: the file system of a path whose magic is known, or of a sample's target. */
FileSystem *storage_of_path(Arena *arena, FileSystems *all, const char *path, uint32_t magic);
FileSystem *storage_of_target(Arena *arena, FileSystems *all, const SampledTarget *target);
/* A shared one or an image, by the directory's path alone; or NULL. */
FileSystem *storage_of_directory(const FileSystems *all, const char *directory);
/* A library, or the program itself. */
bool storage_is_code(const char *path, const char *exe);
void storage_note_mounts(Arena *arena, FileSystems *all, const Trace *trace);
void storage_count_load(Arena *arena, const Wait *wait, FileSystems *all);
