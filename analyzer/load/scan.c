#include "load/scan.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#include "model/tree/lineage.h"

enum {
    MOST_THREADS = 12, /* however few the cores: a large job's files come from a disk or a server */
    PIDS_PER_THREAD = 32,
    KEPT_HEAP_BYTES = 16 * 1024 * 1024,
    USUAL_MAPPED_BYTES = 128 * 1024
};

/* The files of one pid, and what came of them. */
typedef struct {
    size_t first_file;
    Summary **summaries;
    size_t summary_count;
    Strings problems;
} Batch;

typedef struct {
    const Source *source;
    const Window *window; /* NULL if no wait is wanted */
    ARRAY(Batch) batches;
    size_t next;
    pthread_mutex_t lock; /* around the pool and its arena */
    Pool *pool;
} Work;

static void note_damage(Arena *arena, const Processes *processes, Strings *problems)
{
    ARRAY_EACH (process, processes) {
        const Trace *launcher = (*process)->launcher;
        if ((*process)->trace->damage)
            *ARRAY_PUSH(arena, problems) = (*process)->trace->damage;
        if (launcher && launcher != (*process)->trace && launcher->damage &&
            process == processes->items)
            *ARRAY_PUSH(arena, problems) = launcher->damage;
    }
}

/* Linking changes a tree's nodes, and the summaries need them as they were. */
static ProcessTree *copy_of(Arena *arena, const ProcessTree *pid)
{
    ProcessTree *tree = ARENA_NEW(arena, ProcessTree);
    *tree = (ProcessTree){pid->source, .partial = true};
    Node *nodes = arena_alloc(arena, pid->nodes.count, sizeof(Node));
    for (size_t i = 0; i < pid->nodes.count; i++) {
        Node *node = *ARRAY_PUSH(arena, &tree->nodes) = &nodes[i];
        *node = *pid->nodes.items[i];
        node->before = node->before ? node - 1 : NULL;
        node->after = node->after ? node + 1 : NULL;
    }
    return tree;
}

/* The wait of each of the pid's programs that may be a rank; NULL for the others. */
static const Wait **measure_ranks(Arena *scratch, const Work *work, const ProcessTree *pid)
{
    const Wait **waits = arena_alloc(scratch, pid->nodes.count, sizeof(Wait *));
    for (size_t i = 0; work->window && i < pid->nodes.count; i++) {
        const Node *node = pid->nodes.items[i];
        if (!known(node->rank) || node->purpose == PURPOSE_LAUNCHER)
            continue;
        ProcessTree *tree = copy_of(scratch, pid);
        Node *subject = tree->nodes.items[i];
        tree_link(scratch, tree);
        tree_set_subject(tree, subject);
        if (node->process->launcher)
            *ARRAY_PUSH(scratch, &tree->launchers) = node->process->launcher;
        waits[i] = wait_measure(scratch, tree, *work->window, &(Error){0});
    }
    return waits;
}

static void summarise(Work *work, Batch *batch)
{
    Arena scratch = {0}, *arena = work->pool->arena;
    Strings problems = {0};
    Processes processes = lineage_skim(&scratch, work->source, batch->first_file, &problems);
    note_damage(&scratch, &processes, &problems);
    const char *directory = source_directory_of(&scratch, work->source, batch->first_file);
    ProcessTree pid = {.source = work->source};
    tree_add(&scratch, &pid, &processes, batch->first_file, true);
    const Wait **waits = measure_ranks(&scratch, work, &pid);
    pthread_mutex_lock(&work->lock);
    batch->summaries = arena_alloc(arena, processes.count, sizeof(Summary *));
    for (size_t i = 0; i < processes.count; i++) {
        Summary *summary = batch->summaries[batch->summary_count++] =
            summary_make(work->pool, processes.items[i], pid.nodes.items[i], directory);
        if (waits[i])
            summary_set_wait(work->pool, summary, waits[i]);
        if (pid.nodes.items[i]->before)
            (summary->node.before = &batch->summaries[i - 1]->node)->after = &summary->node;
    }
    ARRAY_EACH (problem, &problems)
        *ARRAY_PUSH(arena, &batch->problems) = arena_strdup(arena, *problem);
    pthread_mutex_unlock(&work->lock);
    arena_free(&scratch);
}

static void *take_batches(void *shared)
{
    Work *work = shared;
    for (size_t index;
         (index = __atomic_fetch_add(&work->next, 1, __ATOMIC_RELAXED)) < work->batches.count;)
        summarise(work, &work->batches.items[index]);
    return NULL;
}

static void run_threads(Work *work)
{
    /* Each thread's stack and heap take address space, which a batch system may limit. */
    struct rlimit space;
    bool is_limited = getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY;
    /* Without this, malloc would return each pid's memory to the kernel, and fault it in again for
     * the next pid. */
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_BYTES);
    pthread_t threads[MOST_THREADS];
    int64_t started = 0, wanted = smaller(is_limited ? 1 : MOST_THREADS,
                                          (int64_t)work->batches.count / PIDS_PER_THREAD);
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, take_batches, work) == 0)
        started++;
    take_batches(work);
    while (started)
        pthread_join(threads[--started], NULL);
    mallopt(M_MMAP_THRESHOLD, USUAL_MAPPED_BYTES);
    malloc_trim(0); /* the threads' heaps are not used again */
}

Scan scan_source(Arena *arena, const Source *source)
{
    return scan_within(arena, source, NULL);
}

Scan scan_within(Arena *arena, const Source *source, const Window *window)
{
    Arena scratch = {0};
    Work work = {source, window, .lock = PTHREAD_MUTEX_INITIALIZER, .pool = ARENA_NEW(arena, Pool)};
    work.pool->arena = arena;
    for (size_t file = 0, count; file < source->files.count; file += count) {
        count = source_files_of_pid(source, file);
        *ARRAY_PUSH(&scratch, &work.batches) = (Batch){.first_file = file};
    }
    run_threads(&work);
    Scan scan = {.source = source, .pool = work.pool};
    ProcessTree tree = {0};
    ARRAY_EACH (batch, &work.batches) {
        for (size_t i = 0; i < batch->summary_count; i++)
            *ARRAY_PUSH(arena, &scan.summaries) = batch->summaries[i];
        ARRAY_EACH (problem, &batch->problems)
            *ARRAY_PUSH(arena, &scan.problems) = *problem;
    }
    ARRAY_EACH (summary, &scan.summaries)
        *ARRAY_PUSH_HUGE(arena, &tree.nodes) = &(*summary)->node;
    tree_link(arena, &tree);
    arena_free(&scratch);
    return scan;
}

Process *scan_reload(Arena *arena, const Source *source, const Summary *summary)
{
    return lineage_read_one(arena, source, summary->node.first_file, summary->node.file);
}

size_t scan_each_process(const Source *source, ScanVisitor *visit, void *context)
{
    size_t seen = 0;
    for (size_t file = 0, count; file < source->files.count; file += count) {
        Arena scratch = {0};
        Strings problems = {0};
        count = source_files_of_pid(source, file);
        Processes processes = lineage_read(&scratch, source, file, &problems);
        ARRAY_EACH (process, &processes)
            visit(context, &scratch, *process);
        seen += processes.count;
        arena_free(&scratch);
    }
    return seen;
}
