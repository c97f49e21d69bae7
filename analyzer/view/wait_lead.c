/* The answer that a report opens with, for a process and a job alike. */

#include "base/text.h"
#include "model/samples/sampled.h"
#include "view/stages.h"
#include "view/wait.h"
#include "view/words.h"

enum {
    WORTH_A_SENTENCE_NS = 10 * MILLISECOND,
    LONG_LUMP_NS = 30 * MILLISECOND
};

static void say(Arena *arena, Strings *sentences, const char *sentence)
{
    if (sentence && *sentence)
        *ARRAY_PUSH(arena, sentences) = sentence;
}

static const char *share_sentence(Arena *arena, const Wait *wait, int64_t ns, bool estimated,
                                  const char *activity)
{
    const char *part = text_duration(arena, ns), *total = text_duration(arena, wait->total_ns);
    if (text_equal(part, total))
        return arena_printf(arena, "Nearly all of this %s start went to %s.", total, activity);
    return arena_printf(arena, "%s%s of this %s start went to %s.", estimated ? "About " : "", part,
                        total, activity);
}

static const char *finding_sentence(Arena *arena, const Wait *wait, const Verdict *verdict)
{
    const Finding *finding = verdict->finding;
    const char *total = text_duration(arena, wait->total_ns);
    if (!finding->summary || finding->cost_ns < MILLISECOND)
        return arena_printf(arena, "Start-up took %s. See the findings below.", total);
    const char *cost = arena_printf(arena, "%s%s", finding->estimated ? "about " : "",
                                    text_duration(arena, finding->cost_ns));
    if (finding->id == FINDING_LATE_RANK || finding->id == FINDING_STRAGGLER)
        return arena_printf(arena, "Start-up took %s, %s the job waited %s for %s.", total,
                            verdict->lies_in_wait ? "of which" : "and", cost, finding->summary);
    const char *activity =
        !finding->others_in
            ? finding->summary
            : arena_printf(arena, "%s on rank %lld, while the other ranks waited in %s",
                           finding->summary, (long long)finding->rank, finding->others_in);
    if (finding->wait_ns >= finding->cost_ns / 2 && finding->wait_ns <= wait->total_ns)
        return share_sentence(arena, wait, finding->wait_ns, finding->estimated, activity);
    return arena_printf(arena, "Start-up took %s. %s, %s went to %s.", total,
                        finding->wait_ns <= finding->cost_ns / 20 ? "After that"
                                                                  : "During and after it",
                        cost, activity);
}

static bool is_estimate(const Lump *lump)
{
    return lump->estimated_ns > lump->ns / 20;
}

/* The largest owner is named alone only if it has 95% of the phase's time. */
static const char *lump_activity(Arena *arena, const Lump *lump)
{
    const Share *top = lump->top;
    if (share_is_unexplained(top))
        return top->phase == PHASE_UNSEEN ? phase_words[PHASE_UNSEEN].activity
                                          : phase_words[PHASE_PROGRAM].activity;
    if (top->ns >= lump->ns - lump->ns / 20 || !top->owner.kind || !phase_words[top->phase].joint)
        return words_share(arena, top->phase, &top->owner);
    const Share *second = lump->second;
    return arena_printf(arena, "%s, above all %s (%s)%s", phase_words[top->phase].label,
                        top->owner.name, text_duration(arena, top->ns),
                        second->owner.kind && second->ns > lump->ns / 20
                            ? arena_printf(arena, " and %s (%s)", second->owner.name,
                                           text_duration(arena, second->ns))
                            : "");
}

static const char *what_to_type_next(const Wait *wait)
{
    return sampled_any(wait->sampled)
               ? "The samples could not say whose it is; -f html draws them as a flame graph."
               : "To see into it, record it again with 'firstcall run', which takes samples.";
}

static const char *floor_sentence(Arena *arena, const Verdict *verdict)
{
    if (!verdict->floor_ns)
        return NULL;
    return arena_printf(arena, "CUDA itself took %s (driver and context), which %s.",
                        text_duration(arena, verdict->floor_ns),
                        verdict->floor_is_usual ? "any CUDA program pays here"
                                                : "is well above what is usual");
}

