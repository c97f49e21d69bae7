#include "findings/job/findings.h"

#include "base/keyed.h"
#include "base/text.h"
#include "findings/job/rank_review.h"
#include "findings/job/rules.h"
#include "findings/rules.h"
#include "model/process/files.h"

typedef struct {
    const Rank *rank;
    int64_t cost_ns;
} Sighting;

/* One finding, on each rank that has it. */
typedef struct {
    const char *key;
    ARRAY(Sighting) sightings;
} Case;

typedef ARRAY(Case) Cases;

typedef struct {
    Arena *arena;
    const Job *job;
    const Wait *wait;
    size_t examined;
    Map reviewed; /* RankFindings, of the ranks whose words are used */
} Inquiry;

static const RankFindings *findings_of(Inquiry *inquiry, const Rank *rank)
{
    void **place = map_at(inquiry->arena, &inquiry->reviewed, rank->summary->file);
    if (!*place) {
        RankFindings *findings = *place = ARENA_NEW(inquiry->arena, RankFindings);
        *findings = rank_review(inquiry->arena, inquiry->job, inquiry->wait, rank);
    }
    return *place;
}

static Cases collect_cases(Inquiry *inquiry, const RankList *sample)
{
    Arena *arena = inquiry->arena;
    Cases cases = {0};
    Map places = {0};
    ARRAY_EACH (rank, sample) {
        Arena scratch = {0};
        Findings findings = *rank == inquiry->job->pace_setter
                                ? findings_of(inquiry, *rank)->own
                                : rank_review(&scratch, inquiry->job, inquiry->wait, *rank).own;
        ARRAY_EACH (finding, &findings) {
            const char *key = rank_finding_key(arena, &findings, finding);
            Case *each = KEYED_ITEM(arena, &cases, arena, &places, key);
            each->key = key;
            *ARRAY_PUSH(arena, &each->sightings) = (Sighting){*rank, finding->cost_ns};
        }
        arena_free(&scratch);
    }
    return cases;
}

static int by_sighted_cost(const void *left, const void *right)
{
    const Sighting *a = left, *b = right;
    return a->cost_ns != b->cost_ns ? ORDER(a->cost_ns, b->cost_ns) : ORDER(a->rank, b->rank);
}

static const char *extent_of(const Inquiry *inquiry, const Case *each)
{
    Arena *arena = inquiry->arena;
    size_t examined = inquiry->examined;
    RankNumbers ranks = {0};
    ARRAY_EACH (sighting, &each->sightings)
        *ARRAY_PUSH(arena, &ranks) = sighting->rank->number;
    if (ranks.count > 1 && examined < inquiry->job->ranks.count)
        return ranks.count == examined
                   ? arena_printf(arena, "all %zu ranks examined", examined)
                   : arena_printf(arena, "%zu of the %zu ranks examined", ranks.count, examined);
    return ranks.count > 1 && ranks.count == examined
               ? arena_printf(arena, "all %zu ranks", examined)
               : job_rank_words(arena, &ranks);
}

static bool reads_wait(FindingId id)
{
    enum {
        PROCESS,
        WAIT,
        JOB,
        STATIC
    };
    static const uint8_t scopes[] = {
#define FINDING(constant, rule, id, scope, traits) [FINDING_##constant] = (scope),
#include "findings/findings.def"
#undef FINDING
    };
    return scopes[id] == WAIT;
}

/* The rank with the median cost speaks for all that have the finding. Only the one that sets the
 * pace has the samples and the typed command, so a cure to paste is taken from there. */
static void add_case(Inquiry *inquiry, Case *each, Findings *findings)
{
    Arena *arena = inquiry->arena;
    const char *extent = extent_of(inquiry, each);
    ARRAY_SORT(&each->sightings, by_sighted_cost);
    const Rank *rank = each->sightings.items[(each->sightings.count - 1) / 2].rank;
    const Rank *speakers[] = {rank, inquiry->job->pace_setter};
    const Finding *found[COUNT_OF(speakers)] = {0};
    for (size_t i = 0; i < COUNT_OF(speakers); i++) {
        const Findings *own = &findings_of(inquiry, speakers[i])->own;
        ARRAY_EACH (finding, own)
            found[i] =
                text_equal(rank_finding_key(arena, own, finding), each->key) ? finding : found[i];
    }
    if (!found[0])
        return;
    bool is_median =
        !found[1] || !found[1]->remedy.settings.count || found[0]->remedy.settings.count;
    rank = is_median ? rank : speakers[1];
    Finding *kept = ARRAY_PUSH(arena, findings);
    *kept = *found[!is_median];
    if (found[1] && found[1]->remedy.settings.count && kept->remedy.settings.count) {
        kept->remedy = found[1]->remedy;
        kept->advice = found[1]->advice;
        kept->command = found[1]->command;
    }
    if (inquiry->examined == 1)
        return;
    if (reads_wait(kept->id))
        finding_say(arena, &kept->evidence, "These figures are from the wait for rank %lld.",
                    (long long)rank->number);
    else if (each->sightings.count == 1)
        finding_say(arena, &kept->evidence, "Seen on %s.", extent);
    else
        finding_say(arena, &kept->evidence, "Seen on %s; these figures are rank %lld's%s.", extent,
                    (long long)rank->number, is_median ? ", the median" : "");
}

