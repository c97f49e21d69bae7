/* What a report says first of a program or ranks that failed, hung or were stopped. */
#include <sys/wait.h>

#include "base/text.h"
#include "view/job.h"
#include "view/wait.h"

static const char *how_it_ended(Arena *arena, const Node *node)
{
    int status = (int)node->wait_status;
    return WIFSIGNALED(status)
               ? text_wait_status(arena, status)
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

static const char *stuck_ranks_sentence(Arena *arena, const Job *job)
{
    const Stuck *first = job->stuck.items;
    const Lateness *lateness = &job->lateness;
    const char *opening = arena_printf(arena, "Start-up did not finish on %s of %s",
                                       text_count(arena, (int64_t)job->stuck_count),
                                       view_ranks_counted(arena, job->ranks.count));
    int64_t others = (int64_t)(job->stuck_count - first->ranks.count);
    const char *rest = "";
    if (lateness->open && lateness->last) {
        int64_t waiting = (int64_t)(job->ranks.count - lateness->late.count);
        rest = arena_printf(arena, ", and had not come to %s, where %s waiting", lateness->call,
                            text_counted(arena, waiting, "other was", "others were"));
    } else if (job->stuck.count == 2) {
        rest = arena_printf(arena, ", and %s %s", text_counted(arena, others, "other", "others"),
                            first[1].where);
    }
    return arena_printf(arena, "%s: %s %s last seen %s%s.", opening,
                        job_rank_words(arena, &first->ranks),
                        first->ranks.count == 1 ? "was" : "were", first->where, rest);
}

static const char *failed_ranks_sentence(Arena *arena, const Job *job)
{
    const Rank *first = job_rank_numbered(job, job->failed.items[0]);
    RankNumbers others = {job->failed.items + 1, job->failed.count - 1, 0};
    return arena_printf(
        arena, "Rank %lld on %s %s%s.", (long long)first->number, first->summary->node.host,
        how_it_ended(arena, &first->summary->node),
        others.count ? arena_printf(arena, ", and %s failed too", job_rank_words(arena, &others))
                     : "");
}

const char *view_damage(Arena *arena, const ProcessTree *tree, const char *told)
{
    Strings untold = {0};
    ARRAY_EACH (damage, &tree->damage)
        if (!text_equal(*damage, told))
            *ARRAY_PUSH(arena, &untold) = *damage;
    if (!untold.count)
        return NULL;
    int64_t others = (int64_t)untold.count - 1;
    return arena_printf(
        arena, "Part of the recording is lost or damaged: %s%s.", untold.items[0],
        others ? arena_printf(arena, ", and %s damaged too",
                              text_counted(arena, others, "other file is", "other files are"))
               : "");
}

const char *view_wait_trouble(Arena *arena, const Wait *wait, const Job *job,
                              const Verdict *verdict)
{
    Strings sentences = {0};
    bool has_stuck_ranks = verdict->kind == VERDICT_STUCK_RANKS,
         has_failed_ranks = job && job->failed.count;
    const Node *failed = has_stuck_ranks || has_failed_ranks ? NULL : verdict->failed;
    bool reports_stuck_subject = verdict->is_stuck && !has_stuck_ranks;
    const char *damage =
        view_damage(arena, wait->tree, reports_stuck_subject ? wait->subject->trace->damage : NULL);
    if (damage)
        *ARRAY_PUSH(arena, &sentences) = damage;
    if (has_failed_ranks)
        *ARRAY_PUSH(arena, &sentences) = failed_ranks_sentence(arena, job);
    if (has_stuck_ranks || verdict->is_stuck)
        *ARRAY_PUSH(arena, &sentences) = has_stuck_ranks ? stuck_ranks_sentence(arena, job)
                                                         : stuck_sentence(arena, wait, verdict);
    if (failed)
        *ARRAY_PUSH(arena, &sentences) =
            verdict->is_stuck
                ? arena_printf(arena, "Then %s %s.", failed->name, how_it_ended(arena, failed))
                : arena_printf(arena, "%s %s after %s.", failed->name, how_it_ended(arena, failed),
                               text_duration(arena, failed->end_ns - wait->start_ns));
    return text_join(arena, &sentences, " ");
}
