/* gpu-sharing: several ranks on one GPU, which sets them up one after another and then takes turns
 * with their work. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/command.h"
#include "findings/job/rules.h"
#include "findings/sharing.h"
#include "load/scan.h"

/* The ranks of the most crowded GPU. */
typedef struct {
    const Gpu *gpu;
    const Rank *slowest;
    int64_t quickest_ns, slowest_ns; /* by set_up_ns() */
    int64_t quickest_context_ns, slowest_context_ns;
    int64_t first_ready_ns, last_ready_ns;
} Crowd;

static int64_t context_ns_of(const Rank *rank)
{
    const RankWait *parts = rank->summary->wait;
    return parts->phase_ns[PHASE_CONTEXT] ? parts->phase_ns[PHASE_CONTEXT]
                                          : parts->later_ns[PHASE_CONTEXT];
}

static int64_t set_up_ns(const Rank *rank)
{
    const RankWait *parts = rank->summary->wait;
    return sharing_set_up_ns(parts->phase_ns[PHASE_DRIVER_INIT] +
                                 parts->later_ns[PHASE_DRIVER_INIT],
                             context_ns_of(rank));
}

static Crowd crowd_on(const Job *job, const Gpu *gpu)
{
    Crowd crowd = {gpu, NULL, INT64_MAX, 0, INT64_MAX, 0, INT64_MAX, UNKNOWN};
    ARRAY_EACH (number, &gpu->ranks) {
        const Rank *rank = job_rank_numbered(job, *number);
        crowd.slowest = set_up_ns(rank) >= crowd.slowest_ns ? rank : crowd.slowest;
        crowd.quickest_ns = smaller(crowd.quickest_ns, set_up_ns(rank));
        crowd.slowest_ns = larger(crowd.slowest_ns, set_up_ns(rank));
        int64_t context_ns = context_ns_of(rank);
        crowd.quickest_context_ns = smaller(crowd.quickest_context_ns, context_ns);
        crowd.slowest_context_ns = larger(crowd.slowest_context_ns, context_ns);
        int64_t ready_ns = rank->summary->context_ready_ns;
        if (known(ready_ns)) {
            crowd.first_ready_ns = smaller(crowd.first_ready_ns, ready_ns);
            crowd.last_ready_ns = larger(crowd.last_ready_ns, ready_ns);
        }
    }
    return crowd;
}

/* What a rank with a GPU to itself takes: as this job's own do, or else one turn in the queue. */
static int64_t alone_ns(const Job *job, const Crowd *crowd)
{
    int64_t slowest_alone_ns = 0;
    ARRAY_EACH (rank, &job->ranks)
        if (!rank->shares_gpu && known(rank->summary->context_ready_ns))
            slowest_alone_ns = larger(slowest_alone_ns, set_up_ns(rank));
    return slowest_alone_ns ? slowest_alone_ns
                            : sharing_alone_ns(crowd->quickest_ns, crowd->slowest_ns,
                                               (int64_t)crowd->gpu->ranks.count);
}

static int64_t idle_beside(const Job *job, const Gpu *gpu)
{
    int64_t idle = 0;
    ARRAY_EACH (other, &job->gpus)
        idle += other->host == gpu->host && !other->ranks.count;
    return idle;
}

static const char *evidence_of(Arena *arena, const Job *job, const Crowd *crowd, int64_t shared)
{
    const Gpu *gpu = crowd->gpu;
    int64_t idle = idle_beside(job, gpu);
    Strings parts = {0};
    *ARRAY_PUSH(arena, &parts) =
        arena_printf(arena, "%zu ranks share one GPU on %s (%s; %s, UUID %.8s)%s.",
                     gpu->ranks.count, job->hosts.items[gpu->host].name,
                     job_rank_words(arena, &gpu->ranks), gpu->seen.name, gpu->seen.uuid,
                     idle ? arena_printf(arena, ", while %s idle",
                                         text_counted(arena, idle, "other is", "others are"))
                          : "");
    if (shared > 1)
        *ARRAY_PUSH(arena, &parts) =
            arena_printf(arena, "The job shares %s GPUs like this.", text_count(arena, shared));
    *ARRAY_PUSH(arena, &parts) = arena_printf(
        arena, "Creating a context took them %s to %s%s.",
        text_duration(arena, crowd->quickest_context_ns),
        text_duration(arena, crowd->slowest_context_ns),
        known(crowd->last_ready_ns)
            ? arena_printf(arena, ", and the last was ready %s after the first",
                           text_duration(arena, crowd->last_ready_ns - crowd->first_ready_ns))
            : "");
    if (known(gpu->seen.mps))
        *ARRAY_PUSH(arena, &parts) = gpu->seen.mps ? "MPS is on." : "MPS is off.";
    return text_join(arena, &parts, " ");
}

/* A line that gives each rank one of the GPUs that it can see. NULL unless every rank has a local
 * rank and sees as many: one with too high a number would get none. torchrun takes no such line. */
