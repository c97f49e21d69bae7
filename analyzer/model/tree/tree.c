/* Makes nodes of processes, and finds them again. link.c joins them. */
#include "model/tree/tree.h"

#include <sys/wait.h>

#include <handover.h> /* the shim's */

#include "base/text.h"

enum {
    COMMAND_BYTES = 240
};

static Progress progress_of(const Process *process)
{
    if (process->ending == ENDS_WITH_WORK)
        return PROGRESS_GPU_WORK;
    ARRAY_EACH (span, &process->trace->spans)
        if (span_is(*span, ROLE_MPI))
            return PROGRESS_CALL;
    return process->first_call.span ? PROGRESS_CALL : PROGRESS_NONE;
}

static int64_t cpu_of(const Process *process)
{
    int64_t cpu_ns = UNKNOWN;
    ARRAY_EACH (piece, &process->timeline)
        figure_add(&cpu_ns, piece->cpu_ns);
    return cpu_ns;
}

static void keep_events(Arena *arena, const Trace *trace, Node *node)
{
    ARRAY_EACH (each, &trace->spans) {
        const Span *span = *each;
        bool is_spawn = span_is(span, ROLE_SPAWN);
        if ((is_spawn || span_is(span, ROLE_WAIT)) && span->result > 0 && !span->open)
            *ARRAY_PUSH(arena, &node->events) =
                (ChildEvent){is_spawn,
                             span->result,
                             span->start_ns,
                             span->end_ns,
                             span->status,
                             *span->text ? arena_strdup(arena, span->text) : NULL,
                             script_line_of(arena, span->place)};
    }
}

/* Copies the text, unless the previous node has the same one, as most do. */
static const char *keep_text(Arena *arena, const char *text, const char *previous)
{
    if (text_equal(text, previous))
        return previous;
    return text ? arena_strdup(arena, text) : NULL;
}

static const char *command_of(Arena *arena, const Process *process)
{
    Arena scratch = {0};
    const char *line = text_shell_line(&scratch, &process->trace->arguments);
    size_t bytes = text_bytes_within(line, COMMAND_BYTES);
    line = arena_printf(arena, "%.*s%s", (int)bytes, line, line[bytes] ? "..." : "");
    arena_free(&scratch);
    return line;
}

static void keep_ending(Arena *arena, const Process *process, Node *node)
{
    const Trace *trace = process->trace;
    const Outcome *outcome = process->outcome;
    int64_t exit_status = pairs_number(&trace->facts, "exit_status");
    node->end_ns = larger(trace->last_ns, outcome ? outcome->end_ns : 0);
    node->end_seen = process->complete || outcome;
    node->wait_status = outcome              ? outcome->wait_status
                        : known(exit_status) ? W_EXITCODE((int)(exit_status & 0xff), 0)
                                             : UNKNOWN;
    if (known(trace->exec_ns)) {
        const char *path = process_fact(process, "exec_path");
        node->exec_path = arena_strdup(arena, path ? path : "");
        node->exec_line = script_line_of(arena, trace->exec_place);
    }
}

void tree_add(Arena *arena, ProcessTree *tree, const Processes *processes, size_t first_file,
              bool keep)
{
    static const Node none = {0};
    for (size_t i = 0; i < processes->count; i++) {
        Process *process = processes->items[i];
        const Trace *trace = process->trace;
        Node *previous = tree->nodes.count ? tree->nodes.items[tree->nodes.count - 1] : NULL;
        const Node *like = previous ? previous : &none;
        Node *node = *ARRAY_PUSH(arena, &tree->nodes) = ARENA_NEW(arena, Node);
        *node = (Node){
            .name = keep_text(arena, program_name(process), like->name),
            .exe = keep_text(arena, process->exe, like->exe),
            .host = keep_text(arena, process->host, like->host),
            .command = command_of(arena, process),
            .pid = trace->pid,
            .parent_pid = trace->parent_pid,
            .rank = process->rank,
            .start_ns = process->origin_ns,
            .seen_ns = trace->start_ns,
            .cpu_ns = cpu_of(process),
            .startup_ns = process->startup_end_ns - process->origin_ns,
            .forked = trace->forked,
            .complete = process->complete,
            .called_main = known(trace->main_ns),
            .launched =
                process->launcher && !pairs_get(&process->launcher->facts, HANDOVER_JOINED_FACT),
            .is_interpreter = program_is_interpreter(process),
            .is_one_liner = program_is_one_liner(process),

            .kind = program_kind(process),
            .progress = progress_of(process),
            .session = pairs_number(&trace->facts, "session"),
            .real_time_ns = trace->real_time_ns - (trace->start_ns - process->origin_ns),
            .stopped = keep_text(arena, process->stopped, like->stopped),
            .file = trace->file,
            .first_file = first_file,
            .process = keep ? process : NULL,
        };
        node->purpose = purpose_of(process, node->kind);
        keep_ending(arena, process, node);
        keep_events(arena, trace, node);
        if (previous && i && lineage_follows(processes->items[i - 1], process)) {
            node->before = previous;
            previous->after = node;
            previous->end_ns = larger(previous->start_ns, node->start_ns);
        } else if (process->launcher) {
            node->real_time_ns -= node->start_ns - smaller(node->start_ns, process->launched_ns);
            node->start_ns = smaller(node->start_ns, process->launched_ns);
        }
    }
}

void tree_set_subject(ProcessTree *tree, Node *subject)
{
    int64_t shift_ns = subject->shift_ns;
    tree->subject = subject;
    ARRAY_EACH (node, &tree->nodes) {
        (*node)->shift_ns -= shift_ns;
        (*node)->start_ns -= shift_ns;
        (*node)->seen_ns -= shift_ns;
        (*node)->end_ns -= shift_ns;
    }
}

Process *tree_open(Arena *arena, const ProcessTree *tree, const Node *node)
{
    if (node->process || !node->file)
        return node->process;
    return lineage_read_one(arena, tree->source, node->first_file, node->file);
}

const Node *tree_find(const ProcessTree *tree, const char *host, int64_t pid, int64_t at_ns)
{
    size_t low = 0, high = tree->by_pid.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const Node *node = tree->by_pid.items[middle];
        int order = node->pid != pid ? ORDER(node->pid, pid) : strcmp(node->host, host);
        if (order < 0 || (!order && node->start_ns <= at_ns))
            low = middle + 1;
        else
            high = middle;
    }
    const Node *found = low ? tree->by_pid.items[low - 1] : NULL;
    return found && found->pid == pid && text_equal(found->host, host) ? found : NULL;
}

const Node *tree_root(const Node *node)
{
    while (tree_above(node))
        node = tree_above(node);
    return node;
}

const Node *tree_last(const Node *node)
{
    while (node->after)
        node = node->after;
    return node;
}

bool tree_descends(const Node *node, const Node *ancestor)
{
    while (node && node != ancestor)
        node = tree_above(node);
    return node != NULL;
}

bool tree_is_below_rank(const ProcessTree *tree, const Node *node)
{
    while (node && node != tree->subject && !node->is_peer)
        node = tree_above(node);
    return node != NULL;
}

int64_t tree_launcher_time(const Node *node, const char *fact)
{
    for (; node; node = tree_above(node)) {
        const Trace *launcher = node->process ? node->process->launcher : NULL;
        int64_t ns = launcher ? pairs_number(&launcher->facts, fact) : UNKNOWN;
        if (known(ns))
            return ns + node->shift_ns;
    }
    return UNKNOWN;
}
