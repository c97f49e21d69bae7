/* The tables of a wait. */
#include "view/wait.h"

#include "base/text.h"
#include "view/findings.h"
#include "view/stages.h"
#include "view/tally.h"
#include "view/words.h"

enum {
    NAMED_PERCENT = 10, /* of its step, for a part to be named */
    OPENED_PERCENT = 10 /* of the wait, for a step to be opened up */
};

/* "The first CUDA call, cudaFree, took 410 ms: context 250 ms, driver init 120 ms." */
static const char *first_call_sentence(Arena *arena, const Process *process)
{
    const FirstCall *call = &process->first_call;
    Tally tally = tally_of_process(arena, process, call->start_ns, call->end_ns);
    const char *name = words_first_call(process);
    Strings parts = {0};
    ARRAY_EACH (phase, &tally.phases) {
        bool has_owner = phase_words[phase->phase].joint && phase->owner.kind;
        if (figure_share(phase->ns, 100, tally.total_ns) >= NAMED_PERCENT)
            *ARRAY_PUSH(arena, &parts) =
                arena_printf(arena, "%s %s%s", phase_words[phase->phase].label,
                             words_duration(arena, phase->ns, phase->estimated_ns > phase->ns / 20),
                             has_owner ? arena_printf(arena, " (%s)", phase->owner.name) : "");
    }
    return arena_printf(arena, "The first CUDA call%s took %s: %s.",
                        name ? arena_printf(arena, ", %s,", name) : "",
                        text_duration(arena, tally.total_ns), text_join(arena, &parts, ", "));
}

void view_wait_reply(Document *document, const Wait *wait, const Verdict *verdict,
                     const Findings *findings)
{
    Arena *arena = document->arena;
    document->priority = PRIORITY_TABLE;
    view_stages(document, wait);
    view_wait_json(document, wait);
    document->priority = PRIORITY_CONTEXT;
    if (verdict->first_call_matters)
        document_add(document, BLOCK_NOTE, "%s", first_call_sentence(arena, wait->subject));
    if (verdict->loader_is_suspect)
        document_add(document, BLOCK_NOTE,
                     "The dynamic loader is not the cause: search, mapping and relocation took %s.",
                     text_duration(arena, tally_trait_ns(&wait->tally, TRAIT_LOADER)));
    view_findings(document, findings, verdict->finding);
}

void view_wait_budget(Document *document, const Wait *wait, const Verdict *verdict)
{
    if (wait->total_ns && tally_phase_ns(&wait->tally, PHASE_UNSEEN) < wait->total_ns)
        view_tally(document, &wait->tally, verdict->loader_is_cleared);
}

static void view_programs(Document *document, const Wait *wait, size_t rows)
{
    static const Column columns[] = {{"program", COLUMN_TEXT},
                                     {"runs", COLUMN_NUMBER},
                                     {"waited for", COLUMN_NUMBER},
                                     {"lifetime", COLUMN_NUMBER},
                                     {"started by", COLUMN_TEXT},
                                     {"first pid", COLUMN_NUMBER},
                                     {"", COLUMN_TEXT}};
    Arena *arena = document->arena;
    if (!wait->programs.count)
        return;
    document_add(document, BLOCK_HEADING, "Other processes (--pid reports on one)");
    Table *table = document_table(document, columns, COUNT_OF(columns));
    for (size_t i = 0; i < wait->programs.count && i < rows; i++) {
        const ProgramGroup *group = &wait->programs.items[i];
        const Node *first = group->first;
        DOCUMENT_ROW(document, table, group->name, text_count(arena, group->count),
                     text_duration(arena, group->waited_ns ? group->waited_ns : UNKNOWN),
                     text_duration(arena, group->lifetime_ns), group->started_by,
                     arena_printf(arena, "%lld", (long long)first->pid),
                     first->stopped  ? arena_printf(arena, "last seen %s", first->stopped)
                     : first->forked ? "forked"
                     : !first->file  ? "not recorded"
                                     : "");
    }
    if (wait->programs.count > rows)
        document_add(document, BLOCK_NOTE, "and %s more",
                     text_count(arena, (int64_t)(wait->programs.count - rows)));
}

static void view_within(Document *document, const Wait *wait, size_t rows)
{
    static const Column columns[] = {{"", COLUMN_TEXT}, {"", COLUMN_NUMBER}, {"", COLUMN_TEXT}};
    Arena *arena = document->arena;
    Table *table = NULL;
    ARRAY_EACH (share, &wait->tally.shares) {
        if (figure_share(share->ns, 100, wait->total_ns) < OPENED_PERCENT ||
            share->ns < 100 * MILLISECOND || phase_is_cuda_floor(share->phase) ||
            share->phase == PHASE_BYTECODE)
            continue;
        const char *step = words_share(arena, share->phase, &share->owner);
        for (size_t i = 0; share->parts && i < share->parts->shares.count && i < rows - rows / 2;
             i++) {
            const Share *part = &share->parts->shares.items[i];
            if (figure_share(part->ns, 100, share->ns) < NAMED_PERCENT ||
                share_is_unexplained(part) ||
                (phase_is(share->phase, TRAIT_OTHER_PROGRAM) &&
                 part->ns > share->ns - share->ns / 20))
                continue;
            if (!table) {
                document_add(document, BLOCK_HEADING, "Within the longest steps");
                table = document_table(document, columns, COUNT_OF(columns));
            }
            DOCUMENT_ROW(document, table, step, words_duration(arena, part->ns, part->estimated_ns),
                         words_share(arena, part->phase, &part->owner));
            step = "";
        }
    }
}

void view_wait_detail(Document *document, const Wait *wait, size_t rows)
{
    view_within(document, wait, rows);
    if (wait->later.total_ns > larger(wait->total_ns / 10, 100 * MILLISECOND)) {
        document_add(document, BLOCK_HEADING, "The %s after the start",
                     text_duration(document->arena, wait->later.total_ns));
        view_tally(document, &wait->later, false);
    }
    view_programs(document, wait, rows);
}

const char *view_wait_bounds(Arena *arena, const Wait *wait)
{
    const Node *subject = wait->tree->subject, *root = tree_root(subject);
    const char *from = wait->window.from == FROM_LAUNCH && root != subject
                           ? arena_printf(arena, "the start of %s", root->name)
                       : subject->forked ? "fork"
                                         : "exec";
    return arena_printf(arena, "Start-up runs from %s to %s.", from, words_wait_end(arena, wait));
}
