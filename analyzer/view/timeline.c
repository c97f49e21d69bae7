#include "view/timeline.h"

#include "base/text.h"
#include "base/values.h"
#include "elf/demangle.h"
#include "view/words.h"

enum {
    HANDY_KERNEL_NAME = 60,
    LONGEST_KERNEL_NAME = 120
};

/* Template arguments tell a kernel's instances apart, so they stay where there is room. */
const char *timeline_kernel_name(Arena *arena, const TraceKernel *kernel)
{
    if (!kernel->name)
        return "(unnamed)";
    const char *name = demangle(arena, kernel->name);
    name += text_starts_with(name, "void ") ? strlen("void ") : 0;
    if (strlen(name) > HANDY_KERNEL_NAME)
        name = demangle_briefly(arena, kernel->name);
    return strlen(name) > LONGEST_KERNEL_NAME
               ? arena_printf(arena, "%.*s...", LONGEST_KERNEL_NAME, name)
               : name;
}

static void add_mark(json_t *marks, const Process *process, const char *name, int64_t time_ns)
{
    if (!known(time_ns) || time_ns < process->origin_ns)
        return;
    json_t *mark = append_object(marks);
    set_text(mark, "name", name);
    set_figure(mark, "at_ns", time_ns - process->origin_ns);
}

static void set_marks(json_t *timeline, const Process *process)
{
    json_t *marks = set_array(timeline, "marks");
    const FirstCall *call = &process->first_call;
    add_mark(marks, process, "main",
             process->ending == ENDS_AT_MAIN ? process->startup_end_ns : process->trace->main_ns);
    add_mark(marks, process, "first CUDA call", call->span ? call->start_ns : UNKNOWN);
    add_mark(marks, process, "first GPU work",
             process->ending == ENDS_WITH_WORK ? process->startup_end_ns : UNKNOWN);
    add_mark(marks, process, "last seen", process->stopped ? process->trace->last_ns : UNKNOWN);
    add_mark(marks, process, "exit", process->trace->exit_ns);
    add_mark(marks, process, "exec", process->trace->exec_ns);
}

/* The subject's tables use the wait's tallies, so that they agree with every other format. */
static Focus focus_until(Arena *arena, const Process *process, int64_t end_ns, const Wait *wait)
{
    int64_t last_ns = larger(process->trace->last_ns, process->startup_end_ns);
    end_ns = larger(smaller(end_ns, last_ns), process->origin_ns);
    if (wait)
        return (Focus){process, end_ns, wait->tally, wait->later};
    return (Focus){process, end_ns, tally_of_process(arena, process, process->origin_ns, end_ns),
                   tally_of_process(arena, process, end_ns, last_ns)};
}

static json_t *new_timeline(Arena *arena, const Process *process, const char *label)
{
    const Trace *trace = process->trace;
    json_t *timeline = json_object();
    set_text(timeline, "label", label);
    set_text(timeline, "program", text_basename(process->exe));
    set_text(timeline, "command", words_command(arena, process));
    set_text(timeline, "host", process->host);
    set_figure(timeline, "pid", trace->pid);
    set_figure(timeline, "offset_ns", 0);
    set_figure(timeline, "startup_ns", process->startup_end_ns - process->origin_ns);
    set_figure(timeline, "end_ns",
               larger(trace->last_ns, process->startup_end_ns) - process->origin_ns);
    set_flag(timeline, "finished", process->ending < ENDS_UNFINISHED);
    set_flag(timeline, "is_whole_run", process->ending == ENDS_UNSEEN);
    json_t *threads = set_array(timeline, "threads"), *paths = set_array(timeline, "paths");
    ARRAY_EACH (id, &trace->thread_ids)
        json_array_append_new(threads, value_figure(*id));
    ARRAY_EACH (library, &process->libraries)
        json_array_append_new(paths, value_text(library->path));
    json_t *labels = set_object(timeline, "phase_labels");
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        set_text(labels, phase_words[phase].key, phase_words[phase].label);
    set_marks(timeline, process);
    return timeline;
}