static void say_answer(Arena *arena, Strings *sentences, const Wait *wait, const Job *job,
                       const Verdict *verdict)
{
    const char *total = text_duration(arena, wait->total_ns);
    const Lump *largest = &verdict->largest;
    const Process *process = wait->subject;
    switch (verdict->kind) {
    case VERDICT_FINDING:
        say(arena, sentences, finding_sentence(arena, wait, verdict));
        return;
    case VERDICT_STUCK_RANKS:
        return;
    case VERDICT_NOTHING:
        say(arena, sentences, arena_printf(arena, "Start-up took %s.", total));
        if (!verdict->end_is_doubtful && !verdict->failed && !verdict->may_go_on &&
            !wait->tree->damage.count && !(job && job->failed.count))
            say(arena, sentences,
                job && job->missing.count ? "The recorded ranks have nothing to fix."
                                          : "There is nothing to fix.");
        if (verdict->launcher_ns > wait->total_ns / 10)
            say(arena, sentences,
                arena_printf(arena, "The launcher took %s, as is usual.",
                             text_duration(arena, verdict->launcher_ns)));
        else if (largest->ns > WORTH_A_SENTENCE_NS && largest->ns > verdict->floor_ns)
            say(arena, sentences,
                arena_printf(arena, "%s%s of it went to %s.", is_estimate(largest) ? "About " : "",
                             text_duration(arena, largest->ns), lump_activity(arena, largest)));
        break;
    case VERDICT_LARGEST:
        say(arena, sentences,
            share_sentence(arena, wait, largest->ns, is_estimate(largest),
                           lump_activity(arena, largest)));
        break;
    case VERDICT_UNEXPLAINED:
        say(arena, sentences,
            arena_printf(arena, "%s of this %s start is unexplained: it went to %s. %s",
                         text_duration(arena, largest->ns), total, lump_activity(arena, largest),
                         what_to_type_next(wait)));
        break;
    }
    if (verdict->kind == VERDICT_NOTHING || verdict->floor_ns > wait->total_ns / 10)
        say(arena, sentences, floor_sentence(arena, verdict));
    if (largest->top && largest->top->phase == PHASE_LOADER &&
        process->trace->mode == MODE_PRELOAD && largest->ns > LONG_LUMP_NS)
        say(arena, sentences, "Only audit mode can say why the loader took so long.");
}

static void say_cause(Arena *arena, Strings *sentences, const Wait *wait, const Job *job,
                      const Verdict *verdict)
{
    const Process *process = wait->subject;
    if (process->trace->mode != MODE_LAUNCHER || wait->tally.unexplained_ns <= wait->total_ns / 2 ||
        verdict->kind == VERDICT_FINDING || !process->outcome) {
        say_answer(arena, sentences, wait, job, verdict);
        return;
    }
    if (process->ending == ENDS_AT_MAIN)
        say(arena, sentences,
            arena_printf(arena, "It took %s to reach main.",
                         text_duration(arena, process->startup_end_ns - process->origin_ns)));
    say(arena, sentences,
        arena_printf(arena, "The whole run took %s. What the time went to could not be seen.",
                     words_whole_run(arena, process)));
}

const char *view_wait_lead(Arena *arena, const Wait *wait, const Job *job, const Verdict *verdict)
{
    Strings sentences = {0};
    say(arena, &sentences, view_wait_trouble(arena, wait, job, verdict));
    if (!verdict->is_stuck ||
        (verdict->lies_in_wait && verdict->finding->cost_ns > wait->total_ns / 3))
        say_cause(arena, &sentences, wait, job, verdict);
    if (verdict->may_go_on && !verdict->is_stuck && verdict->kind != VERDICT_STUCK_RANKS)
        say(arena, &sentences,
            wait->tree->subject->running
                ? "The program is still running, and has shown no steady work yet."
                : "The program was not seen to end, or to begin steady work.");
    if (verdict->end_is_doubtful && verdict->kind == VERDICT_NOTHING)
        say(arena, &sentences,
            arena_printf(
                arena, "The run went on for %s in %s; if that is the wait, --until exit counts it.",
                text_duration(arena, wait->steady.end_ns - wait->end_ns),
                view_steady_work(arena, wait)));
    if (verdict->machine_is_busy)
        say(arena, &sentences,
            arena_printf(arena,
                         "The machine was busy: about %s of the start was spent without a CPU.",
                         text_duration(arena, wait->tally.queued_ns)));
    if (known(wait->stopped_ns))
        say(arena, &sentences,
            arena_printf(arena,
                         "firstcall stopped the command after %s, as --stop-after-startup asked.",
                         text_duration(arena, wait->stopped_ns - wait->start_ns)));
    if (job && job->missing.count)
        say(arena, &sentences,
            arena_printf(arena, "There is no recording of %s.",
                         job_rank_words(arena, &job->missing)));
    return text_join(arena, &sentences, " ");
}
