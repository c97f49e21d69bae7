#include "load/load.h"

#include "base/text.h"
#include "load/choice.h"
#include "load/family.h"
#include "load/ranks.h"
#include "model/tree/damage.h"

typedef struct {
    Arena *arena;
    const Selection *selection;
    Scan scan;
    Rosters all, rosters; /* the second has only those of the selected job */
    Run *run;
    Error *error;
} Load;

static void add_note(const Load *load, const char *note)
{
    *ARRAY_PUSH(load->arena, &load->run->notes) = note;
}

static bool load_all(const Load *load)
{
    return run_read(load->arena, NULL, NULL, load->run, load->error);
}

/* Whether `other` may have come before the process in its command. That is any process of the
 * recording but the other ranks. */
static bool may_lead_to(const Summary *other, const Summary *summary)
{
    bool same_job = summary->place.batch_id && other->place.batch_id == summary->place.batch_id;
    if (other->node.directory != summary->node.directory && !same_job)
        return false;
    if (other->place.size > 1)
        return other->node.host == summary->node.host &&
               (other->place.rank == summary->place.rank || !roster_same_launch(other, summary));
    return !known(other->place.rank) || !roster_same_launch(other, summary) ||
           other->place.rank == summary->place.rank;
}

static bool leads_to_any(const Summary *other, const Summaries *ranks)
{
    ARRAY_EACH (rank, ranks)
        if (may_lead_to(other, *rank))
            return true;
    return false;
}

static bool load_with_peers(Arena *arena, const Scan *scan, const Summary *summary,
                            const Summaries *peers, Run *run, Error *error)
{
    ARRAY_EACH (peer, peers)
        *ARRAY_PUSH(arena, &run->peer_files) = (*peer)->node.file;
    FirstFiles pids = {0};
    run->source = scan->source;
    run->path = scan->source->path;
    ARRAY_EACH (other, &scan->summaries)
        if ((!pids.count || pids.items[pids.count - 1] != (*other)->node.first_file) &&
            (*other == summary || may_lead_to(*other, summary) || leads_to_any(*other, peers)))
            *ARRAY_PUSH(arena, &pids) = (*other)->node.first_file;
    return run_read(arena, &pids, summary->node.file, run, error);
}

bool load_pace_setter(Arena *arena, const Scan *scan, const Job *job, Run *run, Error *error)
{
    Summaries peers = job_peers(arena, job);
    run->job = (Job *)job;
    return load_with_peers(arena, scan, job->pace_setter->summary, &peers, run, error);
}

static bool load_one(const Load *load, const Summary *summary)
{
    run_note_skipped(load->arena, &load->scan.problems, &load->run->notes);
    return load_with_peers(load->arena, &load->scan, summary, &(Summaries){0}, load->run,
                           load->error);
}

/* "; it has ranks 0-3 on gpu01 to gpu02" */
static const char *what_there_is(Arena *arena, const Roster *roster)
{
    RankNumbers ranks = {0};
    const char *first = roster->ranks.items[0]->node.host, *last = first;
    ARRAY_EACH (rank, &roster->ranks) {
        if (!(*rank)->damage)
            *ARRAY_PUSH(arena, &ranks) = (*rank)->place.rank;
        first = strverscmp((*rank)->node.host, first) < 0 ? (*rank)->node.host : first;
        last = strverscmp((*rank)->node.host, last) > 0 ? (*rank)->node.host : last;
    }
    return !ranks.count
               ? ""
               : arena_printf(arena, "; it has %s on %s%s%s", job_rank_words(arena, &ranks), first,
                              first == last ? "" : " to ", first == last ? "" : last);
}

static bool fail_to_match(const Load *load, const Roster *roster)
{
    const Selection *selection = load->selection;
    const char *path = load->run->path;
    if (selection->pid)
        return FAIL(load->error, "%s holds no process with pid %lld", path,
                    (long long)selection->pid);
    return FAIL(load->error, "%s holds no %s%s%s%s%s", path, selection->ranks ? "rank " : "process",
                selection->ranks ? selection->ranks : "", selection->hosts ? " on " : "",
                selection->hosts ? selection->hosts : "",
                roster ? what_there_is(load->arena, roster) : "");
}

/* Loads one of the selected processes: the last with the selected pid, or else the likeliest to be
 * the program. */
static bool load_best_match(const Load *load)
{
    const Summary *best = NULL;
    ARRAY_EACH (each, &load->scan.summaries) {
        if (!selection_takes(load->selection, *each))
            continue;
        int order = !best                  ? 1
                    : load->selection->pid ? 0
                                           : ORDER((*each)->node.purpose, best->node.purpose);
        order = order || load->selection->pid ? order : ORDER((*each)->interest, best->interest);
        best = order > 0 || (!order && (*each)->node.real_time_ns > best->node.real_time_ns) ? *each
                                                                                             : best;
    }
    return best ? load_one(load, best) : fail_to_match(load, NULL);
}

