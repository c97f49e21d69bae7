#include "findings/job/findings.h"

#include "base/keyed.h"
#include "base/text.h"
#include "findings/command.h"
#include "findings/job/rank_review.h"
#include "findings/job/rules.h"
#include "findings/known/advise.h"
#include "findings/rules.h"
#include "model/process/files.h"

typedef struct {
    const Rank *rank;
    int64_t cost_ns;
} Occurrence;

/* One finding, on each rank that has it. */
typedef struct {
    const char *key;
    ARRAY(Occurrence) occurrences;
} SharedFinding;

typedef ARRAY(SharedFinding) SharedFindings;

typedef struct {
    Arena *arena;
    const Job *job;
    const Run *run;
    SharedPids shared;
    size_t examined;
    Map reviewed; /* RankFindings, of the ranks whose words are used */
} JobReview;

static const RankFindings *findings_of(JobReview *job_review, const Rank *rank)
{
    void **place = map_at(job_review->arena, &job_review->reviewed, rank->summary->node.file);
    if (!*place) {
        RankFindings *findings = *place = ARENA_NEW(job_review->arena, RankFindings);
        *findings = rank_review(job_review->arena, job_review->run, &job_review->shared, rank);
    }
    return *place;
}

static SharedFindings collect_shared(JobReview *job_review, const RankList *sample)
{
    Arena *arena = job_review->arena;
    SharedFindings cases = {0};
    Map places = {0};
    ARRAY_EACH (rank, sample) {
        Arena scratch = {0};
        Findings findings =
            *rank == job_review->job->pace_setter
                ? findings_of(job_review, *rank)->own
                : rank_review(&scratch, job_review->run, &job_review->shared, *rank).own;
        ARRAY_EACH (finding, &findings) {
            const char *key = rank_finding_key(arena, &findings, finding);
            SharedFinding *each = KEYED_ITEM(arena, &cases, arena, &places, key);
            each->key = key;
            *ARRAY_PUSH(arena, &each->occurrences) = (Occurrence){*rank, finding->cost_ns};
        }
        arena_free(&scratch);
    }
    return cases;
}

static int by_occurrence_cost(const void *left, const void *right)
{
    const Occurrence *a = left, *b = right;
    return a->cost_ns != b->cost_ns ? ORDER(a->cost_ns, b->cost_ns) : ORDER(a->rank, b->rank);
}

static const char *extent_of(const JobReview *job_review, const SharedFinding *each)
{
    Arena *arena = job_review->arena;
    size_t examined = job_review->examined;
    RankNumbers ranks = {0};
    ARRAY_EACH (occurrence, &each->occurrences)
        *ARRAY_PUSH(arena, &ranks) = occurrence->rank->number;
    if (ranks.count > 1 && examined < job_review->job->ranks.count)
        return ranks.count == examined
                   ? arena_printf(arena, "all %zu ranks examined", examined)
                   : arena_printf(arena, "%zu of the %zu ranks examined", ranks.count, examined);
    return ranks.count > 1 && ranks.count == examined
               ? examined == 2 ? "both ranks" : arena_printf(arena, "all %zu ranks", examined)
               : job_rank_words(arena, &ranks);
}

static const Finding *finding_on(JobReview *job_review, const Rank *rank, const char *key)
{
    const Findings *own = &findings_of(job_review, rank)->own;
    ARRAY_EACH (finding, own)
        if (text_equal(rank_finding_key(job_review->arena, own, finding), key))
            return finding;
    return NULL;
}

/* Adds one finding for all the ranks that have it. Its text and figures come from the pace-setting
 * rank, so that they agree with the report's tables. If that rank lacks the finding, they come from
 * the rank with the median cost. */
