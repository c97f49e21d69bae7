#include "store/namespaces.h"

#include <pthread.h>

#include "base/text.h"
#include "recording/samples.h"

/* A thread's sampled life may end this long before its last record. */
#define SLACK_NS SECOND

enum {
    PID_BITS = 22, /* no pid is larger */
    NAMESPACE_TAGS = 509
};

/* A thread that the sampler saw in another namespace. */
typedef struct PidAlias {
    struct PidAlias *next;
    const char *host;
    int64_t pid_namespace, inner, outer, outer_parent, start_ns, end_ns;
} PidAlias;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Arena kept;

static void add_aliases(PidAliases *aliases, const Trace *launcher)
{
    const char *host = pairs_get(&launcher->facts, "host");
    ARRAY_EACH (each, &launcher->samples->threads) {
        const SampledThread *thread = *each;
        if (!thread->program->pid_namespace || !host)
            continue;
        PidAlias *alias = ARENA_NEW(&kept, PidAlias);
        *alias = (PidAlias){aliases->first,
                            arena_strdup(&kept, host),
                            thread->program->pid_namespace,
                            thread->inner_tid,
                            thread->tid,
                            thread->program->parent_pid,
                            thread->start_ns,
                            thread->end_ns};
        aliases->first = alias;
    }
}

static const PidAlias *aliases_of(const Source *source)
{
    PidAliases *aliases = source->aliases;
    pthread_mutex_lock(&lock);
    for (size_t file = 0; !aliases->are_read && file < source->files.count; file++) {
        const char *path = source->files.items[file];
        Arena scratch = {0};
        Bytes bytes;
        Trace launcher;
        Error ignored;
        if (strstr(text_basename(path), ".launch") &&
            source_read(&scratch, source, file, &bytes, &ignored) &&
            trace_decode(&scratch, path, bytes, &launcher, &ignored) && launcher.samples)
            add_aliases(aliases, &launcher);
        arena_free(&scratch);
    }
    aliases->are_read = true;
    pthread_mutex_unlock(&lock);
    return aliases->first;
}

typedef struct {
    const PidAlias *aliases;
    const char *host;
    int64_t pid_namespace;
} Numbering;

/* The kernel reuses namespace inodes, so this takes the match that is nearest in time. */
static const PidAlias *find(const Numbering *numbering, int64_t inner, int64_t at_ns)
{
    const PidAlias *found = NULL;
    int64_t least_ns = SLACK_NS;
    for (const PidAlias *alias = numbering->aliases; alias; alias = alias->next) {
        int64_t gap_ns = larger(alias->start_ns - at_ns, at_ns - alias->end_ns);
        if (alias->inner == inner && alias->pid_namespace == numbering->pid_namespace &&
            gap_ns < least_ns && text_equal(alias->host, numbering->host)) {
            found = alias;
            least_ns = gap_ns;
        }
    }
    return found;
}

/* A process too brief for the sampler gets a number that no process outside can have. */
static int64_t outer_number(const Numbering *numbering, int64_t inner, int64_t at_ns)
{
    const PidAlias *alias = find(numbering, inner, at_ns);
    if (alias || inner <= 0)
        return alias ? alias->outer : inner;
    return inner + ((1 + numbering->pid_namespace % NAMESPACE_TAGS) << PID_BITS);
}

void namespaces_renumber(const Source *source, Trace *trace)
{
    Numbering numbering = {NULL, pairs_get(&trace->facts, "host"),
                           pairs_number(&trace->facts, FORMAT_PID_NAMESPACE)};
    if (!known(numbering.pid_namespace) || !source->aliases ||
        !(numbering.aliases = aliases_of(source)))
        return;
    const PidAlias *own = find(&numbering, trace->pid, trace->start_ns);
    int64_t inner_pid = trace->pid;
    trace->pid = outer_number(&numbering, inner_pid, trace->start_ns);
    trace->parent_pid =
        own ? own->outer_parent : outer_number(&numbering, trace->parent_pid, trace->start_ns);
    ARRAY_EACH (tid, &trace->thread_ids)
        *tid = *tid == inner_pid ? trace->pid : outer_number(&numbering, *tid, trace->last_ns);
    ARRAY_EACH (span, &trace->spans)
        if (span_is(*span, ROLE_SPAWN) || span_is(*span, ROLE_WAIT))
            (*span)->result = outer_number(&numbering, (*span)->result, (*span)->end_ns);
}
