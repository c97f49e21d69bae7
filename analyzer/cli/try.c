#include "view/try.h"

#include <sys/stat.h>

#include "base/text.h"
#include "cli/output.h"
#include "cli/repeat.h"

static int run_try(Arena *arena, const Arguments *arguments, Error *error)
{
    struct stat status;
    const char *first = arguments->operands.items[0];
    if (!first ||
        (arguments->operands.count == 1 && stat(first, &status) == 0 && S_ISDIR(status.st_mode))) {
        error_set(error, "try needs a program%s: firstcall try -- PROGRAM [ARGUMENT]...",
                  first ? " to run, not a recording or a directory" : "");
        return EXIT_TROUBLE;
    }
    Output output;
    RepeatOptions options;
    Benchmark command;
    Session session;
    if (!output_choose(arena, arguments, &output, error) ||
        !repeat_read_options(arguments, &options, error) ||
        !benchmark_from_words(arena, arguments->operands, &command, error) ||
        !session_begin(arena, &options, &session, error))
        return EXIT_TROUBLE;
    /* A warm-up and the rounds with the cure, and the rounds without it. */
    const char *most = text_count(arena, 2 * (int64_t)options.most_rounds + 1);
    repeat_announce(arena_printf(arena,
                                 "the command will run twice, and then up to %s times for each "
                                 "cure and for the cures together, and perhaps once more",
                                 most),
                    &options);
    Trial trial;
    bool done = trial_of_cures(&session, &command, &trial, error);
    session_end(&session);
    if (!done)
        return EXIT_TROUBLE;
    Document document = output_document(arena, arguments, &output);
    view_trial(&document, &trial);
    return output_write(&output, &document, error) ? EXIT_SUCCESS : EXIT_TROUBLE;
}

static const Option options[] = {
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_DETAILS,
    OPTION_KEEP_ARGUMENTS,
    OPTIONS_WINDOW,
    OPTIONS_REPEAT("about 30s a cure"),
    {0},
};

const Command command_try = {
    .name = "try",
    .summary = "apply each cure that needs no rebuild, and measure what it saves",
    .usage = "[OPTION]... -- [NAME=VALUE]... PROGRAM [ARGUMENT]...",
    .description =
        "Records the program, and runs it many more times, with and without each cure for its\n"
        "findings. Prints the predicted and the measured savings, and the command with the cures\n"
        "that worked. A cure that changes the exit status is rejected, and so is an empty library\n"
        "that changes the output. The cures change none of your files.",
    .options = options,
    .takes_program = true,
    .run = run_try,
};