static void add_shared(JobReview *job_review, SharedFinding *each, Findings *findings)
{
    Arena *arena = job_review->arena;
    const char *extent = extent_of(job_review, each);
    ARRAY_SORT(&each->occurrences, by_occurrence_cost);
    const Rank *rank = job_review->job->pace_setter;
    const Finding *found = finding_on(job_review, rank, each->key);
    if (!found)
        found = finding_on(job_review,
                           rank = each->occurrences.items[(each->occurrences.count - 1) / 2].rank,
                           each->key);
    if (!found)
        return;
    Finding *kept = ARRAY_PUSH(arena, findings);
    *kept = *found;
    bool is_of_launch = kept->id == FINDING_SLOW_WRAPPER && each->occurrences.count == 1;
    if (job_review->examined == 1 || kept->others_in ||
        (is_of_launch && rank == job_review->job->pace_setter))
        return;
    if (each->occurrences.count == 1)
        finding_say(arena, &kept->evidence, "Seen on %s.", extent);
    else
        finding_say(arena, &kept->evidence, "Seen on %s; these figures are rank %lld's.", extent,
                    (long long)rank->number);
}

/* Where a rank's own finding explains why it is behind, that is the cure. */
static void refer_to_cause(JobReview *job_review, const Rank *rank, Finding *finding)
{
    const Findings *own = rank ? &findings_of(job_review, rank)->own : &(Findings){0};
    ARRAY_EACH (cause, own) {
        if (cause->shared_with != finding->id || cause->shared_ns < finding->cost_ns / 2 ||
            finding->actor == ACTOR_SITE)
            continue;
        bool is_vague =
            phase_is(rank->slow_phase, TRAIT_OPEN | TRAIT_OTHER_PROGRAM | TRAIT_SAMPLED);
        const char *activity = is_vague ? behind_activity(job_review->arena, rank) : NULL;
        if (activity && cause->summary && text_ends_with(finding->summary, activity))
            finding->summary = arena_printf(job_review->arena, "%.*s%s",
                                            (int)(strlen(finding->summary) - strlen(activity)),
                                            finding->summary, cause->summary);
        if (!rank->slow_library && !rank->slow_package && finding_owner(cause).kind)
            finding->owner = finding_owner(cause);
        finding->advised = false;
        finding->advice = arena_printf(
            job_review->arena,
            "Cure that rank's own finding, %s. The report with --rank %lld has the detail.",
            finding_name(cause->id), (long long)rank->number);
        return;
    }
}

static void add_job_findings(JobReview *job_review, Findings *findings)
{
    const Job *job = job_review->job;
    const struct {
        FindingId id;
        const Rank *reporter, *culprit;
    } kinds[] = {{FINDING_LATE_RANK, job->lateness.waiter, job->lateness.last},
                 {FINDING_STRAGGLER, job_worst_straggler(job), job_worst_straggler(job)},
                 {FINDING_GPU_SHARING, job_most_queued(job), NULL}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!kinds[i].reporter)
            continue;
        const Findings *of_job = &findings_of(job_review, kinds[i].reporter)->of_job;
        ARRAY_EACH (finding, of_job) {
            if (finding->id != kinds[i].id)
                continue;
            Finding *kept = ARRAY_PUSH(job_review->arena, findings);
            *kept = *finding;
            refer_to_cause(job_review, kinds[i].culprit, kept);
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

Findings run_findings(Arena *arena, const Run *run, size_t most_ranks)
{
    const Job *job = run->job;
    files_attach(arena, run->subject);
    if (!job)
        return rules_apply(arena, run->wait);
    Findings findings = {0};
    RankList sample = job_sample(arena, job, most_ranks);
    JobReview job_review = {arena, job, run, {.arena = arena}, .examined = sample.count};
    SharedFindings cases = collect_shared(&job_review, &sample);
    ARRAY_EACH (each, &cases)
        add_shared(&job_review, each, &findings);
    add_job_findings(&job_review, &findings);
    known_advise(arena, &findings, NULL);
    ARRAY_EACH (finding, &findings)
        command_finish(arena, finding, &(CommandLine){.in_job = true});
    ARRAY_SORT(&findings, by_cost);
    return findings;
}
