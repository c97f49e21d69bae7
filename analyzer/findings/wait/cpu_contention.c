/* cpu-contention: the program was ready to run, and had no CPU, because of its own threads or its
 * binding. Where other work had the CPUs, the time stays with what the program was doing. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/rules.h"

#include "model/samples/crowd.h"

static bool has_thread_pool(const Process *process)
{
    static const char *const prefixes[] = {"libgomp",           "libomp", "libiomp", "libopenblas",
                                           "libscipy_openblas", "libmkl"};
    for (size_t i = 0; process && i < COUNT_OF(prefixes); i++)
        if (process_find_library(process, prefixes[i]))
            return true;
    return false;
}

static void advise_on_threads(Review *review, Finding *finding, const Crowd *crowd, int64_t cpus,
                              const Process *process)
{
    Arena *arena = review->arena;
    int64_t each = larger(cpus / crowd->processes, 1);
    finding_say(arena, &finding->advice,
                "Start no more than %s in each process, or ask for more CPUs.",
                text_counted(arena, each, "thread", "threads"));
    /* Where the pools are that small already, the threads are the program's own. */
    const char *limit = process_variable(process, "OMP_NUM_THREADS");
    if (has_thread_pool(process) && (!limit || !*limit || strtoll(limit, NULL, 10) > each))
        finding_set_variable(arena, finding, "OMP_NUM_THREADS",
                             arena_printf(arena, "%lld", (long long)each));
}

static bool has_low_quota(const Crowd *crowd)
{
    const SampledCpus *cpus = crowd->cpus;
    return cpus->quota_percent &&
           cpus->quota_percent < 100 * smaller(crowd->threads, cpus->allowed);
}

static int64_t usable_cpus(const Crowd *crowd)
{
    return has_low_quota(crowd) ? crowd->cpus->quota_percent / 100 : crowd->cpus->allowed;
}

/* A thread or two too many, on a machine with far more of other people's, are not the cause. */
static bool is_own_doing(const Crowd *crowd)
{
    const SampledCpus *cpus = crowd->cpus;
    bool is_bound = cpus && cpus->allowed < cpus->machine_cpus;
    return cpus &&
           (has_low_quota(crowd) || (crowd->threads > cpus->allowed &&
                                     (is_bound || 2 * crowd->threads > crowd->machine_ready)));
}

static void explain(Review *review, Finding *finding, const Crowd *crowd, const Process *process)
{
    Arena *arena = review->arena;
    const SampledCpus *cpus = crowd->cpus;
    finding_say(arena, &finding->evidence,
                "It was allowed %s of the machine's %s (%s), where the command had %s at work%s.",
                text_count(arena, cpus->allowed),
                text_counted(arena, cpus->machine_cpus, "CPU", "CPUs"), cpus->list,
                text_counted(arena, crowd->threads, "thread", "threads"),
                crowd->processes > 1
                    ? arena_printf(arena, " in %s processes", text_count(arena, crowd->processes))
                    : "");
    bool is_rationed = has_low_quota(crowd);
    int64_t usable = usable_cpus(crowd);
    if (is_rationed) {
        finding_say(arena, &finding->evidence, "Its control group limits it to %.2f CPUs.",
                    (double)cpus->quota_percent / 100);
        finding->advice = "Raise the container's or the job's CPU limit.";
    }
    if (crowd->processes > larger(usable, 1)) {
        finding_say(
            arena, &finding->advice,
            "Give each process a CPU of its own: start fewer on the node, or ask for more.");
    } else if (crowd->threads > larger(usable, 1)) {
        advise_on_threads(review, finding, crowd, usable, process);
    }
    if (cpus->allowed < cpus->machine_cpus && crowd->threads > cpus->allowed)
        finding_say(arena, &finding->advice,
                    "Check the binding: srun's --cpus-per-task and --cpu-bind, mpirun's --bind-to, "
                    "or taskset.");
}

void rule_cpu_contention(Review *review)
{
    const Wait *wait = review->wait;
    if (wait->tally.queued_ns <
        larger(LEAST_SAMPLED_NS,
               smaller(figure_share(wait->total_ns, LEAST_QUEUE_PERCENT, 100), ALWAYS_QUEUE_NS)))
        return;
    Claim claim = {.estimated = true};
    Moments queued = {0};
    ARRAY_EACH (moment, &wait->moments) {
        if (!claim_moment_part(review, &claim, moment, moment->queued_ns))
            continue;
        Moments seen = {0};
        if (moment->observation)
            *ARRAY_PUSH(review->scratch, &queued) = *moment;
        else
            sampled_within(wait->sampled, moment, &seen);
        ARRAY_EACH (part, &seen)
            if (part->queued_ns)
                *ARRAY_PUSH(review->scratch, &queued) = *part;
    }
    Crowd crowd = crowd_during(wait->sampled, &queued);
    Finding *finding =
        is_own_doing(&crowd) ? review_add(review, FINDING_CPU_CONTENTION, NULL, &claim) : NULL;
    if (!finding)
        return;
    finding->summary = "waiting for a CPU";
    finding->actor = ACTOR_USER;
    finding->where = finding->others_in = NULL;
    finding_say(review->arena, &finding->evidence, "It was ready to run, and had no CPU, for %s.",
                text_duration(review->arena, finding->cost_ns));
    explain(review, finding, &crowd, wait->subject);
}