/* Where a rank's own finding explains why it is behind, that is the cure. */
static void refer_to_cause(Inquiry *inquiry, const Rank *rank, Finding *finding)
{
    const Findings *own = rank ? &findings_of(inquiry, rank)->own : &(Findings){0};
    ARRAY_EACH (cause, own) {
        if (cause->shared_with != finding->id || cause->shared_ns < finding->cost_ns / 2 ||
            finding->actor == ACTOR_SITE)
            continue;
        bool is_vague = rank->slow_phase == PHASE_PROGRAM || rank->slow_phase == PHASE_WRAPPER;
        const char *activity = is_vague ? behind_activity(inquiry->arena, rank) : NULL;
        if (activity && cause->summary && text_ends_with(finding->summary, activity))
            finding->summary = arena_printf(inquiry->arena, "%.*s%s",
                                            (int)(strlen(finding->summary) - strlen(activity)),
                                            finding->summary, cause->summary);
        if (!rank->slow_library && !rank->slow_package && finding_owner(cause).kind)
            finding->owner = finding_owner(cause);
        finding->advice = arena_printf(
            inquiry->arena,
            "Cure that rank's own finding, %s. The report with --rank %lld has the detail.",
            finding_name(cause->id), (long long)rank->number);
        return;
    }
}

static void add_job_findings(Inquiry *inquiry, Findings *findings)
{
    const Job *job = inquiry->job;
    const struct {
        FindingId id;
        const Rank *speaker, *culprit;
    } kinds[] = {{FINDING_LATE_RANK, job->lateness.waiter, job->lateness.last},
                 {FINDING_STRAGGLER, job_worst_straggler(job), job_worst_straggler(job)},
                 {FINDING_GPU_SHARING, job_most_queued(job), NULL}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!kinds[i].speaker)
            continue;
        const Findings *of_job = &findings_of(inquiry, kinds[i].speaker)->of_job;
        ARRAY_EACH (finding, of_job) {
            if (finding->id != kinds[i].id)
                continue;
            Finding *kept = ARRAY_PUSH(inquiry->arena, findings);
            *kept = *finding;
            refer_to_cause(inquiry, kinds[i].culprit, kept);
        }
    }
}

/* A job that hangs has lost more than any figure says. */
static int by_cost(const void *left, const void *right)
{
    const Finding *a = left, *b = right;
    int order = ORDER(b->id == FINDING_LATE_RANK && !known(b->cost_ns),
                      a->id == FINDING_LATE_RANK && !known(a->cost_ns));
    order = order ? order : ORDER(b->cost_ns, a->cost_ns);
    order = order ? order : strcmp(finding_name(a->id), finding_name(b->id));
    return order ? order : strcmp(a->evidence, b->evidence);
}

Findings job_findings(Arena *arena, const Job *job, const Wait *wait, size_t most)
{
    Findings findings = {0};
    RankList sample = job_sample(arena, job, most);
    Inquiry inquiry = {arena, job, wait, .examined = sample.count};
    Cases cases = collect_cases(&inquiry, &sample);
    ARRAY_EACH (each, &cases)
        add_case(&inquiry, each, &findings);
    add_job_findings(&inquiry, &findings);
    ARRAY_SORT(&findings, by_cost);
    return findings;
}

Findings run_findings(Arena *arena, const Run *run)
{
    if (!run->job)
        return rules_apply_to_wait(arena, run->wait);
    files_attach(arena, run->subject);
    return job_findings(arena, run->job, run->wait, JOB_RANKS_EXAMINED);
}
