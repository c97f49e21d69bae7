/* slow-wrapper: time before the program exists, by what the script or launcher ran. No line is
 * printed, since the cure is a change to a script that firstcall has not read. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/rules.h"
#include "findings/wait/programs.h"

/* A virtual environment's python is a link to conda's, which by its own path would leave it. */
static const char *own_program(Arena *arena, const Process *process)
{
    const char *conda = process_variable(process, "CONDA_PREFIX"), *prefix = process->python.prefix;
    if (!conda || !*conda || !text_starts_with(process->exe, conda))
        return NULL;
    if (prefix)
        return text_equal(prefix, conda) ? process->exe
                                         : arena_printf(arena, "%s/bin/python", prefix);
    return text_starts_with(text_basename(process->exe), "python") ? NULL : process->exe;
}

static const char *conda_advice(Arena *arena, const Process *process)
{
    const char *program = own_program(arena, process);
    return arena_printf(
        arena,
        "Leave out 'conda activate', and start the environment's own program by its path%s%s. That "
        "gives up PATH and the other variables that activation sets, so set those that it needs in "
        "the script.",
        program ? ", " : "", program ? text_shell_word(arena, program) : "");
}

static const char *launcher_advice(const ProgramGroup *group)
{
    if (text_equal(group->name, "torchrun"))
        return "torchrun imports PyTorch itself before it starts a rank, so that is paid twice. "
               "Start the ranks with plain python, srun or mpirun, and give each RANK, LOCAL_RANK, "
               "WORLD_SIZE, LOCAL_WORLD_SIZE, MASTER_ADDR and MASTER_PORT. That gives up "
               "torchrun's "
               "restarts, and its limit of one OpenMP thread for each of several ranks.";
    return "Start several runs in one launch rather than one launch for each. If the launcher is "
           "this slow with a trivial program such as hostname, it is a matter for the site.";
}

static const char *advice_on(Arena *arena, const Review *review, const ProgramGroup *group)
{
    switch (group->kind) {
    case KIND_MODULES:
        return "Load all the modules with one 'module load' line. Or save them once with 'module "
               "save NAME', and use 'module restore NAME' in the script.";
    case KIND_CONDA:
        return conda_advice(arena, review->process);
    case KIND_LAUNCHER:
        return launcher_advice(group);
    case KIND_CONTAINER:
        return "Pull or build the image before the job, keep it as one file on fast storage, and "
               "enter the container once for all of the job's commands.";
    case KIND_COMPILER:
        return "Build once before the job, and have the script run what was built.";
    default:
        if (text_equal(group->name, "sleep"))
            return "Remove the sleep, or wait for the thing itself, such as a file or a port.";
        if (tree_descends(review->wait->tree->subject, group->first))
            return "Do less in it before it starts the program; --pid reports on it alone.";
        return "Run it once before the job and keep what it makes, or run it beside the program if "
               "that does not need it.";
    }
}

static void add(Review *review, const ProgramGroup *group, const Claim *claim)
{
    Arena *arena = review->arena;
    Finding *finding = review_add(review, FINDING_SLOW_WRAPPER, NULL, claim);
    if (!finding)
        return;
    const char *name = review->wait->tree->subject->name;
    programs_say_runs(arena, finding, group);
    const char *what = group->kind == KIND_MODULES
                           ? arena_printf(arena, "module commands (%s)", group->name)
                           : group->name;
    finding->summary = arena_printf(arena, "%s, before %s started", what, name);
    finding->advice = advice_on(arena, review, group);
    finding->actor = ACTOR_USER;
}

void rule_slow_wrapper(Review *review)
{
    const Wait *wait = review->wait;
    const Claim *claims = programs_claims(review, PHASE_WRAPPER);
    for (size_t i = 0; i < wait->programs.count; i++) {
        const ProgramGroup *group = &wait->programs.items[i];
        if (claims[i].ns >= (group->kind == KIND_LAUNCHER ? LEAST_LAUNCHER_NS : LEAST_PROGRAM_NS))
            add(review, group, &claims[i]);
    }
}
