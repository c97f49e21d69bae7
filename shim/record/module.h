/* A module is a client of the shim's core: it names the functions that it wants intercepted, and
 * handles their calls. modules.c lists them. All but the table and handler() are optional. */
#pragma once

#include "record/thread.h"

typedef struct {
    const Entry *entries; /* sorted bytewise, unless there is a find() */
    size_t entry_count;
    const Handler *(*handler)(const Entry *entry);
    /* The row for a symbol, where symbols are not spelled as the rows are. */
    const Entry *(*find)(const char *symbol);

    /* Just before main(), which `call` is about to enter. */
    void (*main_begins)(const Call *call);

    /* The rest are called with the recorder's lock. */

    /* Whether this library's references to the rows are hooked. By default, all libraries' are. */
    bool (*hooks_in)(const Library *library);
    /* The library is relocated. Unless the shim missed its loading, no constructor of it has run.
     */
    void (*library_ready)(Thread *thread, Library *library);
    /* The innermost span ended unseen. True if the module has closed it. */
    bool (*close_unseen)(Thread *thread, const Stamp *end);
    void (*write_totals)(void);
    /* In a forked child, before its first record. */
    void (*forget)(void);
} Module;

/* Ends with NULL. */
extern const Module *const modules[] __attribute__((visibility("hidden")));

#define EACH_MODULE(module) \
    for (const Module *const *next_ = modules, *(module); ((module) = *next_); next_++)
