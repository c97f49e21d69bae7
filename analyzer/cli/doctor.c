#include "view/doctor.h"

#include "cli/output.h"

static int run_doctor(Arena *arena, const Arguments *arguments, Error *error)
{
    if (arguments->operands.count > 1) {
        error_set(error, "doctor takes at most one directory; see 'firstcall doctor --help'");
        return EXIT_TROUBLE;
    }
    Output output;
    if (!output_choose(arena, arguments, &output, error))
        return EXIT_TROUBLE;
    Checkup checkup =
        checkup_make(arena, arguments->operands.count ? arguments->operands.items[0] : ".");
    Document document = output_document(arena, arguments, &output);
    view_doctor(&document, &checkup);
    if (!output_write(&output, &document, error))
        return EXIT_TROUBLE;
    return checkup.worst == CHECK_FAILED ? EXIT_FAILURE : EXIT_SUCCESS;
}

const Command command_doctor = {
    .name = "doctor",
    .summary = "test what works on this node, and say why the rest does not",
    .usage = "[OPTION]... [DIR]",
    .description =
        "Records a small test program in both modes and checks the figures against the program's\n"
        "own clock. It initialises the CUDA driver, if there is one, and makes no context. DIR is\n"
        "where recordings are meant to go (default: here). The exit status is 1 if a check fails;\n"
        "a limit, such as a node with no GPU, is no failure. It also checks the files of known\n"
        "causes, firstcall's and the site's, and names the line of any mistake.",
    .options = (const Option[]){OPTION_FORMAT, OPTION_OUTPUT, {0}},
    .run = run_doctor,
};
