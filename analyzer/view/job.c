#include "view/job.h"

#include "base/text.h"
#include "base/values.h"
#include "model/process/names.h"
#include "view/notes.h"
#include "view/storage.h"
#include "view/wait.h"
#include "view/words.h"

enum {
    HELPERS_NAMED = 6
};

const char *view_ranks_counted(Arena *arena, size_t count)
{
    return text_counted(arena, (int64_t)count, "rank", "ranks");
}

static void view_helpers(Document *document, const Job *job)
{
    Arena *arena = document->arena;
    Strings names = {0};
    for (size_t i = 0; i < job->helpers.count && i < HELPERS_NAMED; i++) {
        const Helper *helper = &job->helpers.items[i];
        const char *name = text_basename(helper->exe);
        *ARRAY_PUSH(arena, &names) =
            helper->count > 1
                ? arena_printf(arena, "%s x %s", text_count(arena, helper->count), name)
                : name;
    }
    if (names.count)
        document_add(document, BLOCK_NOTE, "Left out, as launchers, shells and helpers: %s%s.",
                     text_join(arena, &names, ", "),
                     job->helpers.count > names.count ? " and others" : "");
}

static Strings notes_on(Arena *arena, const Run *run, const Process *typical)
{
    const Job *job = run->job;
    Strings notes = {0};
    if (job->running_count)
        *ARRAY_PUSH(arena, &notes) = arena_printf(
            arena, "%s not been seen to end: still running, or killed after start-up.",
            text_counted(arena, (int64_t)job->running_count, "rank has", "ranks have"));
    if (job->missing.count && job->hosts.count == 1 && !job->pace_setter->summary->node.launched &&
        text_equal(job->launcher, "Open MPI"))
        *ARRAY_PUSH(arena, &notes) =
            "If the missing ranks ran on other hosts, over ssh, the shim did not reach them: put "
            "'firstcall run' after mpirun instead of before it.";
    if (job->sample)
        *ARRAY_PUSH(arena, &notes) =
            arena_printf(arena, "Only ranks %s were to be recorded, and totals are of those alone.",
                         job->sample);
    const Strings *more[] = {&job->notes, typical->complete ? &typical->notes : &(Strings){0},
                             &run->notes, &run->wait->notes};
    for (size_t i = 0; i < COUNT_OF(more); i++)
        ARRAY_EACH (note, more[i])
            *ARRAY_PUSH(arena, &notes) = *note;
    return notes;
}

static void view_context(Document *document, const Job *job, const Wait *wait,
                         const Process *typical)
{
    Arena *arena = document->arena;
    document_add(document, BLOCK_HEADING, "About this job (--rank reports on one rank)");
    document_add(document, BLOCK_NOTE, "%s", words_command(arena, typical));
    document_add(document, BLOCK_NOTE, "%s job%s%s: %s%s on %s.", job->launcher, job->id ? " " : "",
                 job->id ? job->id : "",
                 job->size > (int64_t)job->ranks.count
                     ? arena_printf(arena, "%s of ", text_count(arena, (int64_t)job->ranks.count))
                     : "",
                 view_ranks_counted(arena, (size_t)larger(job->size, (int64_t)job->ranks.count)),
                 job->hosts.count == 1
                     ? job->hosts.items->name
                     : text_counted(arena, (int64_t)job->hosts.count, "host", "hosts"));
    document_add(document, BLOCK_NOTE, "Recorded in %s mode. %s", mode_name(typical->trace->mode),
                 view_wait_bounds(arena, wait));
    view_helpers(document, job);
}

void view_job(Document *document, const Run *run, const Findings *findings, ReportOptions options)
{
    Arena *arena = document->arena;
    const Job *job = run->job;
    const Process *typical = run->processes.items[run->processes.count - 1];
    Verdict verdict = verdict_of(run->wait, job, findings);
    const char *answer = view_wait_lead(arena, run->wait, job, &verdict);
    document->json = value_root(document->command);
    set_text(document->json, "summary", answer);
    document_add(document, BLOCK_LEAD, "%s", answer);
    view_wait_reply(document, run->wait, &verdict, findings);
    Strings notes = notes_on(arena, run, typical);
    view_caveats(document, run->wait, &notes);
    if (job->ready_count > 1)
        document_add(
            document, BLOCK_PARAGRAPH, "The slowest of %s took %s to start, and the median one %s.",
            view_ranks_counted(arena, job->ready_count), text_duration(arena, job->wait.max_ns),
            text_duration(arena, job->wait.median_ns));
    if (verdict.kind != VERDICT_STUCK_RANKS) {
        document_add(document, BLOCK_HEADING, "The wait for rank %lld, which set the pace",
                     (long long)job->pace_setter->number);
        view_wait_budget(document, run->wait, &verdict);
    }
    view_job_detail(document, job, options.rows);
    view_file_systems(document, run->wait, (int64_t)job->hosts.count);
    view_context(document, job, run->wait, typical);
    ARRAY_EACH (note, &typical->method_notes)
        document_add(document, BLOCK_NOTE, "%s", *ARRAY_PUSH(arena, &notes) = *note);
    set_value(document->json, "notes", value_texts(&notes));
    if (options.with_json)
        set_value(document->json, "job", view_job_json(job, typical));
    set_array(document->json, "processes");
}
