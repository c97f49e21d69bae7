/* Finds the files of a recording. The arena owns the names. */
#pragma once

#include <sys/types.h>

#include "base/array.h"
#include "base/error.h"

enum {
    FOLDER_MOST_FILES = 2000000,
    FOLDER_MOST_LEVELS = 8
};

/* Lists the recordings in and below a directory, sorted, or takes a single file as it is. Fails,
 * naming the cause, if there is none. */
bool folder_list(Arena *arena, const char *path, Strings *files, Error *error);
/* Whether the name is that of a process's file in a recording. */
bool folder_is_recording(const char *path);
/* Whether it is one of the "._NAME" files that macOS puts beside each that it packs or copies. */
bool folder_is_resource_fork(const char *path);
/* The length of "DIRECTORY/HOST.PID." in "DIRECTORY/HOST.PID.NUMBER.fcr", or 0 for another name. */
size_t folder_pid_prefix_length(const char *path);
/* The PID in such a name, or 0. A launcher's file gives 0 too, since that pid does not write it. */
pid_t folder_writer_pid(const char *path);
/* The order of folder_list(), for qsort() on anything that begins with a path. */
int folder_order(const void *a, const void *b);
