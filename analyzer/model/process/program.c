#include "model/process/program.h"

#include <ctype.h>

#include "base/text.h"
#include "recording/arguments.h"

static const InterpreterOptions *interpreter_of(const Process *process)
{
    return allowed_interpreter(text_basename(process->exe));
}

static bool is_shown(const char *word, bool is_certain)
{
    (void)is_certain;
    return *word && !argument_is_hidden(word);
}

const char *program_script(const Process *process)
{
    const Strings *words = &process->trace->arguments;
    ArgumentScan scan = allowed_begin(text_basename(process->exe), is_shown);
    for (size_t i = 1; i < words->count && (scan.interpreter || scan.wants_module); i++) {
        const char *word = words->items[i];
        bool is_whole = !word[allowed_bytes(&scan, word)] && is_shown(word, true);
        if (is_whole && (*word != '-' || scan.attached_module))
            return word + scan.attached_module;
    }
    return NULL;
}

static const char *called_by(const Process *process)
{
    const Strings *words = &process->trace->arguments;
    const char *called = words->count ? text_basename(words->items[0]) : "";
    called += *called == '-'; /* a login shell */
    return *called && !strchr(called, ' ') ? called : text_basename(process->exe);
}

/* multiprocessing gives its children their code on the command line. An option marks the workers,
 * and the others begin by importing their own module. NULL for any other one-liner. */
static const char *name_in_multiprocessing(const Process *process)
{
    ARRAY_EACH (word, &process->trace->arguments)
        if (text_equal(*word, "--multiprocessing-fork"))
            return "multiprocessing worker";
    ARRAY_EACH (import, &process->python.imports)
        if (text_starts_with(import->module, "multiprocessing"))
            return text_ends_with(import->module, ".resource_tracker") ? RESOURCE_TRACKER
                   : text_ends_with(import->module, ".forkserver") ? "multiprocessing fork server"
                                                                   : NULL;
    return NULL;
}

const char *program_name(const Process *process)
{
    static const char *const aliases[][2] = {
        {"torch.distributed.run", "torchrun"},
        {"torch.distributed.launch", "torchrun"},
        {"modulecmd.tcl", "modulecmd"},
        {"ipykernel_launcher", "Jupyter kernel"},
        {"joblib.externals.loky.backend.popen_loky_posix", "joblib worker"}};
    const char *script = program_script(process);
    if (!script) {
        const char *name = name_in_multiprocessing(process);
        return name ? name : called_by(process);
    }
    if (text_ends_with(script, "/compile_worker/__main__.py"))
        return "torch compile worker";
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (text_equal(text_basename(script), aliases[i][0]))
            return aliases[i][1];
    return *text_basename(script) ? text_basename(script) : script;
}

/* A compiler may have its target before its name and its version after: x86_64-linux-gnu-gcc-12. */
static bool is_compiler_among(const char *names, const char *name)
{
    const char *gnu = strstr(name, "-gnu-");
    name = gnu ? gnu + strlen("-gnu-") : name;
    size_t length = strcspn(name, "-.");
    return (name[length] != '-' || isdigit((unsigned char)name[length + 1])) &&
           allowed_among(names, name, length);
}

ProgramKind program_kind_by_name(const char *path)
{
    static const struct {
        ProgramKind kind;
        const char *names;
    } kinds[] = {
#define PROGRAMS(kind, names) {kind, names},
#include "model/process/programs.def"
#undef PROGRAMS
    };
    const char *name = text_basename(path);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].kind == KIND_COMPILER
                ? is_compiler_among(kinds[i].names, name)
                : allowed_among(kinds[i].names, name, strcspn(name, ". ")))
            return kinds[i].kind;
    return text_equal(name, "torch compile worker") ? KIND_COMPILER : KIND_OTHER;
}

ProgramKind program_kind(const Process *process)
{
    const char *name = program_name(process);
    /* A user's own make.py or time.sh is neither make nor time. */
    bool is_own_script = program_script(process) && strchr(name, '.');
    ProgramKind kind = is_own_script ? KIND_OTHER : program_kind_by_name(name);
    return kind ? kind : program_kind_by_name(process->exe);
}

bool program_is_worker(const char *name)
{
    return text_ends_with(name, " worker");
}

bool program_is_interpreter(const Process *process)
{
    return interpreter_of(process) || program_kind_by_name(process->exe) == KIND_SHELL;
}

bool program_is_one_liner(const Process *process)
{
    return interpreter_of(process) && !program_script(process);
}

Purpose purpose_of(const Process *process, ProgramKind kind)
{
    return kind == KIND_OTHER || process->ending == ENDS_WITH_WORK ? PURPOSE_PROGRAM
           : kind == KIND_LAUNCHER                                 ? PURPOSE_LAUNCHER
                                                                   : PURPOSE_HELPER;
}