static const char *wrapper_for(Arena *arena, const Job *job, const Rank *rank, const Strings *words)
{
    const Summary *own = rank->summary;
    const char *local_rank = own->place.local_rank_name;
    ARRAY_EACH (other, &job->ranks)
        if (other->summary->gpus.count != own->gpus.count ||
            other->summary->node.exe != own->node.exe ||
            other->summary->gpus_listed != own->gpus_listed)
            return NULL;
    if (!local_rank || own->gpus.count < 2 || text_equal(job->launcher, "torchrun"))
        return NULL;
    const char *turn = arena_printf(arena, "%s %% %zu", local_rank, own->gpus.count);
    const char *choice =
        own->gpus_listed
            ? arena_printf(arena, "$(echo $CUDA_VISIBLE_DEVICES | cut -d, -f$((%s + 1)))", turn)
            : arena_printf(arena, "$((%s))", turn);
    /* The program is named as it was called: its real path would leave a virtual environment. */
    return arena_printf(arena, "sh -c 'CUDA_VISIBLE_DEVICES=%s exec \"$@\"' -%s%s", choice,
                        words->count ? " " : "", text_shell_line(arena, words));
}

static void advise_spreading(Review *review, const Job *job, const Rank *rank, Finding *finding)
{
    Arena *arena = review->arena;
    const Strings *words = &review->process->trace->arguments;
    bool is_whole = command_can_be_repeated(arena, words);
    finding->command = wrapper_for(arena, job, rank, is_whole ? words : &(Strings){0});
    finding->advice = "Spread the ranks over the GPUs: choose the device by local rank before the "
                      "first CUDA call.";
    if (finding->command)
        finding_say(arena, &finding->advice,
                    "Or %s; each rank then sees one GPU, which can slow copies between GPUs.",
                    is_whole ? "have the launcher start this in place of the program"
                             : "put this between the launcher and the program");
}

/* The command that was typed, if it ran on the job's only host. */
static CommandLine typed_beside(Review *review, const Job *job, const Rank *rank)
{
    Arena *arena = review->scratch;
    const Summary *launch = summary_launch(rank->summary);
    bool is_beside = launch && !roster_same_launch(launch, rank->summary) &&
                     job->hosts.count == 1 && !job->missing.count && !job->sample;
    const Process *process = is_beside ? scan_reload(arena, job->source, launch) : NULL;
    if (!process || !process->launcher)
        return (CommandLine){0};
    return (CommandLine){process->launcher->arguments, &process->launcher->variables,
                         .after = &review->process->trace->variables};
}

static void advise(Review *review, const Job *job, const Crowd *crowd, Finding *finding)
{
    if (idle_beside(job, crowd->gpu)) {
        advise_spreading(review, job, crowd->slowest, finding);
    } else if (crowd->gpu->seen.mps > 0) {
        finding->advice = "Run fewer ranks on each GPU.";
    } else {
        finding->advice = "Run one rank on each GPU.";
        CommandLine typed = typed_beside(review, job, crowd->slowest);
        sharing_advise_mps(review->arena, &typed, finding);
    }
}

static const Gpu *most_crowded(const Job *job)
{
    const Gpu *worst = NULL;
    ARRAY_EACH (gpu, &job->gpus)
        worst = gpu->ranks.count > (worst ? worst->ranks.count : 1) ? gpu : worst;
    return worst;
}

const Rank *job_most_queued(const Job *job)
{
    const Gpu *worst = most_crowded(job);
    return worst ? crowd_on(job, worst).slowest : NULL;
}

/* Sharing slows the job's work too, so it is a finding even if the start does not show it. */
void job_rule_gpu_sharing(Review *review, const Job *job, const Rank *rank)
{
    Arena *arena = review->arena;
    const Gpu *worst = rank->shares_gpu ? most_crowded(job) : NULL;
    if (!worst)
        return;
    Crowd crowd = crowd_on(job, worst);
    Claim claim = {0};
    sharing_claim(review, &claim, set_up_ns(rank) - alone_ns(job, &crowd));
    Finding *finding = review_add(review, FINDING_GPU_SHARING, NULL, &claim);
    if (rank != crowd.slowest ||
        (worst->seen.mps > 0 && !idle_beside(job, worst) && claim.ns < SHARING_UNDER_MPS_NS))
        return;
    if (!finding) {
        finding = ARRAY_PUSH(arena, &review->findings);
        *finding = (Finding){.id = FINDING_GPU_SHARING, .estimated = true};
        finding->cost_ns = finding->wait_ns = claim.ns;
    }
    int64_t shared = 0;
    ARRAY_EACH (gpu, &job->gpus)
        shared += gpu->ranks.count > 1;
    finding->summary = arena_printf(arena, "%zu ranks queuing for one GPU", worst->ranks.count);
    finding->evidence = evidence_of(arena, job, &crowd, shared);
    advise(review, job, &crowd, finding);
}
