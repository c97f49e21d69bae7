/* What the manual says that the commands' tables of options do not. */
#include "base/text.h"
#include "manual.h"

const char overview[] =
    "firstcall tells why a GPU program is slow to start, which library is to blame, and what to\n"
    "change. It works on an existing binary, without root and without a rebuild.\n"
    "\n"
    "    firstcall run -- ./app input.dat\n"
    "\n"
    "The report accounts for the whole wait, from typing the command until its steady work "
    "begins:\n"
    "job scripts, child processes, other ranks, the dynamic loader, Python's imports, CUDA and "
    "the\n"
    "program's own work. A small library, the shim, is loaded into the program to time them.";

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
                         "recorded silently in `DIR/UID/JOB`, or `DIR/UID/HOST`, if the user owns "
                         "`DIR/UID`."},
    {"`FIRSTCALL_INCLUDE`", "Record only programs that match one of these patterns, such as "
                            "`python*,/apps/*`. Commas, colons or spaces part them. A pattern with "
                            "a slash is for the whole path."},
    {"`FIRSTCALL_EXCLUDE`", "Never record programs that match one of these patterns. Their "
                            "children may still be recorded."},
    {"`FIRSTCALL_SAMPLE`",
     "Record one job in this many, or this part of them: `100`, `1%` or `1/100`."},
    {"`FIRSTCALL_MIN_MS`", "Keep only processes whose start-up takes at least this long: `500` for "
                           "milliseconds, or `2s`."},
    {"`FIRSTCALL_PYTHON`", "`0` leaves Python's imports untimed."},
    {"`FIRSTCALL_DEBUG`",
     "`1` logs the shim's decisions on stderr; a path appends them to that file."},
    {"`FIRSTCALL_SECCOMP`", "With `LD_PRELOAD` alone, set it to `000` to record programs that a "
                            "sandbox starts under a harmless seccomp filter."},
    {"`FIRSTCALL_OFF`", "If it is set, the shim does nothing."},
    {0},
};

/* The code that sets each one says what it is for. */
const char internal_variables[] =
    "firstcall sets these for its own use, so leave them alone:\n"
    "`FIRSTCALL_AUDIT_IF_SAFE`, `FIRSTCALL_CONTAINER`, `FIRSTCALL_COURIER`, `FIRSTCALL_HELD`,\n"
    "`FIRSTCALL_LAUNCHER`, `FIRSTCALL_NAMESPACES`, `FIRSTCALL_OUTER`, `FIRSTCALL_PRELOAD_REASON`,\n"
    "`FIRSTCALL_PROBE_CUDA`, `FIRSTCALL_PROBE_LONG`, `FIRSTCALL_RUN`, `FIRSTCALL_SAMPLED_HOST`,\n"
    "`FIRSTCALL_STDERR`, `FIRSTCALL_TASK_LAUNCHER`, `FIRSTCALL_TOOLS`, `FIRSTCALL_TUNABLES`,\n"
    "`FIRSTCALL_TYPED`, `FIRSTCALL_UNSAMPLED`, `FIRSTCALL_WILL_STOP`.";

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
     "The exit status is the program's own, and a signal that ends the program ends `run` too.\n"
     "It is 0 if `--stop-after-startup` ended the program, 126 if that cannot be run, 127 if it\n"
     "is not found, and 2 for bad usage.",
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
     "Measure what each cure saves:\n"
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
