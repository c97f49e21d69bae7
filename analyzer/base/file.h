/* Reading whole files within a limit, and writing them so that a failure loses nothing. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const uint8_t *data; /* from file_read(), followed by a NUL */
    size_t size;
} Bytes;

/* Reads a regular file into the arena. Refuses anything else, and anything over `limit` bytes. */
bool file_read(Arena *arena, const char *path, size_t limit, Bytes *bytes, Error *error);
/* Like mkdir -p. New directories are private to the user. */
bool file_make_directories(Arena *arena, const char *path, Error *error);
/* Removes a directory of firstcall's own, and all that is in it. */
void file_remove_tree(const char *path);
bool file_check_writable(Arena *arena, const char *path, Error *error);
bool file_disk_is_full(const char *path);

typedef struct {
    FILE *stream;
    const char *path, *temporary_path;
} NewFile;

/* A regular file is written beside its place and renamed by file_commit(). A device, a pipe or a
 * symbolic link is written through. */
bool file_begin(Arena *arena, const char *path, NewFile *file, Error *error);
bool file_commit(NewFile *file, Error *error);
void file_abandon(NewFile *file);
