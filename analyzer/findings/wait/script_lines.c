#include "findings/wait/script_lines.h"

#include "base/keyed.h"
#include "base/text.h"
#include "findings/baselines.h"
#include "model/wait/lines.h"

enum {
    MOST_FINDINGS = 6, /* by each grouping */
    FEW_RUNS = 3,
    MODULES_NAMED = 3
};

/* The moments of one line, or of several that are blamed together. */
typedef struct {
    Claim claim;
    LineUse use;
    const ScriptLine *first;
    bool has_several_lines;
    int64_t inferred_ns;
} Lines;

/* What a line's group is called; NULL to leave it out. */
typedef const char *Grouping(Arena *scratch, const ScriptLine *line);

static bool runs_modules(const ScriptLine *line)
{
    return text_equal(line->calls, "module") || text_equal(line->calls, "ml");
}

static bool is_start_up_file(const ScriptLine *line)
{
    const char *file = script_line_outermost(line)->file;
    return *text_basename(file) == '.' || text_starts_with(file, "/etc/");
}

static const char *by_line(Arena *scratch, const ScriptLine *line)
{
    return runs_modules(line) ? arena_printf(scratch, "modules %s", line->file)
                              : script_line_text(scratch, line, true);
}

static const char *by_sourced_file(Arena *scratch, const ScriptLine *line)
{
    (void)scratch;
    return line->from || is_start_up_file(line) ? line->file : NULL;
}

/* A launcher is judged by a threshold of its own. */
static bool is_scripts(const Wait *wait, const Moment *moment)
{
    if (!moment->line || (moment->program && moment->program->kind == KIND_LAUNCHER))
        return false;
    return wait->tree->subject->kind == KIND_SHELL ||
           (moment->program && moment->relation == PHASE_WRAPPER);
}

static void say_modules(Review *review, Finding *finding)
{
    Arena *arena = review->arena;
    const char *loaded = process_variable(review->wait->subject, "LOADEDMODULES");
    Strings names = {0};
    char *rest = loaded ? arena_strdup(review->scratch, loaded) : NULL;
    for (const char *name; (name = strsep(&rest, ":"));)
        if (*name)
            *ARRAY_PUSH(review->scratch, &names) = name;
    if (names.count > MODULES_NAMED)
        finding_say(arena, &finding->evidence,
                    "The program then had %s modules loaded, the last of them %s.",
                    text_count(arena, (int64_t)names.count), names.items[names.count - 1]);
    else if (names.count)
        finding_say(arena, &finding->evidence, "The program then had %s loaded.",
                    text_join(arena, &names, ", "));
}

static void say_use(Review *review, Finding *finding, const Lines *lines, const char *place)
{
    Arena *arena = review->arena;
    const LineProgram *program = line_use_main_program(&lines->use);
    const ScriptLine *line = lines->first;
    finding_say(arena, &finding->evidence, "%s took %s.", place,
                text_duration(arena, finding->cost_ns));
    if (program && program->runs > 1)
        finding_say(arena, &finding->evidence, "It waited %s for %s runs of %s.",
                    text_duration(arena, program->ns), text_count(arena, program->runs),
                    program->first->name);
    else if (program)
        finding_say(arena, &finding->evidence, "It ran %s, for %s.", program->first->name,
                    text_duration(arena, program->ns));
    if (lines->use.shell_ns > lines->use.ns - lines->use.ns / 20)
        finding_say(arena, &finding->evidence, "That was the shell's own work.");
    else if (lines->use.shell_ns > lines->use.ns / 4)
        finding_say(arena, &finding->evidence, "The shell and its subshells took %s.",
                    text_duration(arena, lines->use.shell_ns));
    if (line->from)
        finding_say(arena, &finding->evidence, "That file was sourced %s%s%sat %s.",
                    line->from->calls ? "by " : "", line->from->calls ? line->from->calls : "",
                    line->from->calls ? " " : "", script_line_text(arena, line->from, false));
    if (runs_modules(line))
        say_modules(review, finding);
}

