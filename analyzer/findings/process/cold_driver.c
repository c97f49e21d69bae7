/* cold-driver: cuInit took far longer than it does on a GPU that is kept initialised. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/rules.h"
#include "model/process/devices.h"

static void advise(Review *review, Finding *finding, const DeviceUse *devices)
{
    Arena *arena = review->arena;
    const Process *process = review->process;
    const Strings *used = &devices->used;
    bool sees_too_many = used->count && (int64_t)used->count < devices->visible;
    if (sees_too_many && !known(process->rank) && devices->used_first) {
        finding->advice =
            "Hide the GPUs that the program does not use. If it stays slow, ask the site to "
            "check persistence mode and to confine jobs to their GPUs with device cgroups.";
        finding_set_variable(arena, finding, "CUDA_VISIBLE_DEVICES", text_join(arena, used, ","));
        return;
    }
    finding->actor = ACTOR_SITE;
    if (sees_too_many)
        finding->advice = "Show each process only its own GPU, with device cgroups (in Slurm, "
                          "ConstrainDevices=yes) or CUDA_VISIBLE_DEVICES.";
    finding_say(arena, &finding->advice,
                "Check persistence mode, and if it is off, run nvidia-persistenced.");
    finding->command = "nvidia-smi --query-gpu=index,persistence_mode --format=csv";
}

void rule_cold_driver(Review *review)
{
    Arena *arena = review->arena;
    const Process *process = review->process;
    Claim claim = {0};
    ARRAY_EACH (piece, &process->timeline)
        if (piece->phase == PHASE_DRIVER_INIT)
            claim_piece(review, &claim, piece);
    int64_t init_ns = claim.ns;
    claim_limit(&claim, init_ns - USUAL_CUINIT_NS);
    claim.estimated = true;
    Finding *finding = init_ns < SLOW_CUINIT_NS
                           ? NULL
                           : review_add(review, FINDING_COLD_DRIVER, process->driver, &claim);
    if (!finding)
        return;
    DeviceUse devices = devices_of(arena, process);
    finding->summary = "an unusually slow start of the CUDA driver";
    finding_say(arena, &finding->evidence,
                "cuInit took %s, where about %s is usual for one GPU in persistence mode.",
                text_duration(arena, init_ns), text_duration(arena, USUAL_CUINIT_NS));
    if (devices.visible > 1)
        finding_say(arena, &finding->evidence, "The process could see %s GPUs, and used %zu.",
                    text_count(arena, devices.visible), devices.used.count);
    if (text_equal(process_fact(process, "persistence_daemon"), "0"))
        finding_say(arena, &finding->evidence,
                    "No persistence daemon was in sight, though a container hides it and the mode "
                    "can be on without it.");
    if (known(process->rank))
        finding_say(arena, &finding->evidence,
                    "Ranks that start together on one node also wait for each other here.");
    advise(review, finding, &devices);
}
