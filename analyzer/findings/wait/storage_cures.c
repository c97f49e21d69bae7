#include "findings/wait/storage_cures.h"

#include "base/text.h"
#include "findings/baselines.h"
#include "findings/process/library_path.h"
#include "image/tool.h"
#include "recording/placement.h"

enum {
    LONGEST_FILE_LIST = 240
};

static int64_t reading_ns(const Library *library)
{
    return library ? library->traced->file_bytes / PREREAD_BYTES_PER_NS : 0;
}

/* As many of the slowest files as fit a short line, if they are worth a line. */
static void add_command(Arena *arena, Finding *finding, const StorageWait *sum)
{
    const Strings *chosen = &finding->remedy.preread;
    Strings names = {0};
    size_t length = 0;
    int64_t covered_ns = 0;
    ARRAY_EACH (path, chosen) {
        if ((length += strlen(*path)) > LONGEST_FILE_LIST && names.count)
            break;
        *ARRAY_PUSH(arena, &names) = *path;
        ARRAY_EACH (file, &sum->files)
            covered_ns += text_equal((*file)->path, *path) ? (*file)->ns : 0;
    }
    if ((names.count < chosen->count && covered_ns < finding->cost_ns / 3) ||
        (covered_ns && covered_ns < finding->cost_ns / 10))
        return;
    finding->command = arena_printf(arena, "cat %s >/dev/null", text_shell_line(arena, &names));
    if (covered_ns && covered_ns < figure_share(finding->cost_ns, PREREAD_COVER_PERCENT, 100))
        finding_say(arena, &finding->advice, "This line covers %s of the wait.",
                    text_duration(arena, covered_ns));
}

/* The slowest files that are paged in, until most of the wait is covered, less those that would
 * take longer to read whole than they were waited for. */
static int64_t choose_slowest(Arena *arena, Finding *finding, const StorageWait *sum)
{
    int64_t price_ns = 0, uncovered_ns = figure_share(finding->cost_ns, PREREAD_COVER_PERCENT, 100);
    ARRAY_EACH (place, &sum->files) {
        const FileWait *file = *place;
        if (uncovered_ns <= 0 || file->paging_ns <= larger(reading_ns(file->library), file->ns / 2))
            continue;
        *ARRAY_PUSH(arena, &finding->remedy.preread) = file->path;
        price_ns += reading_ns(file->library);
        uncovered_ns -= file->ns;
    }
    return price_ns;
}

/* If ld.so's time is not split by library, any library loaded at start may have caused the wait, so
 * all are chosen for pre-reading. */
static int64_t choose_all(Review *review, Finding *finding, const FileSystem *system)
{
    int64_t price_ns = 0;
    ARRAY_EACH (library, &review->process->libraries) {
        if (!library_is(library, LIBRARY_AT_START) || library_is(library, LIBRARY_SHIM) ||
            (system->is_shared && library->traced->filesystem != system->magic))
            continue;
        *ARRAY_PUSH(review->arena, &finding->remedy.preread) = library->path;
        price_ns += reading_ns(library);
    }
    return price_ns;
}

static void read_ahead(Review *review, Finding *finding, const StorageWait *sum)
{
    int64_t named_ns = 0;
    ARRAY_EACH (file, &sum->files)
        named_ns += (*file)->library ? (*file)->ns : 0;
    bool is_lump = review->process->trace->mode == MODE_PRELOAD &&
                   sum->by_kind[STALL_LIBRARY] - named_ns > finding->cost_ns / 2;
    int64_t price_ns = is_lump ? choose_all(review, finding, sum->system)
                               : choose_slowest(review->arena, finding, sum);
    if (price_ns > finding->cost_ns)
        finding->remedy.preread = (Strings){0};
    if (finding->remedy.preread.count)
        add_command(review->arena, finding, sum);
    else if (sum->by_kind[STALL_LIBRARY] > finding->cost_ns / 2)
        finding_say(review->arena, &finding->advice,
                    "Reading them whole just before the start would take longer than it saves.");
}

