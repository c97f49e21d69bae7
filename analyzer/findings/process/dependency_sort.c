/* dependency-sort: ld.so's old sorter took long over libraries that depend on each other. */
#include "base/text.h"
#include "findings/rules.h"
#include "model/process/sorting.h"
#include "recording/environment.h"

#define SORTER "glibc.rtld.dynamic_sort="

/* The user's tunables, without the room for static TLS that the launcher adds last. */
static const char *with_new_sorter(Arena *arena, const char *tunables)
{
    Strings kept = {0};
    for (char *rest = tunables ? arena_strdup(arena, tunables) : NULL; rest;) {
        const char *setting = strsep(&rest, ":");
        if (*setting && !text_starts_with(setting, SORTER) &&
            (rest || !text_starts_with(setting, STATIC_TLS_TUNABLE)))
            *ARRAY_PUSH(arena, &kept) = setting;
    }
    *ARRAY_PUSH(arena, &kept) = SORTER "2";
    return text_join(arena, &kept, ":");
}

void rule_dependency_sort(Review *review)
{
    Arena *arena = review->arena;
    const Process *process = review->process;
    Claim claim = {0};
    ARRAY_EACH (piece, &process->timeline)
        if (piece->phase == PHASE_SORT)
            claim_piece(review, &claim, piece);
    Finding *finding = review_add(review, FINDING_DEPENDENCY_SORT, NULL, &claim);
    if (!finding)
        return;
    const Library *example;
    int64_t in_cycles = sorting_count_in_cycles(process, &example);
    finding->summary = "ld.so's sorting of the libraries' dependencies";
    finding_say(
        arena, &finding->evidence,
        "ld.so sorted the dependencies of %s with its old sorter, and does so again at exit.",
        text_counted(arena, (int64_t)process->libraries.count, "library", "libraries"));
    if (in_cycles)
        finding_say(arena, &finding->evidence,
                    "That is slow with cycles, and %s of them depend on each other, such as %s.",
                    text_count(arena, in_cycles), example->label);
    const char *tunables = process_variable(process, "GLIBC_TUNABLES");
    const char *rebuild = in_cycles ? "break the cycles" : "link with -Wl,--as-needed";
    if (tunables && strstr(tunables, SORTER "1")) {
        finding_say(arena, &finding->advice, "Choose the new sorter, as below, or %s.", rebuild);
        finding_set_variable(arena, finding, "GLIBC_TUNABLES", with_new_sorter(arena, tunables));
        return;
    }
    finding->actor = ACTOR_BUILDER;
    finding_say(
        arena, &finding->advice,
        "Either %s, or run on glibc 2.35 or later. Some older ones have the new sorter too, "
        "with GLIBC_TUNABLES=" SORTER "2.",
        rebuild);
}
