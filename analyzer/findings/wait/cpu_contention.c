/* cpu-contention: the program was ready to run, and had no CPU. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/rules.h"
#include "findings/wait/sighted.h"
#include "model/samples/crowd.h"

static const char *by_phase(Arena *scratch, const Moment *seen)
{
    (void)scratch;
    return seen->phase == PHASE_NO_CPU && seen->sighting ? "" : NULL;
}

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
    if (has_thread_pool(process))
        finding_set_variable(arena, finding, "OMP_NUM_THREADS",
                             arena_printf(arena, "%lld", (long long)each));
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
    bool is_rationed =
        cpus->quota_percent && cpus->quota_percent < 100 * smaller(crowd->threads, cpus->allowed);
    int64_t usable = is_rationed ? cpus->quota_percent / 100 : cpus->allowed;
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
    } else if (!is_rationed) {
        finding_say(arena, &finding->evidence,
                    "So other work had the CPUs: the machine had about %s ready to run.",
                    text_counted(arena, crowd->machine_ready, "thread", "threads"));
        finding->advice =
            "Run it on CPUs of its own, such as a job's, or when the machine is quiet.";
    }
    if (cpus->allowed < cpus->machine_cpus && crowd->threads > cpus->allowed)
        finding_say(arena, &finding->advice,
                    "Check the binding: srun's --cpus-per-task and --cpu-bind, mpirun's --bind-to, "
                    "or taskset.");
}

void rule_cpu_contention(Review *review)
{
    Heaps heaps = heaps_gather(review, by_phase, NULL);
    const Heap *heap = heaps.count ? heaps.items[0] : NULL;
    if (!heap || heap->ns < smaller(figure_share(review->wait->total_ns, LEAST_QUEUE_PERCENT, 100),
                                    ALWAYS_QUEUE_NS))
        return;
    Finding *finding = heap_finding(review, heap, FINDING_CPU_CONTENTION);
    if (!finding)
        return;
    finding->summary = "waiting for a CPU";
    finding->actor = ACTOR_USER;
    finding_say(review->arena, &finding->evidence, "It was ready to run, and had no CPU, for %s.",
                text_duration(review->arena, finding->cost_ns));
    Moments queued = {0};
    ARRAY_EACH (glimpse, &heap->glimpses)
        *ARRAY_PUSH(review->scratch, &queued) = *glimpse->seen;
    Crowd crowd = crowd_during(review->wait->sampled, &queued);
    if (crowd.cpus)
        explain(review, finding, &crowd, heap->longest->process);
    else
        finding->advice = "Look for more processes or threads than it has CPUs.";
}
