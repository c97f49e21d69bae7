#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/report.h"
#include "launch/child.h"
#include "launch/launch.h"
#include "render/render.h"

static const char *default_directory(Arena *arena, const char *program)
{
    char stamp[32];
    struct tm now;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    const char *name = arena_printf(arena, "firstcall-%.64s-%s", text_basename(program), stamp);
    return access(name, F_OK) == 0 ? arena_printf(arena, "%s-%d", name, getpid()) : name;
}

/* As env(1) does, take NAME=value words before the program as its variables. */
static void take_settings(Arena *arena, Launch *launch)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz0123456789";
    for (Strings *words = &launch->arguments; words->count; words->items++, words->count--) {
        const char *word = words->items[0];
        size_t length = strspn(word, letters);
        if (!length || word[length] != '=')
            return;
        environment_set(arena, &launch->environment, arena_strndup(arena, word, length),
                        word + length + 1);
    }
}

/* Nothing that goes wrong here may change the exit status. */
static void report_on_stderr(Arena *arena, const char *directory)
{
    Run run;
    Error problem;
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    if (!run_load(arena, directory, &run, &problem)) {
        notice("%s", problem.message);
        return;
    }
    Document document = {arena, .command = "report"};
    report_make(&document, &run, (ReportOptions){REPORT_ROWS, false});
    document_add(&document, BLOCK_NOTE, "To see this again: firstcall report %s",
                 text_shell_word(arena, directory));
    setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
    fputc('\n', stderr);
    render_text(&document, stderr);
    fflush(stderr);
    json_decref(document.json);
}

static int run_program(Arena *arena, const Arguments *arguments, Error *error)
{
    Launch launch = {arguments->operands, environment_copy(arena),
                     .directory = arguments_get(arguments, "output")};
    take_settings(arena, &launch);
    if (!launch.arguments.count) {
        error_set(error, "run needs a program: firstcall run -- PROGRAM [ARGUMENT]...");
        return EXIT_TROUBLE;
    }
    if (!launch_parse_mode(arguments_get(arguments, "mode"), &launch.mode, error))
        return EXIT_TROUBLE;
    if (!launch.directory)
        launch.directory = default_directory(arena, launch.arguments.items[0]);
    Launched launched;
    if (!launch_run(arena, &launch, &launched, error))
        return launched.status;
    if (launched.recorded && !arguments_get(arguments, "quiet"))
        report_on_stderr(arena, launch.directory);
    return child_imitate((int)launched.outcome.wait_status);
}

static const Option options[] = {
    {"output", 'o', "DIR", "record in DIR (default: a new firstcall-PROGRAM-DATE-TIME here)"},
    {"mode", 'm', "MODE", "audit or preload (default: audit, where it is safe)"},
    {"quiet", 'q', NULL, "record, and print no report"},
    {0},
};

const Command command_run = {
    .name = "run",
    .summary = "run a program, record its start-up and explain it",
    .usage = "[OPTION]... -- [NAME=VALUE]... PROGRAM [ARGUMENT]...",
    .description =
        "Runs the program as it is, with no rebuild, and reports on stderr when it ends. Its "
        "input,\n"
        "output and exit status are its own. Audit mode splits the loader's time by library;\n"
        "preload mode has search, mapping and relocation as one lump.",
    .options = options,
    .takes_program = true,
    .run = run_program,
};
