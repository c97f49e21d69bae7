/* The functions that the shim intercepts, by name. The tables are loader/entries.def and the .def
 * files of cuda/. A row is ENTRY(name, KIND): the name without an ABI suffix (_v2, _ptsz, _ptds),
 * and the kind of handling, from the list below. Each table is sorted bytewise. */
#pragma once

#include "hook/hook.h"
#include "record/format.h"

typedef enum {
    /* loader/dl.c */
    KIND_DLOPEN,
    KIND_DLMOPEN,
    KIND_DLCLOSE,
    KIND_DLSYM,
    KIND_DLADDR,
    /* loader/lifetime.c */
    KIND_START_MAIN,
    KIND_EXIT,
    KIND_EXEC,
    /* cuda/kinds.c, which says what each takes from the arguments */
    KIND_OTHER,
    KIND_QUERY,
    KIND_PROC_ADDRESS,
    KIND_INIT,
    KIND_PRIMARY_CONTEXT,
    KIND_NEW_CONTEXT,
    KIND_SET_CONTEXT,
    KIND_SELECT_DEVICE,
    KIND_MODULE_IMAGE,
    KIND_MODULE_FILE,
    KIND_KERNEL_BY_NAME,
    KIND_CODE_ALIAS,
    KIND_DEVICE_CODE,
    KIND_REGISTER_BINARY,
    KIND_REGISTER_KERNEL,
    KIND_LAUNCH,
    KIND_LAUNCH_KERNEL,
    KIND_LAUNCH_KERNEL_EX,
    KIND_UPLOAD,
    KIND_DOWNLOAD,
    KIND_COPY,
    KIND_SYNC,
    KIND_ALLOCATE,
    KIND_FREE,
    KIND_PINNED_ALLOCATE,
    KIND_PINNED_FREE,
    KIND_HANDLE,
    KIND_COMPILE,
    KIND_MPI,
    KIND_COUNT
} EntryKind;

/* No pointers, so that the tables need no relocation and stay untouched until they are used. */
typedef struct Entry {
    char name[62];
    uint8_t api, kind;
} Entry;

/* The row for a symbol as it is spelled in a symbol table, or NULL. */
const Entry *entry_find(const char *symbol);
const Handler *entry_handler(const Entry *entry);

/* The address to hand to the program in place of a function's own: a stub, or `address` itself if
 * it is better left alone. Needs the recorder's lock. */
uintptr_t entry_wrap(const Entry *entry, uintptr_t address);
