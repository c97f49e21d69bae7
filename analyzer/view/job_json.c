/* The `job` key of a report's JSON. report.schema.json describes it. */
#include "base/values.h"
#include "model/process/names.h"
#include "view/job.h"

enum {
    SLOWEST_LISTED = 32,
    MISSING_LISTED = 100000
};

static void set_spread(json_t *object, const Spread *spread)
{
    set_figure(object, "min_ns", spread->min_ns);
    set_figure(object, "median_ns", spread->median_ns);
    set_figure(object, "p95_ns", spread->p95_ns);
    set_figure(object, "max_ns", spread->max_ns);
}

static void append_figure(json_t *array, int64_t figure)
{
    json_array_append_new(array, value_figure(figure));
}

static void set_ranks(json_t *object, const char *key, const RankNumbers *ranks, size_t most)
{
    json_t *list = set_array(object, key);
    for (size_t i = 0; i < ranks->count && i < most; i++)
        append_figure(list, ranks->items[i]);
}

static void set_phases(json_t *list, const Spread *phases, const bool *estimated)
{
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        if (phases[phase].max_ns <= 0)
            continue;
        json_t *object = append_object(list);
        set_text(object, "phase", phase_words[phase].key);
        set_flag(object, "estimated", estimated && estimated[phase]);
        set_spread(object, &phases[phase]);
    }
}

static json_t *add_named_spread(json_t *list, const char *key, const char *name, size_t rank_count,
                                const Spread *spread)
{
    json_t *object = append_object(list);
    set_text(object, key, name);
    set_figure(object, "rank_count", (int64_t)rank_count);
    set_spread(object, spread);
    return object;
}

static void set_parts(json_t *root, const Job *job)
{
    set_phases(set_array(root, "phases"), job->phases, job->estimated);
    set_phases(set_array(root, "after_startup"), job->later, NULL);
    json_t *libraries = set_array(root, "libraries");
    ARRAY_EACH (cost, &job->libraries)
        set_text(add_named_spread(libraries, "path", cost->name, cost->rank_count, &cost->time),
                 "phase", cost->time.max_ns ? phase_words[cost->phase].key : NULL);
}

static void set_costs(json_t *list, const JobCosts *costs)
{
    ARRAY_EACH (cost, costs)
        add_named_spread(list, "name", cost->name, cost->rank_count, &cost->time);
}

static void set_spreads(json_t *root, const Job *job)
{

    set_costs(set_array(root, "calls"), &job->calls);
    json_t *hosts = set_array(root, "hosts"), *wait = set_object(root, "wait");
    set_spread(set_object(wait, "total"), &job->wait);
    set_parts(wait, job);
    set_costs(set_array(wait, "packages"), &job->packages);
    ARRAY_EACH (host, &job->hosts)
        add_named_spread(hosts, "name", host->name, host->rank_count, &host->wait);
}

static void set_paths(json_t *object, const char *key, const LibraryList *files)
{
    json_t *list = set_array(object, key);
    ARRAY_EACH (file, files)
        json_array_append_new(list, value_text((*file)->path));
}

static void set_excess(json_t *object, const Rank *rank)
{
    set_figure(object, "excess_ns", rank->excess_ns);
    set_text(object, "phase",
             rank->slow_phase < PHASE_COUNT ? phase_words[rank->slow_phase].key : NULL);
    set_text(object, "library", rank->slow_library);
}

static void set_odd_ranks(json_t *root, const Job *job)
{
    json_t *list = set_array(root, "slowest_ranks");
    for (size_t i = 0; i < job->slowest.count && i < SLOWEST_LISTED; i++) {
        const Rank *rank = job->slowest.items[i];
        json_t *object = append_object(list);
        set_figure(object, "rank", rank->number);
        set_text(object, "host", rank->summary->node.host);
        set_figure(object, "startup_ns", rank->summary->node.startup_ns);

        json_t *wait = set_object(object, "wait");
        set_figure(wait, "total_ns", rank->summary->wait->total_ns);
        set_excess(wait, rank);
        set_text(wait, "package", rank->slow_package);
        set_flag(object, "straggler", rank->straggler);
    }
    set_figure(root, "pace_rank", job->pace_setter->number);
    set_ranks(root, "late_ranks", &job->lateness.late, MISSING_LISTED);
    set_figure(root, "missing_count", (int64_t)job->missing.count);
    set_ranks(root, "missing_ranks", &job->missing, MISSING_LISTED);
    list = set_array(root, "stuck");
    ARRAY_EACH (stuck, &job->stuck) {
        json_t *object = append_object(list);
        set_text(object, "where", stuck->where);
        set_ranks(object, "ranks", &stuck->ranks, SIZE_MAX);
    }
    list = set_array(root, "library_variants");
    ARRAY_EACH (variant, &job->variants) {
        json_t *object = append_object(list);
        set_ranks(object, "ranks", &variant->ranks, SIZE_MAX);
        set_paths(object, "extra", &variant->extra);
        set_paths(object, "lacking", &variant->lacking);
    }
}

