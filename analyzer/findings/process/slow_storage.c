/* slow-storage: the process waited for its libraries to be read from their file system. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/rules.h"
#include "model/process/names.h"

enum {
    LONGEST_FILE_LIST = 240
};

typedef struct {
    const Library *library;
    int64_t ns;
} Paging;

static bool is_remote(const Library *library)
{
    return filesystem_is_remote(library->traced->filesystem) ||
           text_equal(library->filesystem, "fuse");
}

/* In preload mode ld.so's work is one lump, which belongs to no library. */
static bool is_lump(const Piece *piece)
{
    return piece->phase == PHASE_LOADER && !piece->library && !piece->span;
}

static int64_t paging_ns(const Piece *piece, bool remote)
{
    if (!known(piece->cpu_ns))
        return 0;
    int64_t faults = or_zero(piece->major_faults),
            wait_ns = piece->end_ns - piece->start_ns - piece->cpu_ns;
    /* Opening a file and reading its headers wait without a fault. */
    if (!remote || !piece->span || piece->span->kind != SPAN_MAP)
        wait_ns = smaller(
            wait_ns,
            figure_share(faults, remote ? LONGEST_REMOTE_FAULT_NS : LONGEST_LOCAL_FAULT_NS, 1));
    return wait_ns + smaller(piece->cpu_ns, figure_share(faults, FAULT_CPU_NS, 1));
}

static int by_time(const void *left, const void *right)
{
    const Paging *a = left, *b = right;
    return a->ns != b->ns ? ORDER(b->ns, a->ns) : ORDER(a->library, b->library);
}

static int64_t reading_ns(int64_t bytes)
{
    return bytes / PREREAD_BYTES_PER_NS;
}

/* As many of the slowest files as fit a short line, if they are worth a line. */
static void add_command(Arena *arena, Finding *finding, const Paging *chosen, size_t count)
{
    Strings names = {0};
    size_t length = 0;
    int64_t covered_ns = 0;
    for (; names.count < count; covered_ns += chosen[names.count - 1].ns) {
        const char *path = chosen[names.count].library->path;
        if ((length += strlen(path)) > LONGEST_FILE_LIST && names.count)
            break;
        *ARRAY_PUSH(arena, &names) = path;
    }
    if (names.count < count && covered_ns < finding->cost_ns / 3)
        return;
    finding->command = arena_printf(arena, "cat %s >/dev/null", text_shell_line(arena, &names));
    if (covered_ns && covered_ns < figure_share(finding->cost_ns, PREREAD_COVER_PERCENT, 100))
        finding_say(arena, &finding->advice, "This line covers %s of the wait.",
                    text_duration(arena, covered_ns));
}

/* The slowest files, until most of the wait is covered, less those that would take longer to read
 * whole than they were waited for. For a lump, all that it may have been, or none. */
static void list_files(Review *review, Finding *finding, const Paging *pagings, bool is_lumped,
                       bool remote)
{
    Arena *arena = review->arena;
    ARRAY(Paging) chosen = {0};
    int64_t bytes = 0, uncovered_ns = figure_share(finding->cost_ns, PREREAD_COVER_PERCENT, 100);
    for (size_t i = 0; i < review->process->libraries.count; i++) {
        const Library *library = pagings[i].library;
        bool in_lump = library_is(library, LIBRARY_AT_START) &&
                       !library_is(library, LIBRARY_SHIM) && is_remote(library) == remote;
        bool pays = pagings[i].ns > reading_ns(library->traced->file_bytes);
        if (is_lumped ? !in_lump : !pays || uncovered_ns <= 0)
            continue;
        *ARRAY_PUSH(review->scratch, &chosen) = pagings[i];
        figure_add(&bytes, library->traced->file_bytes);
        uncovered_ns -= pagings[i].ns;
    }
    if (!chosen.count || reading_ns(bytes) > finding->cost_ns) {
        finding_say(arena, &finding->advice,
                    "Reading them whole just before the start would take longer than it saves.");
        return;
    }
    ARRAY_EACH (paging, &chosen)
        *ARRAY_PUSH(arena, &finding->remedy.preread) = paging->library->path;
    add_command(arena, finding, chosen.items, chosen.count);
}

static void explain(Review *review, Finding *finding, const Paging *worst, int64_t faults,
                    bool remote)
{
    Arena *arena = review->arena;
    const char *with_faults =
        faults ? arena_printf(arena, ", with %s",
                              text_counted(arena, faults, "major fault", "major faults"))
               : "";
    finding->summary = "reading libraries from storage";
    if (!worst) {
        finding_say(arena, &finding->evidence, "ld.so waited for the libraries to be read%s.",
                    with_faults);
    } else {
        const Library *library = worst->library;
        bool alone = worst->ns >= finding->cost_ns - finding->cost_ns / 10;
        if (worst->ns > finding->cost_ns / 3)
            finding->summary = arena_printf(arena, "reading %s%s from storage", library->label,
                                            alone ? "" : " and other libraries");
        finding_say(arena, &finding->evidence,
                    "The process waited %s for %s to be read from %s%s%s.",
                    text_duration(arena, worst->ns), library->label,
                    library->filesystem ? library->filesystem : "storage",
                    alone ? ""
                          : arena_printf(arena, ", and %s for other files",
                                         text_duration(arena, finding->cost_ns - worst->ns)),
                    with_faults);
    }
    finding->advice =
        remote ? "Copy the libraries to a node-local disk (with sbcast, a container image or "
                 "Spindle), or read them through before the start: reading in order is much faster "
                 "than paging."
               : "This was a cold start, so run it again. If every job starts cold, read the "
                 "libraries through beforehand, as in the job's prolog.";
}

void rule_slow_storage(Review *review)
{
    const Process *process = review->process;
    Paging *pagings = arena_alloc(review->scratch, process->libraries.count, sizeof *pagings);
    bool any_remote = false;
    ARRAY_EACH (library, &process->libraries) {
        pagings[library->traced->index].library = library;
        any_remote |= library_is(library, LIBRARY_AT_START) && is_remote(library);
    }
    Claim claim = {0};
    int64_t faults = 0, lump_ns = 0;
    ARRAY_EACH (piece, &process->timeline) {
        if (!piece->library && !is_lump(piece))
            continue;
        bool remote = piece->library ? is_remote(piece->library) : any_remote;
        *(piece->library ? &pagings[piece->library->traced->index].ns : &lump_ns) +=
            claim_part(review, &claim, piece, paging_ns(piece, remote));
        figure_add(&faults, piece->major_faults);
    }
    qsort(pagings, process->libraries.count, sizeof *pagings, by_time);
    const Paging *worst = lump_ns > pagings->ns ? NULL : pagings;
    claim.estimated = true;
    Finding *finding =
        review_add(review, FINDING_SLOW_STORAGE, worst ? worst->library : NULL, &claim);
    if (!finding)
        return;
    explain(review, finding, worst, faults, worst ? is_remote(worst->library) : any_remote);
    list_files(review, finding, pagings, !worst, any_remote);
}
