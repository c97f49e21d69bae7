/* What the manual says that the commands' tables of options do not. */
#include "base/text.h"
#include "manual.h"

const char overview[] =
    "firstcall tells why a GPU program is slow to start, which library is to blame, and what to\n"
    "change. It works on an existing binary, without root and without a rebuild.\n"
    "\n"
    "    firstcall run -- ./app input.dat\n"
    "\n"
    "A small library, the shim, is loaded into the program and records the dynamic loader's work,\n"
    "each library's constructors and the CUDA calls. Start-up runs from exec to the end of the\n"
    "first copy or kernel launch; with none, to the end of the first CUDA call; with no CUDA, to\n"
    "main. Each nanosecond of it is charged to one phase and, where known, one library.";

const char usual_statuses[] =
    "The exit status is 0 when there is an answer, whatever it says, and 2 for bad usage or bad\n"
    "input.";

const Term recording_variables[] = {
    {"`FIRSTCALL_OUT`", "The directory to record in, which is created if need be. `firstcall run` "
                        "sets it. Without it or `FIRSTCALL_TREE`, the shim records nothing."},
    {"`LD_PRELOAD`", "Name `libfirstcall.so` here to record with no launcher."},
    {"`LD_AUDIT`", "Name `libfirstcall.so` here too, to split the loader's time by library."},
    {"`FIRSTCALL_RANKS`", "Record only these ranks, such as `0-7,16`, or `0-:64` for every 64th."},
    {"`FIRSTCALL_SPOOL`",
     "A node-local directory to record in. A process's file moves to the recording when it exits."},
    {"`FIRSTCALL_TREE`", "A site's directory, for when `FIRSTCALL_OUT` is not set. Each job is "
                         "recorded silently, in a directory for its user and its id."},
    {"`FIRSTCALL_INCLUDE`", "Record only programs that match one of these patterns, such as "
                            "`python*,/apps/*`. A pattern with a slash is for the whole path."},
    {"`FIRSTCALL_EXCLUDE`", "Never record programs that match one of these patterns."},
    {"`FIRSTCALL_SAMPLE`",
     "Record one job in this many, or this part of them: `100`, `1%` or `1/100`."},
    {"`FIRSTCALL_MIN_MS`", "Keep only processes whose start-up takes at least this long: `500` for "
                           "milliseconds, or `2s`."},
    {"`FIRSTCALL_PYTHON`", "`0` leaves Python's imports untimed."},
    {"`FIRSTCALL_DEBUG`",
     "`1` logs the shim's decisions on stderr; a path appends them to that file."},
    {"`FIRSTCALL_AUDIT_IF_SAFE`", "Set by `firstcall run` when no mode is asked for, so that a "
                                  "process whose glibc audits badly falls back to preload mode."},
    {"`FIRSTCALL_NAMESPACES`",
     "Set by `firstcall run`, so that a process in a container can be matched with its samples."},
    {"`FIRSTCALL_LAUNCHER`", "Set by `firstcall run` to its own path. The shim hands it the ranks "
                             "that a daemon starts, and the programs in `FIRSTCALL_TOOLS`."},
    {"`FIRSTCALL_TOOLS`", "Set with it: mpirun and the container runtimes, which it prepares."},
    {"`FIRSTCALL_SAMPLED_HOST`",
     "Set with it: the host on which ranks need no launcher of their own."},
    {"`FIRSTCALL_UNSAMPLED`",
     "Set below an MPI daemon that Slurm started: its ranks each need one."},
    {"`FIRSTCALL_TASK_LAUNCHER`", "Set for a Slurm task that has been given such a launcher."},
    {"`FIRSTCALL_HELD`", "The prefix under which the shim hands over the `LD_` variables."},
    {"`FIRSTCALL_WILL_STOP`",
     "Set by `--stop-after-startup`, so that ranks' samples are written before srun kills them."},
    {"`FIRSTCALL_CONTAINER`", "In a container, the runtime that started it."},
    {"`FIRSTCALL_RUN`",
     "Set by `firstcall run`: a random name that all of the run's processes share."},
    {"`FIRSTCALL_OUTER`",
     "In a container, the prefix of the variables that give the rank outside it."},
    {"`FIRSTCALL_TUNABLES`", "In a container, what audit mode adds to `GLIBC_TUNABLES`."},
    {"`FIRSTCALL_OFF`", "If it is set, the shim does nothing. The shim sets it under a seccomp "
                        "filter that forbids its system calls."},
    {"`FIRSTCALL_TYPED`", "Set by `firstcall run`: a checksum of the typed arguments, by which the "
                          "typed command knows to record their values."},
    {"`FIRSTCALL_PROBE_CUDA`", "Set by `firstcall doctor` for its own test program."},
    {"`FIRSTCALL_PROBE_LONG`", "The same."},
    {"`FIRSTCALL_PRELOAD_REASON`",
     "Set by firstcall when it falls back to preload mode, so that the report can say why."},
    {0},
};

