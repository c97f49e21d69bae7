/* The files of a recording, whether they lie in a directory or in a bundle. The arena owns
 * everything. Any number of threads may read at once. */
#pragma once

#include "recording/trace.h"
#include "store/catalog.h"

/* For namespaces.h. */
typedef struct {
    bool are_read;
    struct PidAlias *first;
} PidAliases;

typedef struct {
    const char *path;
    Strings files;         /* sorted, so that those of one pid are neighbours */
    const Bytes *contents; /* of each file of a bundle; NULL for a directory */
    Catalog *catalog;
    bool partial, redacted; /* a bundle of only some ranks or hosts; one made with --redact */
    bool has_values;        /* of a bundle being made: some argument has its value */
    const char *damage;     /* what is wrong with a bundle that is still readable, or NULL */
    Strings notes;
    PidAliases *aliases;
} Source;

/* From now on, every file that this process reads comes without the values of arguments: see
 * recording/discreet.h. A command whose output is meant to be shared calls this first, so that no
 * view has to hide anything. */
void source_be_discreet(const char *until);
bool source_is_discreet(void);

/* Takes a directory, one file, or a bundle: packed, unpacked, or alone in a directory. */
bool source_open(Arena *arena, const char *path, Source *source, Error *error);
bool source_read(Arena *arena, const Source *source, size_t file, Bytes *bytes, Error *error);
Trace *source_decode(Arena *arena, const Source *source, size_t file, Error *error);
/* How many files from `first` on are of one pid: a launcher's, and one for each exec. */
size_t source_files_of_pid(const Source *source, size_t first);
/* The recording that a file belongs to, from the source's top: its directory, less any shard. */
const char *source_directory_of(Arena *arena, const Source *source, size_t file);
/* A file's path from the source's top. */
const char *source_name_of(const Source *source, size_t file);
