#include "findings/command.h"

#include <ctype.h>

#include "base/text.h"
#include "recording/arguments.h"

enum {
    LONGEST_COMMAND = 240, /* characters that are worth repeating in a report */
    INTERPRETER_WORDS = 2  /* the most that a #! line puts before the script */
};

static Strings slice(const Strings *words, size_t first, size_t end)
{
    return (Strings){words->items + first, end - first, 0};
}

/* `after_launcher` says that the words may be run on other hosts than the shell that reads them. */
static const char *settings_words(Arena *arena, const Remedy *remedy, bool after_launcher)
{
    Strings words = {0};
    ARRAY_EACH (setting, &remedy->settings)
        if (!setting->value)
            *ARRAY_PUSH(arena, &words) = arena_printf(arena, "-u %s", setting->name);
    bool needs_env = after_launcher || words.count > 0;
    ARRAY_EACH (setting, &remedy->settings)
        if (setting->value)
            *ARRAY_PUSH(arena, &words) =
                arena_printf(arena, "%s=%s", setting->name,
                             *setting->value ? text_shell_word(arena, setting->value) : "");
    if (remedy->cache_place)
        *ARRAY_PUSH(arena, &words) =
            arena_printf(arena, "%s=%s", remedy->cache_variable, remedy->cache_place);
    const char *settings =
        arena_printf(arena, "%s%s", needs_env ? "env " : "", text_join(arena, &words, " "));
    if (!after_launcher || !remedy->cache_per_host)
        return settings;
    return arena_printf(arena, "sh -c %s -",
                        text_shell_word(arena, arena_printf(arena, "exec %s \"$@\"", settings)));
}

const char *command_with(Arena *arena, const Remedy *remedy, const Strings *words)
{
    const char *settings = settings_words(arena, remedy, !words->count);
    return words->count ? arena_printf(arena, "%s %s", settings, text_shell_line(arena, words))
                        : settings;
}

/* In bundles of version 0.1, --redact numbered the arguments. */
bool command_can_be_repeated(Arena *arena, const Strings *words)
{
    ARRAY_EACH (word, words)
        if (argument_is_hidden(*word) ||
            (text_starts_with(*word, "arg") && isdigit((unsigned char)(*word)[3])))
            return false;
    return words->count && strlen(text_shell_line(arena, words)) <= LONGEST_COMMAND;
}

/* Where the program's own words begin at the end of the typed ones, or typed.count. A launcher may
 * have completed its path, and the kernel puts an interpreter before a script. */
static size_t find_program(const CommandLine *line)
{
    const Strings *typed = &line->typed, *program = &line->program;
    for (size_t skipped = 0; skipped <= INTERPRETER_WORDS && skipped < program->count; skipped++) {
        size_t count = program->count - skipped, first = typed->count - count;
        bool same = count <= typed->count && text_equal(text_basename(typed->items[first]),
                                                        text_basename(program->items[skipped]));
        for (size_t i = 1; same && i < count; i++)
            same = argument_matches(program->items[skipped + i], typed->items[first + i]);
        if (same)
            return first;
    }
    return typed->count;
}

/* Launchers and wrappers that run any command, so `env` can go between them and the program. A
 * setting placed there reaches every host, overrides what the launcher sets, and does not affect
 * the launcher's own libraries. */
static bool takes_a_command(const char *word)
{
    static const char *const names[] = {
        "aprun",   "env",     "flux", "jsrun", "mpiexec", "mpirun",  "nice",    "numactl",
        "orterun", "prterun", "srun", "time",  "stdbuf",  "taskset", "timeout", NULL};
    return text_is_one_of(text_basename(word), names);
}

/* These start a script's ranks on their own host, so nothing can go between them and the script. */
static bool is_host_agent(const char *word)
{
    static const char *const names[] = {"torchrun", "accelerate", NULL};
    return text_is_one_of(text_basename(word), names);
}

static size_t find_agent(const Strings *typed)
{
    size_t at = 0;
    while (at < typed->count && !is_host_agent(typed->items[at]))
        at++;
    return at;
}

/* Whether a variable set before the whole command would do. It would not if a script on the way
 * sets the variable too, or if the value is right for the one program alone. */
static bool reaches_program(const Remedy *remedy, const CommandLine *line)
{
    static const char *const for_one_program[] = {"LD_LIBRARY_PATH", "LD_PRELOAD", NULL};
    Strings names = {0};
    Arena scratch = {0};
    ARRAY_EACH (setting, &remedy->settings)
        *ARRAY_PUSH(&scratch, &names) = setting->name;
    if (remedy->cache_variable)
        *ARRAY_PUSH(&scratch, &names) = remedy->cache_variable;
    bool reaches = true;
    ARRAY_EACH (name, &names)
        reaches &= !text_is_one_of(*name, for_one_program) &&
                   text_equal(pairs_get(line->before, *name), pairs_get(line->after, *name));
    arena_free(&scratch);
    return reaches;
}

/* "job.sh" for `bash job.sh`. */
static const char *script_of(const Strings *typed)
{
    bool has_script = program_kind_by_name(typed->items[0]) == KIND_SHELL && typed->count > 1 &&
                      *typed->items[1] != '-';
    return text_basename(typed->items[has_script]);
}

