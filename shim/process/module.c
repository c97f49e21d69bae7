/* The programs that a process starts, and its waits and sleeps. */
#include "record/module.h"

#include "process/calls.h"
#include "process/children.h"
#include "process/exec.h"
#include "process/shell.h"
#include "process/stacks.h"
#include "record/span.h"

static const Entry entries[] = {
#define ENTRY(name, kind) {#name, API_PROCESS, KIND_##kind},
#include "process/entries.def"
#undef ENTRY
};

static const Handler *handler(const Entry *entry)
{
    switch (entry->kind) {
    case KIND_CONFINE:
    case KIND_CONTROL:
    case KIND_NAMESPACE:
    case KIND_SIGNAL_STACK:
    case KIND_SYSTEM_CALL:
        return &confine_handler;
    case KIND_EXEC:
        return &exec_handler;
    case KIND_FORK:
        return &fork_handler;
    case KIND_LISTEN:
        return &listen_handler;
    case KIND_THREAD:
        return &thread_handler;
    case KIND_VFORK:
        return &vfork_handler;
    case KIND_SPAWN:
        return &posix_spawn_handler;
    case KIND_SPAWN_SHELL:
        return &popen_handler;
    case KIND_WAIT_FOR_SHELL:
        return &shell_wait_handler;
    case KIND_WAIT:
    case KIND_WAIT3:
    case KIND_WAIT_PID:
        return &wait_handler;
    case KIND_WAIT_ID:
        return &wait_id_handler;
    default:
        return &sleep_handler;
    }
}

static void library_ready(Thread *thread, Library *library)
{
    exec_find_environment(thread, library);
    shell_find(library);
    stacks_find(library);
}

static bool close_unseen(Thread *thread, const Stamp *end)
{
    (void)end;
    return span_abandon_wait(thread);
}

const Module process_module = {.entries = entries,
                               .entry_count = COUNT_OF(entries),
                               .handler = handler,
                               .main_begins = confine_examine_program,
                               .library_ready = library_ready,
                               .close_unseen = close_unseen,
                               .write_totals = children_write};
