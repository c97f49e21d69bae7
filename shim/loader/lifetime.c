#include "loader/lifetime.h"

#include "base/text.h"
#include "loader/constructors.h"
#include "loader/static_tls.h"
#include "record/context.h"
#include "record/ending.h"
#include "record/module.h"
#include "record/recorder.h"
#include "record/span.h"
#include "record/totals.h"

#define LIBC "libc.so.6"

enum {
    START_TABLE_ARGUMENT = 5,
    START_TABLE_MAIN = 1,
    START_TABLE_WORDS = 4
};

typedef int RegisterAtFork(void (*)(void), void (*)(void), void (*)(void), void *);
typedef int OnExit(void (*)(int, void *), void *);

static RegisterAtFork *register_at_fork; /* between the loading and the first constructor */
static bool starts_through_libc;
static int exit_status = -1;

void lifetime_loaded(Thread *thread)
{
    /* It returns a constant, so it is safe before libc's constructors and under the lock. */
    const char *(*version)(void) =
        (const char *(*)(void))library_function(LIBC, "gnu_get_libc_version");
    if (version)
        context_fact("glibc", version());
    static_tls_describe();
    register_at_fork = (RegisterAtFork *)library_function(LIBC, "__register_atfork");
    recorder_mark(thread, MARK_LOADED);
}

void lifetime_watch_forks(void)
{
    RegisterAtFork *once = __atomic_exchange_n(&register_at_fork, NULL, __ATOMIC_RELAXED);
    if (once)
        once(recorder_before_fork, recorder_after_fork_in_parent, recorder_after_fork, NULL);
}

static void mark_main(Thread *thread)
{
    recorder.in_main = true;
    recorder_mark(thread, MARK_MAIN);
    totals_write(thread);
}

void lifetime_constructed(Thread *thread)
{
    if (starts_through_libc)
        return;
    context_number("bypasses_libc", 1);
    mark_main(thread);
}

static void note_exit_status(int status, void *unused)
{
    (void)unused;
    exit_status = (uint8_t)status;
}

static Action on_main(Call *call)
{
    Thread *thread = recorder_enter();
    if (!thread)
        return JUMP_TO_TARGET;
    constructors_close_span(thread, call->hook->owner);
    mark_main(thread);
    OnExit *on_exit = (OnExit *)library_function(LIBC, "on_exit");
    recorder_leave(thread);
    /* No sooner, since it must run before the destructors, whose handler libc has just added. */
    if (on_exit)
        on_exit(note_exit_status, NULL);
    EACH_MODULE (module)
        if (module->main_begins)
            module->main_begins(call);
    return JUMP_TO_TARGET;
}

/* Where __libc_start_main will look for main. */
static uintptr_t *place_of_main(Call *call)
{
    static uintptr_t table[START_TABLE_WORDS];
    if (!ARCH_MAIN_IN_TABLE)
        return &call->arguments[0];
    memcpy(table, (const void *)call->arguments[START_TABLE_ARGUMENT], sizeof table);
    call->arguments[START_TABLE_ARGUMENT] = (uintptr_t)table;
    return &table[START_TABLE_MAIN];
}

/* What lies between here and main is the program's own constructors. */
static Action on_start_main(Call *call)
{
    static const Handler main_handler = {on_main, NULL};
    Thread *thread = recorder_enter();
    if (!thread)
        return JUMP_TO_TARGET;
    span_abandon_stale(thread, call);
    Library *program = library_containing(call->return_address);
    program = program ? program : library_by_id(1);
    uintptr_t *main = place_of_main(call);
    Hook *hook = hook_new(&main_handler, *main, program);
    if (hook) {
        *main = hook_address(hook);
        constructors_open_span(thread, program, call->stack_pointer);
    }
    recorder_leave(thread);
    return JUMP_TO_TARGET;
}

static Action on_exit_call(Call *call)
{
    ending_exit(call, (int)(call->arguments[0] & UINT8_MAX));
    return JUMP_TO_TARGET;
}

const Handler *lifetime_handler(EntryKind kind)
{
    static const Handler start = {on_start_main, NULL}, exit = {on_exit_call, NULL};
    starts_through_libc |= kind == KIND_START_MAIN;
    return kind == KIND_START_MAIN ? &start : &exit;
}

void lifetime_unloading(Library *library)
{
    Thread *thread = recorder_enter();
    if (!thread) {
        /* A Library that outlives its memory would have the shim read what is no longer there. */
        recorder_stop("a library was unloaded by a thread that the shim could not follow");
        return;
    }
    load_end(library);
    recorder_leave(thread);
}

static Action on_last_destructor(Call *call)
{
    Library *library = call->hook->owner;
    if (library->flags & LIBRARY_PROGRAM)
        ending_exit(call, exit_status);
    else
        lifetime_unloading(library);
    return JUMP_TO_TARGET;
}

void lifetime_watch_end(Library *library)
{
    static const Handler handler = {on_last_destructor, NULL};
    uintptr_t base = library->image.base, offset = image_value(&library->image, DT_FINI);
    Hook *hook = library->load->steerable
                     ? hook_new(&handler, offset ? base + offset : (uintptr_t)hook_nothing, library)
                     : NULL;
    if (hook)
        private_replace(library->map, &library->load->fini, DT_FINI, hook_address(hook) - base);
    else if (!(library->flags & LIBRARY_AT_START))
        load_end(library); /* its end would go unseen, so stop looking at it now */
}
