#include <sys/wait.h>

#include "base/text.h"
#include "model/samples/sampled.h"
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

static const char *how_it_ended(Arena *arena, const Node *node)
{
    int status = (int)node->wait_status;
    return WIFSIGNALED(status)
               ? arena_printf(arena, "was killed by signal %d (%s)", WTERMSIG(status),
                              strsignal(WTERMSIG(status)))
               : arena_printf(arena, "failed with exit status %d", WEXITSTATUS(status));
}

static const char *stuck_sentence(Arena *arena, const Wait *wait, const Verdict *verdict)
{
    const Process *process = wait->subject;
    const Node *subject = wait->tree->subject;
    const char *total = text_duration(arena, wait->total_ns);
    if (process->trace->damage)
        return arena_printf(
            arena, "The recording stops after %s, so how start-up ended is not known: %s.",
            text_duration(arena, process->trace->last_ns - wait->start_ns), process->trace->damage);
    const char *spool = process_variable(process, "FIRSTCALL_SPOOL");
    if (process->trace->mode == MODE_LAUNCHER && !process->outcome && spool && !subject->running)
        return arena_printf(arena,
                            "The launcher was killed before it moved the program's files out of "
                            "the spool, %s on %s.",
                            spool, process->host);
    if (process->trace->mode == MODE_LAUNCHER && !process->outcome)
        return subject->running
                   ? arena_printf(arena, "After %s the program is still running.", total)
                   : "The program's launcher was killed, and the shim could not enter it.";
    const char *opening = wait->end.kind == END_UNFINISHED
                              ? arena_printf(arena, "Start-up did not finish: after %s", total)
                              : arena_printf(arena, "Start-up took %s, but later", total);
    if (!process->stopped)
        return arena_printf(arena, "%s the process %s.", opening,
                            known(process->trace->main_ns) ? "was no longer seen"
                                                           : "was still before main, and left");
    if (!known(verdict->stuck_ns))
        return arena_printf(arena,
                            "%s the process was %s. It was killed there or is still running, and "
                            "how long it stayed is not known.",
                            opening, process->stopped);
    return arena_printf(arena, "%s the process %s %s, %s for %s%s.", opening,
                        subject->running ? "is" : "was", process->stopped,
                        subject->running ? "and has been" : "where it had been",
                        subject->end_seen || subject->running ? "" : "up to ",
                        text_duration(arena, verdict->stuck_ns));
}

const char *view_wait_trouble(Arena *arena, const Wait *wait, const Verdict *verdict)
{
    Strings sentences = {0};
    const Node *failed = verdict->failed;
    if (verdict->is_stuck)
        say(arena, &sentences, stuck_sentence(arena, wait, verdict));
    if (failed && verdict->is_stuck)
        say(arena, &sentences,
            arena_printf(arena, "Then %s %s.", failed->name, how_it_ended(arena, failed)));
    else if (failed)
        say(arena, &sentences,
            arena_printf(arena, "%s %s after %s.", failed->name, how_it_ended(arena, failed),
                         text_duration(arena, failed->end_ns - wait->start_ns)));
    return text_join(arena, &sentences, " ");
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

static const char *finding_sentence(Arena *arena, const Wait *wait, const Finding *finding)
{
    const char *total = text_duration(arena, wait->total_ns);
    int64_t slack_ns = finding->cost_ns / 20;
    if (!finding->summary)
        return arena_printf(arena, "Start-up took %s. See the findings below.", total);
    if (finding->wait_ns >= finding->cost_ns - slack_ns)
        return share_sentence(arena, wait, finding->wait_ns, finding->estimated, finding->summary);
    return arena_printf(arena, "Start-up took %s. %s, %s%s went to %s.", total,
                        finding->wait_ns <= slack_ns ? "After that" : "During and after it",
                        finding->estimated ? "about " : "", text_duration(arena, finding->cost_ns),
                        finding->summary);
}

static bool is_estimate(const Lump *lump)
{
    return lump->estimated_ns > lump->ns / 20;
}

/* The owner is named alone only if the time is all its own. */
static const char *lump_activity(Arena *arena, const Lump *lump)
{
    const WaitShare *top = lump->top;
    if (wait_is_unexplained(top->phase, &top->owner))
        return top->phase == PHASE_UNSEEN ? phase_words[PHASE_UNSEEN].activity
                                          : phase_words[PHASE_PROGRAM].activity;
    if (top->ns >= lump->ns - lump->ns / 20 || !top->owner.kind || !phase_words[top->phase].joint)
        return words_share(arena, top->phase, &top->owner);
    const WaitShare *second = lump->second;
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

static void say_answer(Arena *arena, Strings *sentences, const Wait *wait, const Verdict *verdict)
{
    const char *total = text_duration(arena, wait->total_ns);
    const Lump *largest = &verdict->largest;
    const Process *process = wait->subject;
    switch (verdict->kind) {
    case VERDICT_FINDING:
        say(arena, sentences, finding_sentence(arena, wait, verdict->finding));
        return;
    case VERDICT_NOTHING:
        say(arena, sentences, arena_printf(arena, "Start-up took %s.", total));
        if (!verdict->runs_on && !verdict->failed && !verdict->may_go_on)
            say(arena, sentences, "There is nothing to fix.");
        if (largest->ns > WORTH_A_SENTENCE_NS && largest->ns > verdict->floor_ns)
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

const char *view_wait_lead(Arena *arena, const Wait *wait, const Verdict *verdict)
{
    const char *trouble = view_wait_trouble(arena, wait, verdict);
    if (verdict->is_stuck)
        return trouble;
    Strings sentences = {0};
    say(arena, &sentences, trouble);
    const Process *process = wait->subject;
    if (process->trace->mode == MODE_LAUNCHER && wait->unexplained_ns > wait->total_ns / 2 &&
        verdict->kind != VERDICT_FINDING) {
        if (wait->end.kind == END_MAIN)
            say(arena, &sentences,
                arena_printf(arena, "Start-up took %s, to main.",
                             text_duration(arena, wait->total_ns)));
        say(arena, &sentences,
            arena_printf(arena, "The whole run took %s.%s", words_whole_run(arena, process),
                         verdict->runs_on ? "" : " What the time went to could not be seen."));
    } else {
        say_answer(arena, &sentences, wait, verdict);
    }
    if (verdict->may_go_on)
        say(arena, &sentences,
            wait->tree->subject->running
                ? "The program is still running, and has done no GPU work yet."
                : "The program was not seen to end, or to do GPU work.");
    if (verdict->runs_on)
        say(arena, &sentences,
            arena_printf(arena,
                         "The run went on for %s more with no GPU work, and %s%s of that went to "
                         "%s; --until exit counts it all.",
                         text_duration(arena, wait->run_end_ns - wait->end_ns),
                         is_estimate(&verdict->later) ? "about " : "",
                         text_duration(arena, verdict->later.ns),
                         lump_activity(arena, &verdict->later)));
    return text_join(arena, &sentences, " ");
}