static bool takes_any(const Selection *selection, const Roster *roster)
{
    ARRAY_EACH (rank, &roster->ranks)
        if (!(*rank)->damage && selection_takes(selection, *rank))
            return true;
    return false;
}

static bool load_job(const Load *load, const Roster *roster, int64_t job_count)
{
    Arena *arena = load->arena;
    Run *run = load->run;
    Job *job = ranks_build_job(arena, &load->scan, roster, load->selection);
    if (!job)
        return selection_narrows(load->selection) && !takes_any(load->selection, roster)
                   ? fail_to_match(load, roster)
                   : load_best_match(load);
    if (job_count > 1)
        add_note(load, arena_printf(
                           arena,
                           "The recording also holds %s; this is %s. --survey lists them all, "
                           "and --job chooses one.",
                           run->launch_pid
                               ? text_counted(arena, job_count - 1, "other job", "other jobs")
                               : text_counted(arena, job_count - 1, "earlier job", "earlier jobs"),
                           run->launch_pid ? "the one just run" : "the latest"));
    if (selection_narrows(load->selection) && job->ranks.count == 1 && !job->missing.count)
        return load_one(load, job->pace_setter->summary);
    run_note_skipped(arena, &load->scan.problems, &run->notes);
    if (!load_pace_setter(arena, &load->scan, job, run, load->error))
        return false;
    run->processes.count = 1;
    job_find_helpers(arena, job, &load->scan.summaries, &load->all);
    Process *median = job->median == job->pace_setter
                          ? NULL
                          : scan_reload(arena, run->source, job->median->summary);
    if (median)
        *ARRAY_PUSH(arena, &run->processes) = median;
    return true;
}

static bool load_latest(const Load *load)
{
    const Selection *selection = load->selection;
    int64_t job_count = 0;
    const Summary *own = choice_own_launch(&load->scan.summaries, selection->launch_pid);
    const Roster *roster = choice_of_job(&load->rosters, own, &job_count);
    if (!roster && !selection->ranks && !selection->hosts && !selection->job)
        return load_all(load) &&
               (!selection->pid || run_choose_pid(load->run, selection->pid, load->error));
    if (!roster || selection->pid)
        return load_best_match(load);
    if (selection->job || selection_narrows(selection) ||
        !choice_is_outdated(&load->scan.summaries, roster, own))
        return load_job(load, roster, job_count);
    add_note(load, "The directory also holds an earlier parallel job; this is the latest run.");
    return load_all(load);
}

static bool find_rosters(Load *load)
{
    load->all = rosters_find(load->arena, &load->scan.summaries);
    ARRAY_EACH (roster, &load->all)
        if (selection_takes_job(load->selection, roster->ranks.items[0]))
            *ARRAY_PUSH(load->arena, &load->rosters) = *roster;
    return load->rosters.count || !load->selection->job ||
           FAIL(load->error, "%s holds no job %s; --survey lists its jobs", load->run->path,
                load->selection->job);
}

static bool note_damage(const Load *load)
{
    load->run->tree.source = load->scan.source;
    damage_find(load->arena, &load->run->tree, &load->scan.problems);
    return true;
}

bool load_source(Arena *arena, const Source *source, const Selection *selection, Run *run,
                 SiteJobs *site, Error *error)
{
    *run = (Run){.path = source->path,
                 .window = selection->window,
                 .launch_pid = selection->launch_pid,
                 .source = source};
    Load load = {arena, selection, scan_within(arena, source, &selection->window), .run = run,
                 .error = error};
    ARRAY_EACH (note, &source->notes)
        add_note(&load, *note);
    if (!load.scan.summaries.count)
        return load_all(&load) && note_damage(&load);
    if (!find_rosters(&load))
        return false;
    /* One file was asked for by name, so the rest of its job is not missing. */
    if (text_equal(source->files.items[0], source->path) && !selection->must_survey)
        load.rosters.count = 0;
    if (!selection->must_survey && !(selection->may_survey && !selection->ranks &&
                                     !selection->pid && choice_is_tree(&load.rosters)))
        return load_latest(&load) && note_damage(&load);
    note_damage(&load);
    run_note_skipped(arena, &load.scan.problems, &run->notes);
    family_find(arena, &load.scan.summaries, &load.rosters);
    *site = (SiteJobs){load.scan, load.rosters};
    return true;
}

bool load_path(Arena *arena, const char *path, const Selection *selection, Run *run, Error *error)
{
    Source *source = ARENA_NEW(arena, Source);
    SiteJobs none = {0};
    *run = (Run){.path = path};
    return source_open(arena, path, source, error) &&
           load_source(arena, source, selection, run, &none, error);
}

bool run_load(Arena *arena, const char *path, Run *run, Error *error)
{
    return load_path(arena, path, &(Selection){0}, run, error);
}