/* Many runs of a utility are slow because they are many, and not for what it does. */
static bool is_churn(const LineProgram *program)
{
    return program->runs > FEW_RUNS && program->first->kind == KIND_UTILITY &&
           !text_equal(program->first->name, "sleep");
}

/* The table of known causes has the advice on particular programs and files. */
static const char *advice_on(const Lines *lines)
{
    const LineProgram *program = line_use_main_program(&lines->use);
    if (!program)
        return "Work it out once before the job, and keep the result in a file that the job "
               "sources.";
    if (is_churn(program))
        return "Each $(...) and each part of a pipeline starts a process. Give one run all the "
               "work, "
               "use the shell's own expansions, or keep the result in a file that the job sources.";
    return NULL;
}

static void add(Review *review, Lines *lines)
{
    Arena *arena = review->arena;
    /* Samples place the shell's own time, whereas a child's is measured. */
    lines->claim.estimated = lines->inferred_ns > lines->claim.ns / 4;
    Finding *finding = lines->claim.ns >= LEAST_PROGRAM_NS
                           ? review_add(review, FINDING_SLOW_WRAPPER, NULL, &lines->claim)
                           : NULL;
    if (!finding)
        return;
    const ScriptLine *line = lines->first;
    const LineProgram *program = line_use_main_program(&lines->use);
    const Node *subject = review->wait->tree->subject;
    const char *name = text_basename(line->file);
    const char *place = lines->has_several_lines ? name : script_line_text(arena, line, false);
    const char *what = runs_modules(line)              ? "module commands"
                       : lines->has_several_lines      ? NULL
                       : line->calls                   ? line->calls
                       : program && !is_churn(program) ? program->first->name
                                                       : NULL;
    finding->summary = what ? arena_printf(arena, "%s (%s)", what, place) : place;
    if (lines->claim.end_ns <= subject->start_ns)
        finding->summary =
            arena_printf(arena, "%s, before %s started", finding->summary, subject->name);
    finding->owner =
        (Owner){OWNER_PROGRAM, program && !is_churn(program) ? program->first->name : name, NULL};
    if (!finding->where)
        finding->where = script_line_text(arena, line, true);
    say_use(review, finding, lines,
            lines->has_several_lines
                ? arena_printf(arena, "%s %s",
                               runs_modules(line) ? "The module commands in" : "The file",
                               line->file)
                : arena_printf(arena, "Line %lld of %s", (long long)line->number, line->file));
    finding->advice = advice_on(lines);
    finding->longest = program ? program->longest : finding->longest;
    finding->actor = text_starts_with(line->file, "/etc/") ? ACTOR_SITE : ACTOR_USER;
}

static int by_time(const void *left, const void *right)
{
    const Lines *a = left, *b = right;
    return a->claim.ns != b->claim.ns ? ORDER(b->claim.ns, a->claim.ns)
                                      : ORDER(a->claim.end_ns, b->claim.end_ns);
}

static void review_by(Review *review, Grouping *grouping)
{
    Arena *scratch = review->scratch;
    ARRAY(Lines) groups = {0};
    Map places = {0};
    ARRAY_EACH (moment, &review->wait->moments) {
        const char *key = is_scripts(review->wait, moment) ? grouping(scratch, moment->line) : NULL;
        Lines *lines = key ? KEYED_ITEM(scratch, &groups, scratch, &places, key) : NULL;
        int64_t ns = lines ? claim_moment(review, &lines->claim, moment) : 0;
        if (!ns)
            continue;
        int64_t shell_ns = lines->use.shell_ns;
        line_use_add(scratch, &lines->use, moment, ns);
        bool is_sampled = lines->use.shell_ns > shell_ns && !moment->node->forked && !moment->span;
        lines->inferred_ns += moment->inferred || is_sampled ? ns : 0;
        lines->first = lines->first ? lines->first : moment->line;
        lines->has_several_lines |= !script_line_equal(lines->first, moment->line);
    }
    ARRAY_SORT(&groups, by_time);
    for (size_t i = 0; i < groups.count && i < MOST_FINDINGS; i++)
        add(review, &groups.items[i]);
}

void script_lines_review(Review *review)
{
    review_by(review, by_line);
    review_by(review, by_sourced_file);
}
