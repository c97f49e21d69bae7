#include "process/exec.h"

#include "base/process.h"
#include "base/text.h"
#include "process/calls.h"
#include "process/children.h"
#include "process/reach.h"
#include "process/shell.h"
#include "record/allowed.h"
#include "record/brief.h"
#include "record/context.h"
#include "record/ending.h"
#include "record/filters.h"
#include "record/library.h"
#include "record/recorder.h"

enum {
    SMALLEST_PAGE = 4096,
    KNOWN_PAGES = 16,
    EXEC_PATH_BYTES = 256,
    LOADS_SHIM = 1,
    NAMES_DIRECTORY = 2
};

static char *const *const *environ_address;
static unsigned first_settings;

/* A bad pointer must give the program EFAULT, not a crash. */
static bool is_readable(const void *address, uintptr_t known_pages[KNOWN_PAGES])
{
    uintptr_t page = (uintptr_t)address / SMALLEST_PAGE + 1,
              *known_page = &known_pages[page % KNOWN_PAGES];
    if (page != *known_page && !system_readable((uintptr_t)address))
        return false;
    *known_page = page;
    return true;
}

static bool names_directory(const char *setting)
{
    return text_after(setting, "FIRSTCALL_OUT=") || text_after(setting, "FIRSTCALL_TREE=");
}

static bool loads_shim(const char *setting)
{
    return (text_after(setting, "LD_PRELOAD=") || text_after(setting, "LD_AUDIT=")) &&
           text_find(setting, "libfirstcall");
}

/* What the environment asks of the shim, once one that is out of reach has been taken out. */
static unsigned settings_in(char *const *environment)
{
    uintptr_t pages[KNOWN_PAGES] = {0};
    unsigned settings = 0;
    for (; is_readable(environment, pages) && is_readable(*environment, pages); environment++) {
        const char *setting = *environment;
        if (confinement_seen && loads_shim(setting))
            reach_check_setting(*environment);
        if (loads_shim(setting))
            settings |= LOADS_SHIM;
        if (names_directory(setting))
            settings |= NAMES_DIRECTORY;
    }
    return settings;
}

/* A program that refers to it holds the copy that everything uses. */
void exec_find_environment(Thread *thread, Library *library)
{
    (void)thread;
    bool is_program = library->flags & LIBRARY_PROGRAM;
    if (is_program)
        first_settings = settings_in(process.environment);
    else if (environ_address || !text_equal(image_soname(&library->image), "libc.so.6"))
        return;
    const Elf64_Sym *symbol = image_symbol(&library->image, "__environ");
    if (symbol)
        environ_address = (char *const *const *)(library->image.base + symbol->st_value);
}

char *const *exec_environment(void)
{
    return environ_address ? *environ_address : process.environment;
}

static bool is_named(const Call *call, const char *name)
{
    return text_equal(call->hook->entry->name, name);
}

/* The file as it was named, or as /proc names its descriptor. */
static const char *exec_path(const Call *call, char room[EXEC_PATH_BYTES])
{
    uintptr_t path = is_named(call, "fexecve") ? 0 : call->arguments[is_named(call, "execveat")];
    if (path && system_readable(path) && *(const char *)path)
        return (const char *)path;
    char link[sizeof "/proc/self/fd/4294967295"];
    Text text = TEXT_OVER(link);
    text_add(&text, "/proc/self/fd/");
    text_add_number(&text, (unsigned)call->arguments[0]);
    long length = SYSTEM_CALL(SYS_readlinkat, AT_FDCWD, link, room, EXEC_PATH_BYTES - 1);
    room[length > 0 ? length : 0] = '\0';
    return room;
}

static const char *search_path(void)
{
    for (char *const *setting = exec_environment(); setting && *setting; setting++)
        if (text_after(*setting, "PATH="))
            return text_after(*setting, "PATH=");
    return "/bin:/usr/bin";
}

/* An exec that fails may have been given anything, such as a whole command line with a token. */
static bool names_a_program(const Call *call, const char *path)
{
    bool searches =
        is_named(call, "execvp") || is_named(call, "execvpe") || is_named(call, "execlp");
    if (!searches || text_basename(path) != path)
        return system_access(path, F_OK);
    for (const char *rest = search_path();; rest++) {
        char bytes[EXEC_PATH_BYTES];
        Text candidate = TEXT_OVER(bytes);
        size_t length = allowed_span(rest, ":");
        text_add_bytes(&candidate, rest, length);
        text_add(&candidate, length ? "/" : "");
        text_add(&candidate, path);
        if (candidate.length + 1 < sizeof bytes && system_access(bytes, F_OK))
            return true;
        if (!*(rest += length))
            return false;
    }
}

bool exec_environment_drops_shim(char *const *environment)
{
    return first_settings & ~settings_in(environment);
}

void exec_prepare_environment(char *const *environment)
{
    if (system_calls_forbidden)
        filters_switch_off(environment);
    else if (confinement_seen)
        settings_in(environment);
}

static char *const *next_environment(const Call *call)
{
    if (is_named(call, "execveat"))
        return (char *const *)call->arguments[3];
    bool passes_own =
        is_named(call, "execve") || is_named(call, "execvpe") || is_named(call, "fexecve");
    return passes_own ? (char *const *)call->arguments[2] : exec_environment();
}

static bool exec_drops_shim(const Call *call)
{
    /* The environment of execle follows a list of any length. */
    return !is_named(call, "execle") && exec_environment_drops_shim(next_environment(call));
}

/* A child that forked only to exec needs no file: the new program writes its own. */
static Action enter_exec(Call *call)
{
    exec_prepare_environment(next_environment(call));
    if (!system_calls_forbidden && harmless_filter_seen)
        filters_vouch(next_environment(call));
    if (recorder.stopped)
        return JUMP_TO_TARGET;
    char room[EXEC_PATH_BYTES];
    const char *path = exec_path(call, room);
    path = names_a_program(call, path) ? path : "";
    bool drops_shim = exec_drops_shim(call);
    if (children_tell_parent(path, drops_shim) && !drops_shim && is_named(call, "execve") &&
        call->arguments[2])
        call->arguments[2] = (uintptr_t)brief_mark(next_environment(call), path);
    Thread *thread = recorder.fork_pending ? NULL : ending_begin(call);
    if (thread) {
        context_own_fact("exec_path", path);
        if (drops_shim)
            context_own_fact("exec_drops_shim", path);
        shell_write_place(0);
        recorder_mark(thread, MARK_EXEC);
        recorder_leave(thread);
    }
    return JUMP_TO_TARGET;
}

const Handler exec_handler = {enter_exec, NULL};
