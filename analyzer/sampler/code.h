/* The code files that samples fall in, and the places (addresses or functions) within them. All
 * processes share them, and Code's arena owns them. Native places are named late and in batches,
 * since naming takes a pass over the file's symbols. */
#pragma once

#include "base/map.h"
#include "bash.h"
#include "elf/symbols.h"
#include "recording/samples.h"

typedef struct CodeFile {
    CodeKind kind;
    const char *path, *package;
    int64_t id; /* in the recording; 0 until it is written */
    Map places, function_ids;
    ARRAY(Named *) unnamed;

    /* Of a native file: */
    uint64_t inode;
    Symbols symbols;
    Dwarf_CFI *frames;
    bool open, unreadable;
    bool mapped; /* by a live process, as the caller of code_close() marks it */
    const struct Interpreter *interpreter; /* NULL unless CPython is in it */
    bool searched_for_interpreter, searched_for_bash;
    uint64_t bash_symbols[BASH_SYMBOL_COUNT];
} CodeFile;

typedef struct {
    CodeFile *file;
    Named named;
    bool queued; /* for naming */
    int64_t function_id;
    const struct Rule *rule; /* how to unwind from here; NULL until needed */
} Place;

typedef struct {
    Place *place;
    int64_t line;
} Frame;

/* Innermost first. */
typedef struct {
    size_t count;
    Frame items[SAMPLED_MOST_FRAMES];
} Frames;

typedef struct {
    Arena *arena;
    Map by_key;
    ARRAY(CodeFile *) native;
} Code;

/* The device, a word of /proc/PID/maps, and the inode tell apart files that have had one path. */
CodeFile *code_native_file(Code *code, const char *device, uint64_t inode, const char *path);
/* Opens the file through that process's root, unless it is open already. */
bool code_open(CodeFile *file, pid_t pid);
/* The address is the file's own, as in its symbols. */
Place *code_native_place(Code *code, CodeFile *file, uint64_t address);
/* Stands for frames that are left out of a stack. */
Place *code_gap(Code *code);
Place *code_python_place(Code *code, const char *path, const char *function, bool outermost);
Place *code_shell_place(Code *code, const char *path, const char *function);
void code_want_name(Code *code, Place *place);
/* Names every place that code_want_name() has queued. This may read megabytes from a cold disk. */
void code_name(Code *code);
/* Closes the files that are not marked as mapped, which frees their memory and their disk space. */
void code_close(Code *code);
