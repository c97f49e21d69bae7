#include "view/image.h"

#include "base/text.h"

enum {
    MOST_ROWS = 6
};

static void add_rows(Document *document, Table *table, const char *label, const Strings *paths)
{
    for (size_t i = 0; i < paths->count && i < MOST_ROWS; i++)
        DOCUMENT_ROW(document, table, i ? "" : label, paths->items[i]);
    if (paths->count > MOST_ROWS)
        DOCUMENT_ROW(document, table, "",
                     arena_printf(document->arena, "and %zu more", paths->count - MOST_ROWS));
}

static void add_folders(Document *document, const SoftwareImage *image)
{
    static const Column columns[] = {{"", COLUMN_TEXT}, {"", COLUMN_TEXT}};
    static const char *const labels[] = {[REAL_OWN] = "your own",
                                         [REAL_WRITTEN] = "written to",
                                         [REAL_CLOSED] = "unreadable",
                                         [REAL_UNUSED] = "data or tests"};
    const Contents *contents = &image->contents;
    if (contents->trees.count)
        add_rows(document, document_table(document, columns, COUNT_OF(columns)), "it covers",
                 &contents->trees);
    if (!contents->real_folders.count && !image->trees.left_out.count)
        return;
    document_add(document, BLOCK_PARAGRAPH, "These folders are left out, and stay real:");
    Table *table = document_table(document, columns, COUNT_OF(columns));
    add_rows(document, table, "not installed", &image->trees.left_out);
    for (RealReason reason = 0; reason < COUNT_OF(labels); reason++) {
        Strings paths = {0};
        ARRAY_EACH (folder, &contents->real_folders)
            if (folder->reason == reason)
                *ARRAY_PUSH(document->arena, &paths) = folder->path;
        add_rows(document, table, labels[reason], &paths);
    }
}

static void add_needs(Document *document, const SoftwareImage *image)
{
    if (image->has_apptainer || (image->has_namespaces && image->has_squashfuse && image->has_fuse))
        return;
    Strings wanted = {0};
    if (!image->has_namespaces)
        *ARRAY_PUSH(document->arena, &wanted) = "user namespaces (user.max_user_namespaces)";
    if (!image->has_squashfuse)
        *ARRAY_PUSH(document->arena, &wanted) = "squashfuse (conda-forge has it too)";
    if (!image->has_fuse)
        *ARRAY_PUSH(document->arena, &wanted) = "the use of /dev/fuse";
    document_add(
        document, BLOCK_PARAGRAPH,
        "This machine cannot mount the image. If the compute nodes are alike, ask the site "
        "for Apptainer, or for %s. Until then the script %s.",
        text_join(document->arena, &wanted, " and "),
        image->has_namespaces ? "unpacks an image of up to 2 GB into each node's memory, "
                                "and otherwise uses the real files"
                              : "says so, and uses the real files");
}

void view_image(Document *document, const SoftwareImage *image)
{
    Arena *arena = document->arena;
    const Contents *contents = &image->contents;
    if (!contents->trees.count) {
        document_add(document, BLOCK_LEAD,
                     "An image is not worth it, and none was made: the start loaded no installed "
                     "software from a file system that is shared on this machine.");
        add_folders(document, image);
        return;
    }
    document_add(document, BLOCK_LEAD, "The image holds %s in %s. The start loaded %s of them.",
                 text_counted(arena, contents->file_count, "file", "files"),
                 text_bytes(arena, image->layout.bytes), text_count(arena, contents->loaded_count));
    add_folders(document, image);
    if (!image_is_worth_it(image))
        document_add(document, BLOCK_PARAGRAPH,
                     "It is probably not worth it for a small job: the start asks the server for "
                     "about %s paths, and the image's check for %s. 'firstcall try' measures it.",
                     text_count(arena, image->start_paths),
                     text_count(arena, contents->checked_count));
    add_needs(document, image);
    document_add(document, BLOCK_PARAGRAPH,
                 "Put the script before the command, and after srun or mpirun%s:",
                 image->is_pinned ? ". Do not move its directory" : "");
    document_add(document, BLOCK_CODE, "%s COMMAND...", text_shell_word(arena, image->script));
}
