#include "model/tree/damage.h"

#include <sys/wait.h>
#include <time.h>

#include "base/text.h"
#include "model/tree/running.h"

/* A program that exits by a raw system call has no exit mark either, but its file then reaches to
 * within this much of its end. */
#define LEAST_LOST_NS (50 * MILLISECOND)
/* A rank on another host may take this long from its exit to its launcher's last record. */
#define SLOWEST_EXIT_NS (10 * SECOND)

static int64_t lost_ns(const Node *node)
{
    return node->end_ns - node->shift_ns - node->process->trace->last_ns;
}

/* A process that is killed writes no exit mark, but one that exits does. */
static bool stops_early(const Node *node)
{
    const Process *process = node->process;
    return process->trace->mode != MODE_LAUNCHER && !process->complete && node->end_seen &&
           known(node->wait_status) && WIFEXITED((int)node->wait_status) &&
           !process_fact(process, "bypasses_libc") && lost_ns(node) >= LEAST_LOST_NS;
}

/* A launcher that is killed takes its program with it. So if the program exited, the launcher's
 * file must end with the outcome. Otherwise the file was cut between two records. */
static bool lacks_outcome(const Node *node)
{
    const Process *process = node->process;
    if (!process->launcher || process->launcher->outcome || process->launcher->damage ||
        !known(process->trace->exit_ns))
        return false;
    int64_t exit_ns = node->real_time_ns + (node->end_ns - node->start_ns);
    return !known(running_now_ns(node->host, node->pid, node->start_ns - node->shift_ns)) &&
           (!known(node->rank) || time(NULL) * SECOND - exit_ns > SLOWEST_EXIT_NS);
}

bool damage_hides_end(const Node *node)
{
    return node->process->trace->damage || stops_early(node);
}

/* A problem begins with its file's name or path, and the name with "HOST.PID.". */
static bool is_of_earlier_run(Arena *scratch, const ProcessTree *tree, const char *problem)
{
    ARRAY_EACH (node, &tree->nodes)
        if ((*node)->earlier && (*node)->file &&
            strstr(problem,
                   arena_printf(scratch, "%s.%lld.", (*node)->host, (long long)(*node)->pid)))
            return true;
    return false;
}

/* A file that is still being written may end anywhere. */
static bool is_unfinished(const ProcessTree *tree, const char *problem)
{
    return tree->subject && tree->subject->running &&
           (strstr(problem, " is cut short at ") || strstr(problem, " is empty"));
}

void damage_find(Arena *arena, ProcessTree *tree, const Strings *problems)
{
    if (tree->source && tree->source->damage)
        *ARRAY_PUSH(arena, &tree->damage) = tree->source->damage;
    ARRAY_EACH (problem, problems) {
        Arena scratch = {0};
        if (!is_unfinished(tree, *problem) && !is_of_earlier_run(&scratch, tree, *problem))
            *ARRAY_PUSH(arena, &tree->damage) = *problem;
        arena_free(&scratch);
    }
    ARRAY_EACH (each, &tree->nodes) {
        const Node *node = *each;
        if (!node->process || node->earlier)
            continue;
        if (lacks_outcome(node))
            *ARRAY_PUSH(arena, &tree->damage) =
                arena_printf(arena, "%s, the launcher's file, is cut short",
                             text_basename(node->process->launcher->file));
        if (!node->process->trace->damage && stops_early(node))
            *ARRAY_PUSH(arena, &tree->damage) = arena_printf(
                arena, "%s, the file of %s, is cut short %s before that exited",
                text_basename(node->file), node->name, text_duration(arena, lost_ns(node)));
    }
}
