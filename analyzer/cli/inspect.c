#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/output.h"
#include "findings/static/rules.h"
#include "view/inspect.h"

enum {
    MOST_GPUS = 16
};

/* Spaces separate the items of a list, unless they are within one name: "NVIDIA H100 80GB HBM3". */
static bool parse_item(Arena *arena, const char *item, Targets *gpus, Error *error)
{
    Targets words = {0};
    Target gpu;
    char *rest = NULL;
    for (char *word = strtok_r(arena_strdup(arena, item), " \t", &rest); word;
         word = strtok_r(NULL, " \t", &rest)) {
        Error ignored;
        if (target_parse(word, &gpu, error)) {
            targets_add(arena, &words, gpu);
            continue;
        }
        if (words.count > 1 || !target_parse(item, &gpu, &ignored))
            return false;
        targets_add(arena, gpus, gpu);
        return true;
    }
    ARRAY_EACH (each, &words)
        targets_add(arena, gpus, *each);
    return true;
}

static bool parse_gpus(Arena *arena, const Arguments *arguments, Targets *gpus, Error *error)
{
    ARRAY_EACH (value, arguments_all(arguments, "arch")) {
        if (!(*value)[strspn(*value, ",; \t\r\n")])
            return FAIL(error, "--arch needs a GPU architecture, such as sm_90");
        for (char *rest = arena_strdup(arena, *value); rest;) {
            if (!parse_item(arena, strsep(&rest, ",;\r\n"), gpus, error))
                return false;
            if (gpus->count > MOST_GPUS)
                return FAIL(error, "--arch takes at most %d architectures", MOST_GPUS);
        }
    }
    return true;
}

/* A bare name that is not in the working directory is looked for along PATH. */
static const char *locate(Arena *arena, const char *name)
{
    const char *search_path = getenv("PATH");
    struct stat status;
    if (!*name || strchr(name, '/') || !search_path || lstat(name, &status) == 0)
        return name;
    for (char *rest = arena_strdup(arena, search_path); rest;) {
        const char *directory = strsep(&rest, ":");
        const char *path = arena_printf(arena, "%s/%s", directory, name);
        if (*directory && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
            access(path, X_OK) == 0)
            return path;
    }
    return name;
}

static int run(Arena *arena, const Arguments *arguments, Error *error)
{
    if (arguments->operands.count != 1) {
        error_set(error, "inspect takes one program or shared library; see 'firstcall inspect "
                         "--help'");
        return EXIT_TROUBLE;
    }
    const char *library_path = arguments_get(arguments, "library-path");
    InspectRequest request = {.path = locate(arena, arguments->operands.items[0]),
                              .library_path =
                                  library_path ? library_path : getenv("LD_LIBRARY_PATH")};
    Output output;
    Inspection inspection;
    if (!output_choose(arena, arguments, &output, error) ||
        !parse_gpus(arena, arguments, &request.gpus, error) ||
        !inspection_make(arena, &request, &inspection, error))
        return EXIT_TROUBLE;
    Findings findings = inspect_findings(arena, &inspection);
    Document document =
        view_inspect(arena, &inspection, &findings, arguments_get(arguments, "probes"));
    return output_write(&output, &document, error) ? EXIT_SUCCESS : EXIT_TROUBLE;
}

const Command command_inspect = {
    .name = "inspect",
    .summary = "read a program's libraries and device code, without running it",
    .usage = "[OPTION]... FILE",
    .description =
        "Shows the libraries that ld.so would load for FILE, where and why it would find each,\n"
        "and whether their device code suits a GPU. FILE is a program or a shared library. It is\n"
        "never run, and no GPU is needed.",
    .options =
        (const Option[]){
            {"arch", 'a', "GPUS", "GPUs to judge for: sm_90, 8.0, H100 (default: this machine's)"},
            {"library-path", 0, "PATH", "use PATH in place of LD_LIBRARY_PATH"},
            {"probes", 0, NULL, "list every path that ld.so would try in vain"},
            OPTION_FORMAT,
            OPTION_OUTPUT,
            OPTION_DETAILS,
            {0},
        },
    .run = run,
};
