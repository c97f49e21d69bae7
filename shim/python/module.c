/* Notices CPython's start. When its import system is ready, and before it imports `site`, CPython
 * sets SIGPIPE to be ignored. It holds the GIL there, and has run none of the program's code. */
#include "record/module.h"

#include <signal.h>

#include "base/process.h"
#include "base/text.h"
#include "python/by_path.h"
#include "python/facts.h"
#include "python/functions.h"
#include "python/inlining.h"
#include "python/steps.h"
#include "record/context.h"
#include "record/recorder.h"

enum {
    OLDEST_MINOR = 8,
    VERSION_BYTES = 24
};

static const Entry entries[] = {{"sigaction", 0, 0}};
static Library *interpreter;
static bool switched_off;

static bool is_wanted_interpreter(const Library *library)
{
    if (!image_function(&library->image, "Py_GetVersion"))
        return false;
    return !interpreter || interpreter == library;
}

static void library_ready(Thread *thread, Library *library)
{
    (void)thread;
    if (interpreter || !is_wanted_interpreter(library))
        return;
    interpreter = library;
    const char *choice = process_variable("FIRSTCALL_PYTHON");
    switched_off = choice && (text_equal(choice, "0") || text_equal(choice, "off") ||
                              text_equal(choice, "no") || text_equal(choice, "false"));
    context_fact("python_library", library->path);
}

/* Returns why imports cannot be timed, or NULL. */
static const char *hook_imports(void)
{
    py.none = py.Py_BuildValue("");
    py.function_type = api_type(api_global(api_module("_frozen_importlib"), "_gcd_import"));
    py.builtin_type = api_type(api_global(api_module("builtins"), "len"));
    py.method_type = api_type(api_attribute(api_global(api_module("builtins"), "str"), "join"));
    if (py.function_type && py.minor == PYTHON_THAT_INLINES)
        inlining_start();
    if (!py.function_type || !functions_hook("_frozen_importlib", NULL, &steps_handler))
        return "Imports were not timed: this build of Python is laid out in an unknown way.";
    functions_hook("_frozen_importlib_external", NULL, &steps_handler);
    by_path_hook();
    facts_note_prefix();
    facts_note_options();
    return NULL;
}

static void note_start(const char *version, const char *refusal)
{
    Thread *thread = recorder_enter();
    if (!thread)
        return;
    char number[VERSION_BYTES];
    Text text = TEXT_OVER(number);
    const char *space = text_find(version, " ");
    text_add_bytes(&text, version, space ? (size_t)(space - version) : text_length(version));
    context_fact("python", number);
    context_number("python_timed", !refusal);
    if (refusal)
        context_warn(refusal);
    recorder_leave(thread);
}

static const char *refusal_for(const char *version)
{
    const char *rest = text_after(version, "3.");
    uint64_t minor = rest ? text_number(rest) : 0;
    if (switched_off)
        return "Imports were not timed, since FIRSTCALL_PYTHON turns that off.";
    if (minor < OLDEST_MINOR)
        return "Imports were not timed: firstcall knows Python 3.8 and later.";
    if (!api_resolve(interpreter, (unsigned)minor))
        return "Imports were not timed: this build of Python hides functions that it takes.";
    return NULL;
}

/* A child of `subprocess` comes here too, to restore the default before its exec. */
static Action on_sigaction(Call *call)
{
    static bool refused;
    const struct sigaction *action = (const struct sigaction *)call->arguments[1];
    if (recorder.stopped || refused || !interpreter || (int)call->arguments[0] != SIGPIPE ||
        !action || action->sa_handler != SIG_IGN ||
        !image_contains(&interpreter->image, call->return_address))
        return JUMP_TO_TARGET;
    int (*is_initialized)(void) =
        (int (*)(void))image_function(&interpreter->image, "Py_IsInitialized");
    if (!is_initialized || is_initialized())
        return JUMP_TO_TARGET;
    const char *version =
        ((const char *(*)(void))image_function(&interpreter->image, "Py_GetVersion"))();
    const char *refusal = refusal_for(version);
    /* A program that embeds Python may ignore SIGPIPE before it starts it. */
    if (!refusal && !py.PyGILState_GetThisThreadState())
        return JUMP_TO_TARGET;
    refusal = refusal ? refusal : hook_imports();
    refused = refusal != NULL;
    note_start(version, refusal);
    return JUMP_TO_TARGET;
}

static const Handler *handler_for(const Entry *entry)
{
    static const Handler handler = {on_sigaction, NULL};
    (void)entry;
    return &handler;
}

const Module python_module = {.entries = entries,
                              .entry_count = COUNT_OF(entries),
                              .handler = handler_for,
                              .hooks_in = is_wanted_interpreter,
                              .library_ready = library_ready};
