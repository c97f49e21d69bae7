#include "view/tally.h"

#include "base/text.h"
#include "view/words.h"

enum {
    SMALL_PERCENT = 1,
    PROGRAM_ROWS = 4,  /* for each of wrappers and children */
    OWNERS_WIDTH = 24, /* no further owners are named once their list is this wide */
    NAMED_PERCENT = 10 /* an owner after the first is named if it has this much of the row */
};

/* One of the tally's phases, or one program's share of it. */
typedef struct {
    Share share;
    const char *label, *owners;
} Line;

typedef ARRAY(Line) Lines;

/* "importing conda", if that is most of a program's share. */
static const char *mostly(Arena *arena, const Share *share)
{
    const Share *top = share->parts ? share->parts->phases.items : NULL;
    if (!top || phase_is(top->phase, TRAIT_OPEN) || top->ns < share->ns / 3)
        return "";
    const char *what = top->owner.kind ? words_share(arena, top->phase, &top->owner)
                                       : phase_words[top->phase].label;
    return top->ns > share->ns - share->ns / 20
               ? what
               : arena_printf(arena, "%s: %s", what, text_duration(arena, top->ns));
}

static const char *owners_of(Arena *arena, const Tally *tally, Phase phase, size_t skipped)
{
    Strings names = {0};
    int64_t ns = 0;
    ARRAY_EACH (share, &tally->shares) {
        if (share->phase != phase || (skipped && skipped--))
            continue;
        ns += share->ns;
        if (share->owner.kind && phase_words[phase].joint &&
            strlen(text_join(arena, &names, ", ")) < OWNERS_WIDTH &&
            figure_share(share->ns, 100, ns) >= NAMED_PERCENT)
            *ARRAY_PUSH(arena, &names) = words_owner(arena, &share->owner);
    }
    return text_join(arena, &names, ", ");
}

static void add_phase(Arena *arena, Lines *lines, const Tally *tally, Share rest)
{
    size_t programs = 0;
    ARRAY_EACH (share, &tally->shares) {
        if (share->phase != rest.phase || !phase_is(rest.phase, TRAIT_OTHER_PROGRAM) ||
            programs == PROGRAM_ROWS)
            continue;
        programs++;
        *ARRAY_PUSH(arena, lines) =
            (Line){*share,
                   arena_printf(arena, "%s %s", share->phase == PHASE_CHILD ? "child" : "running",
                                share->owner.name),
                   mostly(arena, share)};
        rest.ns -= share->ns;
        rest.estimated_ns -= share->estimated_ns;
        rest.queued_ns -= share->queued_ns;
    }
    bool is_rest = rest.phase == PHASE_LOADER && rest.ns < tally_trait_ns(tally, TRAIT_LOADER);
    if (rest.ns)
        *ARRAY_PUSH(arena, lines) =
            (Line){rest, is_rest ? "rest of the loader" : phase_words[rest.phase].label,
                   owners_of(arena, tally, rest.phase, programs)};
}

static int by_time(const void *left, const void *right)
{
    const Share *a = &((const Line *)left)->share, *b = &((const Line *)right)->share;
    return a->ns != b->ns ? ORDER(b->ns, a->ns) : ORDER(a->phase, b->phase);
}

static const char *remark_on(Arena *arena, const Line *line)
{
    Strings remarks = {0};
    const Share *share = &line->share;
    if (share->estimated_ns > share->ns / 20)
        *ARRAY_PUSH(arena, &remarks) =
            share->estimated_ns < share->ns - share->ns / 100 ? "partly estimated" : "estimated";
    if (share->queued_ns > share->ns / 5 && share->ns > 10 * MILLISECOND)
        *ARRAY_PUSH(arena, &remarks) =
            arena_printf(arena, "about %s without a CPU", text_duration(arena, share->queued_ns));
    else if (known(share->cpu_ns) && share->ns > 10 * MILLISECOND && share->cpu_ns < share->ns / 2)
        *ARRAY_PUSH(arena, &remarks) =
            share->major_faults > 0
                ? text_counted(arena, share->major_faults, "major fault", "major faults")
                : "mostly waiting";
    if (!remarks.count)
        return line->owners;
    return arena_printf(arena, "%s%s(%s)", line->owners, *line->owners ? " " : "",
                        text_join(arena, &remarks, "; "));
}

static void add_row(Document *document, Table *table, const char *label, Bar bar,
                    const char *remark)
{
    Arena *arena = document->arena;
    if (bar.part)
        DOCUMENT_ROW(document, table, label, text_duration(arena, bar.part),
                     text_percent(arena, bar.part, bar.whole), document_phase_bar(document, bar),
                     remark);
}

void view_tally(Document *document, const Tally *tally, bool clears_loader)
{
    static const Column columns[] = {{"", COLUMN_TEXT},
                                     {"", COLUMN_NUMBER},
                                     {"", COLUMN_NUMBER},
                                     {"", COLUMN_BAR},
                                     {"", COLUMN_TEXT}};
    Arena *arena = document->arena;
    Table *table = document_table(document, columns, COUNT_OF(columns));
    Lines lines = {0};
    ARRAY_EACH (phase, &tally->phases)
        if (!clears_loader || !phase_is_loader(phase->phase))
            add_phase(arena, &lines, tally, *phase);
    ARRAY_SORT(&lines, by_time);
    int64_t small_ns = 0, total_ns = tally->total_ns;
    ARRAY_EACH (line, &lines) {
        const Share *share = &line->share;
        if (figure_share(share->ns, 100, total_ns) < SMALL_PERCENT)
            small_ns += share->ns;
        else
            add_row(document, table, line->label,
                    (Bar){phase_words[share->phase].key, share->ns, share->estimated_ns,
                          .whole = total_ns},
                    remark_on(arena, line));
    }
    const PhaseWords *loader = &phase_words[PHASE_LOADER];
    if (clears_loader)
        add_row(document, table, loader->label,
                (Bar){loader->key, tally_trait_ns(tally, TRAIT_LOADER), .whole = total_ns},
                "not the cause");
    add_row(document, table, "everything else", (Bar){NULL, small_ns, .whole = total_ns}, "");
}
