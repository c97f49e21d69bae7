#include "model/wait/lines.h"

#include "base/text.h"

enum {
    MAIN_PROGRAM_PARTS = 5 /* a program needs a fifth of its line's time to stand for the line */
};

/* While it waits, bash's own line is that of the end of the loop or block around the command. */
static const SampledStack *place_of_last_fork(const Moment *moment)
{
    const Trace *trace = moment->process->trace;
    for (size_t i = moment->span->index + 1; i--;)
        if (span_is(trace->spans.items[i], ROLE_SPAWN))
            return trace->spans.items[i]->place;
    return NULL;
}

static const ScriptLine *own_line(Arena *arena, Sampled *sampled, const Moment *moment)
{
    if (moment->node->kind != KIND_SHELL)
        return NULL;
    if (moment->process && (span_is(moment->span, ROLE_SPAWN) || span_is(moment->span, ROLE_WAIT)))
        return script_line_of(arena, place_of_last_fork(moment));
    if (moment->observation)
        return script_line_of(arena, moment->observation->stack);
    Arena scratch = {0};
    Observations seen = sampled_first_thread(&scratch, sampled, moment->node, moment->start_ns,
                                             moment->end_ns, false);
    const ScriptLine *line =
        seen.count ? script_line_of(arena, seen.items[seen.count / 2].stack) : NULL;
    arena_free(&scratch);
    return line;
}

/* Many programs are scripts, such as R and pyenv's python. Their lines are not the user's. */
static bool is_installed(const ScriptLine *line)
{
    const char *file = script_line_outermost(line)->file;
    return strstr(file, "/bin/") || strstr(file, "/libexec/") || strstr(file, "/shims/");
}

static const ScriptLine *line_of(Arena *arena, const ProcessTree *tree, Sampled *sampled,
                                 const Moment *moment)
{
    const ScriptLine *line = own_line(arena, sampled, moment);
    for (const Node *node = moment->node; moment->program && node && node != tree->subject &&
                                          !node->is_peer && (!line || is_installed(line));
         node = tree_above(node)) {
        const ScriptLine *start = node->before ? node->before->exec_line : node->fork_line;
        line = start ? start : line;
    }
    return line;
}

void lines_assign(Arena *arena, const ProcessTree *tree, Sampled *sampled, Moments *moments)
{
    ARRAY_EACH (moment, moments)
        moment->line = line_of(arena, tree, sampled, moment);
}

/* Boyer and Moore's vote: only the line that is left ahead can have a majority. */
const ScriptLine *lines_majority(const Moments *moments, int64_t start_ns, int64_t end_ns)
{
    Moments within = moments_between(moments, start_ns, end_ns);
    const ScriptLine *leader = NULL;
    int64_t lead_ns = 0, ns = 0;
    ARRAY_EACH (moment, &within) {
        Moment part = moment_cut(moment, start_ns, end_ns);
        lead_ns += script_line_equal(moment->line, leader) ? moment_ns(&part) : -moment_ns(&part);
        leader = lead_ns < 0 ? moment->line : leader;
        lead_ns = llabs(lead_ns);
    }
    ARRAY_EACH (moment, &within) {
        Moment part = moment_cut(moment, start_ns, end_ns);
        ns += script_line_equal(moment->line, leader) ? moment_ns(&part) : 0;
    }
    return ns > (end_ns - start_ns) / 2 ? leader : NULL;
}

/* A script that the line started is a program like any other, if its own lines are not known. */
static bool is_shells_own(const Moment *moment)
{
    const Node *node = moment->program;
    return !node ||
           (node->kind == KIND_SHELL &&
            (node->forked || !script_line_equal(moment->line, node->before ? node->before->exec_line
                                                                           : node->fork_line)));
}

void line_use_add(Arena *arena, LineUse *use, const Moment *moment, int64_t ns)
{
    use->ns += ns;
    if (is_shells_own(moment)) {
        use->shell_ns += ns;
        return;
    }
    LineProgram *program = NULL;
    ARRAY_EACH (each, &use->programs)
        program = text_equal(each->first->name, moment->program->name) ? each : program;
    if (!program)
        *(program = ARRAY_PUSH(arena, &use->programs)) =
            (LineProgram){.first = moment->program, .longest = moment};
    program->longest = moment_ns(moment) > moment_ns(program->longest) ? moment : program->longest;
    program->ns += ns;
    program->runs += program->last != moment->program;
    program->last = moment->program;
}

const LineProgram *line_use_main_program(const LineUse *use)
{
    const LineProgram *most = NULL;
    ARRAY_EACH (program, &use->programs)
        most = program->ns > (most ? most->ns : use->ns / MAIN_PROGRAM_PARTS) ? program : most;
    return most;
}
