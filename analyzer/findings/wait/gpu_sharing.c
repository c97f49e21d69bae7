/* gpu-sharing, for processes of one command that have no ranks: a pool of workers, or a script that
 * starts several in the background. findings/job/ has it for ranks. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/command.h"
#include "findings/rules.h"
#include "findings/sharing.h"

enum {
    MOST_OPENED = 256
};

/* A process's making of its first context, on the tree's clock. */
typedef struct {
    const TraceDevice *device; /* NULL if it made none */
    int64_t start_ns, end_ns, set_up_ns;
} SetUp;

typedef struct {
    int64_t count, quickest_ns, slowest_ns;
} Crowd;

static SetUp set_up_of(const Process *process, int64_t shift_ns)
{
    SetUp set_up = {NULL, INT64_MAX, INT64_MIN, 0};
    int64_t ns[PHASE_COUNT] = {0};
    ARRAY_EACH (device, &process->trace->devices)
        if ((*device)->contexts > 0 && (!set_up.device || (*device)->work > set_up.device->work))
            set_up.device = *device;
    ARRAY_EACH (piece, &process->timeline) {
        if (piece->phase != PHASE_CONTEXT && piece->phase != PHASE_DRIVER_INIT)
            continue;
        if (ns[PHASE_CONTEXT] && piece->start_ns + shift_ns - set_up.end_ns > SHARING_ALONE_NS)
            break;
        set_up.start_ns = smaller(set_up.start_ns, piece->start_ns + shift_ns);
        set_up.end_ns = piece->end_ns + shift_ns;
        ns[piece->phase] += piece->end_ns - piece->start_ns;
    }
    set_up.set_up_ns = sharing_set_up_ns(ns[PHASE_DRIVER_INIT], ns[PHASE_CONTEXT]);
    return set_up;
}

static Crowd crowd_around(const ProcessTree *tree, const SetUp *own)
{
    Crowd crowd = {1, own->set_up_ns, own->set_up_ns};
    size_t opened = 0;
    ARRAY_EACH (each, &tree->nodes) {
        const Node *node = *each;
        if (node == tree->subject || node->earlier || !node->progress ||
            node->start_ns >= own->end_ns || node->end_ns <= own->start_ns ||
            !text_equal(node->host, tree->subject->host) || ++opened > MOST_OPENED)
            continue;
        Arena scratch = {0};
        const Process *process = tree_open(&scratch, tree, node);
        SetUp other = process ? set_up_of(process, node->shift_ns) : (SetUp){0};
        if (other.device && text_equal(other.device->uuid, own->device->uuid) &&
            other.start_ns < own->end_ns && own->start_ns < other.end_ns)
            crowd = (Crowd){crowd.count + 1, smaller(crowd.quickest_ns, other.set_up_ns),
                            larger(crowd.slowest_ns, other.set_up_ns)};
        arena_free(&scratch);
    }
    return crowd;
}

void rule_gpu_sharing(Review *review)
{
    Arena *arena = review->arena;
    const Process *process = review->process;
    SetUp own = set_up_of(process, 0);
    if (known(process->rank) || !own.device)
        return;
    Crowd crowd = crowd_around(review->wait->tree, &own);
    Claim claim = {0};
    if (crowd.count > 1)
        sharing_claim(review, &claim,
                      own.set_up_ns -
                          sharing_alone_ns(crowd.quickest_ns, crowd.slowest_ns, crowd.count));
    Finding *finding = review_add(review, FINDING_GPU_SHARING, NULL, &claim);
    if (!finding)
        return;
    int64_t idle = -1;
    ARRAY_EACH (device, &process->trace->devices)
        idle += !(*device)->contexts || *device == own.device;
    finding->summary =
        arena_printf(arena, "%lld processes queuing for one GPU", (long long)crowd.count);
    finding_say(
        arena, &finding->evidence,
        "%lld processes set up one GPU (%s, UUID %.8s) at the same time, and it serves them "
        "in turn. That took them %s to %s each.",
        (long long)crowd.count, own.device->name, own.device->uuid,
        text_duration(arena, crowd.quickest_ns), text_duration(arena, crowd.slowest_ns));
    finding->advice =
        idle > 0 ? arena_printf(arena,
                                "Spread them over the %lld GPUs that they can see, with a "
                                "CUDA_VISIBLE_DEVICES for each, or let fewer of them use CUDA.",
                                (long long)idle + 1)
                 : "Let fewer processes use CUDA, and keep those for many tasks.";
    CommandLine line = command_of(process, review->wait);
    if (idle <= 0 && own.device->mps <= 0)
        sharing_advise_mps(arena, &line, finding);
}