static bool is_in_container(const CommandLine *line)
{
    return line->after && pairs_get(line->after, "FIRSTCALL_CONTAINER");
}

/* A runtime may drop or override a variable that is set outside, so the settings go inside.
 * `first` is where the program begins among the typed words. */
static const char *line_in_container(Arena *arena, Finding *finding, const Strings *typed,
                                     size_t first)
{
    static const char *const runtimes[] = {"apptainer", "singularity", NULL};
    bool has_runtime = false, takes_any_command = false;
    for (size_t i = 0; i < first && first < typed->count; i++) {
        takes_any_command |= has_runtime && text_equal(typed->items[i], "exec");
        has_runtime |= text_is_one_of(text_basename(typed->items[i]), runtimes);
    }
    const char *settings = settings_words(arena, &finding->remedy, true);
    if (!takes_any_command || !command_can_be_repeated(arena, typed)) {
        finding_say(arena, &finding->advice,
                    "Put this just before the program's name, inside the container's command.");
        return settings;
    }
    Strings outside = slice(typed, 0, first), inside = slice(typed, first, typed->count);
    return arena_printf(arena, "%s %s %s", text_shell_line(arena, &outside), settings,
                        text_shell_line(arena, &inside));
}

static const char *line_for(Arena *arena, Finding *finding, const CommandLine *line)
{
    const Remedy *remedy = &finding->remedy;
    const Strings *typed = &line->typed, *program = &line->program;
    size_t first = find_program(line), agent = find_agent(typed);
    bool is_typed = first < typed->count, is_direct = is_typed && first == 0;
    if (is_in_container(line))
        return line_in_container(arena, finding, typed, agent < first ? agent : first);
    if (command_can_be_repeated(arena, typed) && !(is_direct && line->in_job)) {
        if (is_typed && first && takes_a_command(typed->items[0])) {
            size_t split = agent < first ? agent : first;
            Strings launcher = slice(typed, 0, split), rest = slice(typed, split, typed->count);
            /* mpirun and srun look in the working directory, and env does not. */
            bool needs_path = split == first && line->is_here && !strchr(rest.items[0], '/');
            return arena_printf(arena, "%s %s %s%s", text_shell_line(arena, &launcher),
                                settings_words(arena, remedy, true), needs_path ? "./" : "",
                                text_shell_line(arena, &rest));
        }
        bool may_span_hosts = remedy->cache_per_host && line->in_job && agent != 0;
        if (is_direct || (reaches_program(remedy, line) && !may_span_hosts))
            return command_with(arena, remedy, typed);
    }
    if (line->in_job || !command_can_be_repeated(arena, program)) {
        bool has_agent = line->after && pairs_get(line->after, "TORCHELASTIC_RUN_ID");
        const char *where = line->in_job ? " in the line that launches it"
                            : typed->count && !is_typed
                                ? arena_printf(arena, ", where %s starts it", script_of(typed))
                                : "";
        finding_say(arena, &finding->advice, "Put this just before %s%s.",
                    has_agent ? "torchrun" : "the program's name", where);
        return command_with(arena, remedy, &(Strings){0});
    }
    if (typed->count && !is_direct)
        finding_say(arena, &finding->advice,
                    "Use this line where %s starts the program: set any earlier, it could be "
                    "overridden or affect other programs.",
                    script_of(typed));
    return command_with(arena, remedy, program);
}

void command_finish(Arena *arena, Finding *finding, const CommandLine *line)
{
    if (!finding->finished && (finding->remedy.settings.count || finding->remedy.cache_place))
        finding_add_command(arena, finding, line_for(arena, finding, line));
    else if (!finding->finished && is_in_container(line) && finding->command &&
             strstr(finding->command, " /"))
        finding_say(arena, &finding->advice,
                    "These paths are the container's, so run this inside it, before the program.");
    finding->finished = true;
}

static bool lies_in_directory(const Process *process)
{
    const char *directory = process_fact(process, "directory");
    return directory && text_starts_with(process->exe, directory) &&
           process->exe + strlen(directory) + 1 == text_basename(process->exe);
}

CommandLine command_of(const Process *process, const Wait *wait)
{
    /* A rank that was handed over has a launcher to which nothing was typed. */
    const Trace *launcher =
        process->launcher && process->launcher->arguments.count ? process->launcher : NULL;
    /* Take the launcher that is the subject's nearest ancestor: the directory may also hold the
     * launchers of other runs. */
    for (const Node *node = wait ? wait->tree->subject : NULL; node && !launcher;
         node = tree_above(node))
        ARRAY_EACH (each, &wait->tree->launchers)
            if (node->launched && (*each)->pid == node->pid &&
                text_equal(pairs_get(&(*each)->facts, "host"), node->host))
                launcher = *each;
    return (CommandLine){.typed = launcher ? launcher->arguments : (Strings){0},
                         .before = launcher ? &launcher->variables : NULL,
                         .program = process->trace->arguments,
                         .after = &process->trace->variables,
                         .in_job = known(process->rank),
                         .is_here = lies_in_directory(process)};
}