static void set_gpus(json_t *list, const Job *job)
{
    ARRAY_EACH (gpu, &job->gpus) {
        json_t *object = append_object(list);
        set_text(object, "host", job->hosts.items[gpu->host].name);
        set_text(object, "uuid", gpu->seen.uuid);
        set_text(object, "name", gpu->seen.name);
        set_value(object, "mps", known(gpu->seen.mps) ? json_boolean(gpu->seen.mps) : json_null());
        set_ranks(object, "ranks", &gpu->ranks, SIZE_MAX);
    }
}

static void set_probes(json_t *probes, const Job *job)
{
    set_figure(probes, "failed", job->failed_probes);
    set_figure(probes, "failed_ns", job->failed_ns);
    set_figure(probes, "per_second", job->probes_per_second);
    json_t *list = set_array(probes, "directories");
    ARRAY_EACH (directory, &job->directories) {
        json_t *object = append_object(list);
        set_text(object, "path", directory->totals.path);
        set_text(object, "rule", search_rule_name(directory->totals.rule));
        set_text(object, "filesystem", directory->filesystem);
        set_figure(object, "failed_probes", directory->totals.failed_probes);
        set_figure(object, "failed_ns", directory->totals.failed_ns);
    }
}

static void set_columns(json_t *phases, const Job *job)
{
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        bool occurs = false;
        ARRAY_EACH (rank, &job->ranks)
            occurs = occurs || rank->summary->wait->phase_ns[phase];
        json_t *column = occurs ? set_array(phases, phase_words[phase].key) : NULL;
        for (size_t i = 0; occurs && i < job->ranks.count; i++)
            append_figure(column, job->ranks.items[i].summary->wait->phase_ns[phase]);
    }
}

/* Parallel arrays, which take a tenth of the room of an object for each rank. */
static void set_matrix(json_t *matrix, const Job *job)
{
    json_t *numbers = set_array(matrix, "rank"), *locals = set_array(matrix, "local_rank");
    json_t *hosts = set_array(matrix, "host"), *pids = set_array(matrix, "pid");
    json_t *totals = set_array(matrix, "startup_ns"), *waits = set_array(matrix, "wait_ns");
    json_t *queued = set_array(matrix, "queued_ns");
    ARRAY_EACH (rank, &job->ranks) {
        append_figure(queued, rank->summary->wait->queued_ns);
        append_figure(numbers, rank->number);
        append_figure(locals, rank->summary->place.local_rank);
        append_figure(hosts, (int64_t)rank->host);
        append_figure(pids, rank->summary->node.pid);
        append_figure(totals, rank->summary->ending != ENDS_UNFINISHED &&
                                      (rank->ready || rank->summary->ending == ENDS_WITH_WORK)
                                  ? rank->summary->node.startup_ns
                                  : UNKNOWN);
        append_figure(waits, rank->ready ? rank->summary->wait->total_ns : UNKNOWN);
    }

    set_columns(set_object(matrix, "wait_phase_ns"), job);
}

json_t *view_job_json(const Job *job, const Process *typical)
{
    json_t *root = json_object();
    set_text(root, "id", job->id);
    set_text(root, "launcher", job->launcher);
    set_text(root, "exe", job->exe);
    set_value(root, "command", value_texts(&typical->trace->arguments));
    set_figure(root, "size", job->size);
    set_figure(root, "rank_count", (int64_t)job->ranks.count);
    set_figure(root, "host_count", (int64_t)job->hosts.count);
    set_figure(root, "examined_count", smaller((int64_t)job->ranks.count, JOB_RANKS_EXAMINED));
    set_text(root, "sampled_ranks", job->sample);
    set_spreads(root, job);
    set_odd_ranks(root, job);
    set_gpus(set_array(root, "gpus"), job);
    set_probes(set_object(root, "probes"), job);
    json_t *helpers = set_array(root, "helpers");
    ARRAY_EACH (helper, &job->helpers) {
        json_t *object = append_object(helpers);
        set_text(object, "exe", helper->exe);
        set_figure(object, "count", helper->count);
    }
    set_matrix(set_object(root, "ranks"), job);
    return root;
}