static void name_site_tools(Review *review, Finding *finding)
{
    static const struct {
        const char *program, *words;
    } tools[] = {{"spindle", "Spindle is installed here, and for a job this large it shares one "
                             "node's reads with the others: put `spindle` before the launcher."},
                 {"cu_fuse", "Copper is installed here, and for a job this large it shares one "
                             "node's reads with the others: load the software through its mount."}};
    if (placement_of(&review->process->trace->variables).size < LARGE_JOB_RANKS)
        return;
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (tool_find(review->scratch, tools[i].program))
            finding_say(review->arena, &finding->advice, "%s", tools[i].words);
}

/* Advises a squashfs image. The line to paste shortens the search path instead, if that saves a
 * tenth of the cost or more, since it needs no preparation. */
static void pack(Review *review, Finding *finding, const StorageWait *sum, int64_t software_ns)
{
    Arena *arena = review->arena;
    const Source *source = review->wait->tree->source;
    const char *line = arena_printf(
        arena, "firstcall image -o packed %s",
        source && !source->contents ? text_shell_word(arena, source->path) : "RECORDING");
    SearchPath path = sum->by_kind[STALL_SEARCH] ? library_path_shorten(review) : (SearchPath){0};
    int64_t saved_ns = smaller(path.useless_ns, sum->by_kind[STALL_SEARCH]);
    bool shortens = path.shorter && saved_ns >= finding->cost_ns / 10;
    finding->remedy.image_ns = software_ns;
    finding_say(arena, &finding->advice,
                "Pack the installed software into a squashfs image with %s, and put packed/run "
                "before the program, after srun or mpirun.",
                shortens ? arena_printf(arena, "`%s`", line) : "the line below");
    name_site_tools(review, finding);
    if (!shortens) {
        finding->command = line;
        return;
    }
    finding_say(arena, &finding->advice,
                "With no image, this shorter path loads the same files and saves about %s; put "
                "back any directory that other runs need for dlopen.",
                text_duration(arena, saved_ns));
    finding_set_variable(arena, finding, "LD_LIBRARY_PATH", *path.shorter ? path.shorter : NULL);
    finding->remedy.settings_ns = saved_ns;
}

static void cure_server(Review *review, Finding *finding, const StorageWait *sum)
{
    const FileWait *worst = sum->files.count ? sum->files.items[0] : &(FileWait){0};
    int64_t software_ns = finding->cost_ns - sum->by_kind[STALL_OTHER];
    bool is_one_file = worst->ns > finding->cost_ns / 2;
    finding->remedy.is_for_server = true;
    if (!is_one_file && software_ns > finding->cost_ns / 2) {
        pack(review, finding, sum, software_ns);
        return;
    }
    if (!is_one_file)
        finding->advice = "Copy the files to a node-local disk before the job, or use fewer and "
                          "larger ones: each look-up waits for the server.";
    else if (worst->paging_ns > worst->ns / 2)
        finding->advice =
            "It is mapped, so each piece is fetched when it is first touched. Read it "
            "through in order first, or stage it on a node-local disk (with sbcast).";
    else
        finding->advice = "Stage it on a node-local disk (with sbcast), or read less of it at the "
                          "start. Large reads in order are the quickest.";
    read_ahead(review, finding, sum);
}

static const char *advice_for_image(const char *type)
{
    if (!text_starts_with(type, "fuse"))
        return "The files are in a compressed image already. Put it on a node-local disk, make it "
               "with a quicker compressor (mksquashfs -comp lz4), or unpack it.";
    return text_ends_with(type, "_ll")
               ? "The files are read through squashfuse_ll. Have the kernel mount the image, as a "
                 "setuid Apptainer does; make it with a quicker compressor (mksquashfs -comp lz4); "
                 "or unpack it on a node-local disk."
               : "The files are read through squashfuse. Mount the image with squashfuse_ll, which "
                 "is quicker; have the kernel mount it; or unpack it on a node-local disk.";
}

void storage_cure(Review *review, Finding *finding, const StorageWait *sum)
{
    if (sum->system->is_image) {
        finding->advice = advice_for_image(sum->system->type);
    } else if (sum->system->is_shared) {
        cure_server(review, finding, sum);
    } else {
        finding->advice = "This was a cold start, so run it again. If every job starts cold, read "
                          "the libraries through beforehand, as in the job's prolog.";
        read_ahead(review, finding, sum);
    }
}