const Term command_variables[] = {
    {"`FIRSTCALL_CAUSES`", "The site's own file of known causes and advice. The default is "
                           "`../etc/firstcall/causes.yaml` from where the command is, or else "
                           "`/etc/firstcall/causes.yaml`."},
    {"`FIRSTCALL_SHIM`", "The path of `libfirstcall.so`. The default is to look in `../lib`, "
                         "`../lib64` and `../lib/firstcall`, from where the command is."},
    {"`FIRSTCALL_IMAGE_WAYS`",
     "For an image's `run` script: which of `fuse`, `apptainer` and `copy` "
     "it may use. The default is all three."},
    {"`FIRSTCALL_IMAGE`", "Set by that script for a command that runs from the image."},
    {"`TMPDIR`", "Where commands keep their scratch files. The default is `/tmp`."},
    {"`COLUMNS`", "The width of text output. The default is the terminal's, or else 100."},
    {"`NO_COLOR`", "If not empty, text output has no colour. Nor has it with `TERM=dumb`, or off a "
                   "terminal."},
    {0},
};

const Term installed_files[] = {
    {"`lib/libfirstcall.so`", "The shim. Packages may put it in `lib64` or `lib/firstcall`."},
    {"`share/doc/firstcall/`", "The guides, and recipes for sites."},
    {"`share/firstcall/schemas/`", "A JSON Schema for each JSON output."},
    {"`share/modulefiles/`", "A module file for Lmod and Environment Modules."},
    {0},
};

static const CommandFacts facts[] = {
    {"run",
     "Record a program, with a variable set for it alone:\n"
     "    firstcall run -o eager -- CUDA_MODULE_LOADING=EAGER ./app input.dat\n"
     "Record every rank of a job:\n"
     "    firstcall run -o job -- mpirun -n 4 ./app",
     "The exit status is the program's own, and if a signal ends the program, the same signal "
     "ends\n`run`; but it is 0 if --stop-after-startup ended it. It is 126 if the program cannot "
     "be run, 127 if it is not found, and 2 for bad "
     "usage.",
     "jobs.md"},
    {"report",
     "Write a reply for a ticket, and a page to attach to it:\n"
     "    firstcall report --format markdown job\n"
     "    firstcall report --format html -o job.html job",
     NULL, "formats.md"},
    {"compare",
     "Compare two recordings, or run two commands in turn and compare those:\n"
     "    firstcall compare static dynamic\n"
     "    firstcall compare --exec ./app-static --exec ./app\n"
     "Fail a build that starts more than 10% slower than the last:\n"
     "    firstcall compare --fail-above 10% --exec old/app --exec new/app",
     "The exit status is 0 whatever the verdict, but 1 if the limit of `--fail-above` is exceeded. "
     "It\nis 2 for bad usage, bad input or a command that fails.",
     "compare.md"},
    {"try",
     "Measure what each remedy saves:\n"
     "    firstcall try -- ./app input.dat",
     NULL, "try.md"},
    {"image",
     "Record a start, pack its software, and run the job from the image:\n"
     "    firstcall run -o slow -- python train.py\n"
     "    firstcall image -o packed slow\n"
     "    srun packed/run python train.py",
     "The exit status is 0 if an image was made, 1 if there was nothing to put in one, and 2 for "
     "bad\nusage or bad input.",
     "image.md"},
    {"inspect",
     "Check on a login node whether a program's device code suits an H100:\n"
     "    firstcall inspect --arch sm_90 ./app",
     NULL, "inspect.md"},
    {"bundle",
     "Pack a recording for someone at another site:\n"
     "    firstcall bundle --redact -o ticket.tar.gz job",
     NULL, "bundle.md"},
    {"doctor",
     "Check a compute node:\n"
     "    srun --gpus 1 firstcall doctor",
     "The exit status is 0 if no check fails, 1 if one does, and 2 for bad usage.",
     "limitations.md"},
};

CommandFacts facts_of(const Command *command)
{
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (text_equal(facts[i].command, command->name))
            return facts[i];
    return (CommandFacts){0};
}
