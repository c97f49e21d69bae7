/* library-search: ld.so tried many directories in vain. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/cures.h"
#include "findings/process/library_path.h"
#include "findings/rules.h"

static Claim claim_searches(Review *review, int64_t ns)
{
    Claim claim = {0};
    ARRAY_EACH (piece, &review->process->timeline)
        if (piece->span && piece->span->probes.count)
            claim_piece(review, &claim, piece);
    claim_limit(&claim, ns);
    return claim;
}

static void describe(Arena *arena, Finding *finding, const SearchPath *path, const char *name)
{
    finding->summary = arena_printf(arena, "searching for libraries along %s", name);
    finding_say(arena, &finding->evidence, "ld.so made %s failed probes in %s of %s; %s.",
                text_count(arena, path->failed_probes),
                text_counted(arena, path->directory_count, "directory", "directories"), name,
                path->useless_count ? arena_printf(arena, "nothing was loaded from %s of them",
                                                   text_count(arena, path->useless_count))
                                    : "each supplied a library");
}

static void judge_library_path(Review *review)
{
    Strings files = {0};
    SearchPath path = search_path_of_variable(review->arena, review->process, &files);
    if (path.failed_probes < LEAST_FAILED_PROBES)
        return;
    Claim whole = claim_searches(review, path.failed_ns);
    if (path.shorter && review_matters(review, &whole))
        path = library_path_shorten(review);
    Claim claim = claim_searches(review, path.useless_ns);
    /* The cure sets the variable for the whole command, so a child's own value is no guide. */
    bool is_inherited = text_equal(process_variable(review->process, "LD_LIBRARY_PATH"),
                                   process_variable(review->wait->subject, "LD_LIBRARY_PATH"));
    if (!path.shorter || !is_inherited || !review_matters(review, &claim)) {
        path.shorter = NULL;
        claim = whole;
    }
    Finding *finding = review_add(review, FINDING_LIBRARY_SEARCH, NULL, &claim);
    if (!finding)
        return;
    describe(review->arena, finding, &path, "LD_LIBRARY_PATH");
    cure_library_path(review->arena, finding, path.shorter, path.useless_probes);
}

/* A library with no RPATH of its own is searched for along those of the files that loaded it. */
static const Library *owner_of_rpath(const Library *library)
{
    while (library->elf && !library->elf->rpath && library->requester)
        library = library->requester;
    return library;
}

static void explain_own_paths(Review *review, const Claim *claim, const Library *worst,
                              int64_t count)
{
    Arena *arena = review->arena;
    const Process *process = review->process;
    SearchPath path = search_path_of_file(arena, process, RULE_RUNPATH, worst);
    bool is_runpath = path.failed_probes > 0;
    if (!is_runpath) {
        worst = owner_of_rpath(worst);
        path = search_path_of_file(arena, process, RULE_RPATH, worst);
    }
    Finding *finding = review_add(review, FINDING_LIBRARY_SEARCH, worst, claim);
    describe(arena, finding, &path,
             arena_printf(arena, "the %s %s", is_runpath ? "RUNPATH of" : "RPATH in force for",
                          worst->name));
    if (count > path.failed_probes)
        finding_say(arena, &finding->evidence, "The paths of other files added %s.",
                    text_count(arena, count - path.failed_probes));
    cure_own_path(arena, finding, worst->path, is_runpath,
                  path.useless_probes * 2 >= path.failed_probes ? path.shorter : NULL);
}

static void judge_own_paths(Review *review)
{
    OwnSearches searches = search_path_own_searches(review->process);
    Claim claim = claim_searches(review, searches.failed_ns);
    if (searches.failed_probes >= LEAST_FAILED_PROBES && review_matters(review, &claim))
        explain_own_paths(review, &claim, searches.worst, searches.failed_probes);
}

void rule_library_search(Review *review)
{
    judge_library_path(review);
    judge_own_paths(review);
}
