#include "view/image.h"

#include "cli/output.h"

static int run_image(Arena *arena, const Arguments *arguments, Error *error)
{
    ImageRequest request = {arguments_get(arguments, "output"), *arguments_all(arguments, "with"),
                            *arguments_all(arguments, "without")};
    if (arguments->operands.count != 1 || !request.directory || !*request.directory) {
        error_set(error, "image takes -o DIR and one recording; see 'firstcall image --help'");
        return EXIT_TROUBLE;
    }
    Source source;
    SoftwareImage image;
    if (!source_open(arena, arguments->operands.items[0], &source, error) ||
        !image_make(arena, &source, &request, &image, error))
        return EXIT_TROUBLE;
    Document document = {arena, .command = "image"};
    view_image(&document, &image);
    render_text(&document, stdout);
    return image.contents.trees.count ? EXIT_SUCCESS : EXIT_FAILURE;
}

const Command command_image = {
    .name = "image",
    .summary = "pack the software that a start loaded from shared storage",
    .usage = "-o DIR [OPTION]... RECORDING",
    .description =
        "Makes a squashfs image of the installed software that the recorded start loaded from a\n"
        "shared file system, and a script. 'srun DIR/run COMMAND...' then runs the command with\n"
        "that image at the same paths, and spares the file server nearly all of its look-ups. The\n"
        "job does not need firstcall. Run this where the software is, with mksquashfs 4.5 or "
        "later.",
    .options =
        (const Option[]){
            {"output", 'o', "DIR", "the directory for the image and the script, on shared storage"},
            {"with", 0, "FOLDER", "put this folder in the image too"},
            {"without", 0, "FOLDER", "keep this folder out of it"},
            {0},
        },
    .run = run_image,
};