/* `wait` is NULL unless the process is its subject. */
static void add_timeline(Document *document, const Process *process, int64_t end_ns,
                         const Wait *wait, const char *label)
{
    Arena scratch = {0};
    bool whole = document->whole_timelines;
    json_t *timeline = new_timeline(&scratch, process, label);
    Focus focus = focus_until(&scratch, process, end_ns, wait);
    set_figure(timeline, "focus_ns", focus.end_ns - process->origin_ns);
    size_t most_spans =
        json_array_size(document->timelines) < 2 ? TIMELINE_SPANS : TIMELINE_EXTRA_SPANS;
    timeline_set_spans(timeline, &focus, whole ? SIZE_MAX : most_spans);
    if (!whole) {
        timeline_set_tables(timeline, &focus, most_spans / 2);
        timeline_set_trees(timeline, &focus);
    }
    if (wait) {
        set_text(timeline, "program", wait->tree->subject->name);
        set_figure(timeline, "offset_ns", larger(process->origin_ns - wait->start_ns, 0));
        timeline_set_wait(timeline, wait, whole ? TIMELINE_WHOLE_MOMENTS : 2 * most_spans);
    }
    const json_t *first = json_array_get(document->timelines, 0);
    if (!wait && first)
        json_object_set(timeline, "offset_ns", json_object_get(first, "offset_ns"));
    if (wait && !whole)
        timeline_set_flame(timeline, wait);
    json_array_append_new(document->timelines, timeline);
    arena_free(&scratch);
}

void view_timeline(Document *document, const Process *process, int64_t wait_end_ns,
                   const char *label)
{
    if (document->timelines)
        add_timeline(document, process, wait_end_ns, NULL, label);
}

void view_wait_timeline(Document *document, const Run *run, const char *label)
{
    if (document->timelines)
        add_timeline(document, run->subject, run->wait->end_ns, run->wait, label);
}

/* The processes of a trace. */
typedef struct {
    const Wait *wait;
    Nodes others; /* the processes other than the subject */
    int64_t zero_ns;
} Shown;

static void stream_node(const Shown *shown, const Node *node, const TimelineSink *sink)
{
    const Wait *wait = shown->wait;
    Arena scratch = {0};
    const Process *process = tree_open(&scratch, wait->tree, node);
    if (process) {
        const char *label =
            known(node->rank) ? arena_printf(&scratch, "rank %lld", (long long)node->rank) : NULL;
        json_t *timeline = new_timeline(&scratch, process, label);
        set_text(timeline, "program", node->name);
        set_figure(timeline, "offset_ns",
                   larger(process->origin_ns + node->shift_ns - shown->zero_ns, 0));
        if (node == wait->tree->subject) {
            timeline_set_wait(timeline, wait, TIMELINE_WHOLE_MOMENTS);
            set_figure(json_object_get(timeline, "wait"), "offset_ns",
                       wait->start_ns - shown->zero_ns);
        }
        Focus focus = {process, .end_ns = process->startup_end_ns};
        timeline_stream_spans(timeline, &focus, sink);
        json_decref(timeline);
    }
    arena_free(&scratch);
}

static void stream_shown(const void *context, const TimelineSink *sink)
{
    const Shown *shown = context;
    stream_node(shown, shown->wait->tree->subject, sink);
    ARRAY_EACH (node, &shown->others)
        stream_node(shown, *node, sink);
}

static int longest_lived_first(const void *left, const void *right)
{
    const Node *a = *(Node *const *)left, *b = *(Node *const *)right;
    int order = ORDER(b->end_ns - b->start_ns, a->end_ns - a->start_ns);
    return order ? order : ORDER(a->pid, b->pid);
}

static int earliest_first(const void *left, const void *right)
{
    const Node *a = *(Node *const *)left, *b = *(Node *const *)right;
    return a->start_ns != b->start_ns ? ORDER(a->start_ns, b->start_ns) : ORDER(a->pid, b->pid);
}

static const Shown *choose_shown(Arena *arena, const Wait *wait)
{
    Shown *shown = ARENA_NEW(arena, Shown);
    *shown = (Shown){wait, .zero_ns = wait->start_ns};
    ARRAY_EACH (node, &wait->tree->nodes)
        if ((*node)->file && !(*node)->earlier && *node != wait->tree->subject)
            *ARRAY_PUSH(arena, &shown->others) = *node;
    if (shown->others.count >= TIMELINE_PROCESSES) {
        notice("the trace holds the whole wait, and the spans of the %d longest-lived of %s "
               "processes; --pid picks one that must be among them",
               TIMELINE_PROCESSES, text_count(arena, (int64_t)shown->others.count + 1));
        ARRAY_SORT(&shown->others, longest_lived_first);
        shown->others.count = TIMELINE_PROCESSES - 1;
    }
    ARRAY_SORT(&shown->others, earliest_first);
    ARRAY_EACH (node, &shown->others)
        shown->zero_ns = smaller(shown->zero_ns, (*node)->start_ns);
    return shown;
}

void view_run_timelines(Document *document, const Run *run)
{
    if (document->whole_timelines)
        document->timeline_stream =
            (TimelineStream){choose_shown(document->arena, run->wait), stream_shown};
    else
        view_wait_timeline(document, run, NULL);
}
