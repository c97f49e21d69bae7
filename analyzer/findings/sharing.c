#include "findings/sharing.h"

#include "base/text.h"
#include "findings/baselines.h"

int64_t sharing_alone_ns(int64_t quickest_ns, int64_t slowest_ns, int64_t count)
{
    int64_t turn_ns = figure_share(slowest_ns, 100, 100 + SHARING_SERIAL_PERCENT * (count - 1));
    return smaller(quickest_ns, larger(SHARING_ALONE_NS, turn_ns));
}

void sharing_claim(Review *review, Claim *claim, int64_t ns)
{
    ARRAY_EACH (piece, &review->process->timeline)
        if (piece->phase == PHASE_DRIVER_INIT || piece->phase == PHASE_CONTEXT)
            claim_piece(review, claim, piece);
    claim_limit(claim, ns);
    claim->estimated = true;
}

/* Whether the program's CUDA_VISIBLE_DEVICES is still right under an MPS daemon. The daemon gets
 * the GPUs that are visible to the typed command, and renumbers them from 0. A list that a script
 * or srun sets later uses the machine's numbers, which may then name the wrong GPUs. */
static bool keeps_gpu_list(const CommandLine *line)
{
    const char *list = pairs_get(line->after, "CUDA_VISIBLE_DEVICES");
    bool in_new_step = !text_equal(pairs_get(line->before, "SLURM_STEP_ID"),
                                   pairs_get(line->after, "SLURM_STEP_ID"));
    return text_equal(list, pairs_get(line->before, "CUDA_VISIBLE_DEVICES")) &&
           (!list || !in_new_step || text_starts_with("0,1,2,3,4,5,6,7", list));
}

/* The daemon gets a directory of its own, so that no other user's is met or stopped. It sees only
 * the job's GPUs, and numbers them anew for its clients, which must then have no list of their own.
 */
void sharing_advise_mps(Arena *arena, const CommandLine *line, Finding *finding)
{
    const Strings *typed = &line->typed;
    finding_say(arena, &finding->advice,
                "If they must share, MPS lets their work overlap, but a fault in one may then end "
                "the others.");
    if (!command_can_be_repeated(arena, typed) || !keeps_gpu_list(line)) {
        finding_say(arena, &finding->advice,
                    "Ask the site how jobs get it: it needs a daemon on each host.");
        return;
    }
    finding_say(arena, &finding->advice, "This starts it for the one command, and stops it after.");
    finding->command =
        arena_printf(arena,
                     "(d=$(mktemp -d) || exit; export CUDA_MPS_PIPE_DIRECTORY=\"$d\" "
                     "CUDA_MPS_LOG_DIRECTORY=\"$d\"; "
                     "trap 'echo quit | nvidia-cuda-mps-control; rm -r \"$d\"' EXIT; "
                     "nvidia-cuda-mps-control -d && env -u CUDA_VISIBLE_DEVICES %s)",
                     text_shell_line(arena, typed));
}
