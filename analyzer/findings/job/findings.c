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
} Case;

typedef ARRAY(Case) Cases;

typedef struct {
    Arena *arena;
    const Job *job;
    const Run *run;
    SharedPids shared;
    size_t examined;
    Map reviewed; /* RankFindings, of the ranks whose words are used */
} Inquiry;

static const RankFindings *findings_of(Inquiry *inquiry, const Rank *rank)
{
    void **place = map_at(inquiry->arena, &inquiry->reviewed, rank->summary->node.file);
    if (!*place) {
        RankFindings *findings = *place = ARENA_NEW(inquiry->arena, RankFindings);
        *findings = rank_review(inquiry->arena, inquiry->run, &inquiry->shared, rank);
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
                                : rank_review(&scratch, inquiry->run, &inquiry->shared, *rank).own;
        ARRAY_EACH (finding, &findings) {
            const char *key = rank_finding_key(arena, &findings, finding);
            Case *each = KEYED_ITEM(arena, &cases, arena, &places, key);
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

static const char *extent_of(const Inquiry *inquiry, const Case *each)
{
    Arena *arena = inquiry->arena;
    size_t examined = inquiry->examined;
    RankNumbers ranks = {0};
    ARRAY_EACH (occurrence, &each->occurrences)
        *ARRAY_PUSH(arena, &ranks) = occurrence->rank->number;
    if (ranks.count > 1 && examined < inquiry->job->ranks.count)
        return ranks.count == examined
                   ? arena_printf(arena, "all %zu ranks examined", examined)
                   : arena_printf(arena, "%zu of the %zu ranks examined", ranks.count, examined);
    return ranks.count > 1 && ranks.count == examined
               ? examined == 2 ? "both ranks" : arena_printf(arena, "all %zu ranks", examined)
               : job_rank_words(arena, &ranks);
}

static const Finding *finding_on(Inquiry *inquiry, const Rank *rank, const char *key)
{
    const Findings *own = &findings_of(inquiry, rank)->own;
    ARRAY_EACH (finding, own)
        if (text_equal(rank_finding_key(inquiry->arena, own, finding), key))
            return finding;
    return NULL;
}

/* The job's own wait speaks for all ranks that have the finding, so that its figures are those of
 * the tables. Where that wait has none, the rank with the median cost speaks. */
static void add_case(Inquiry *inquiry, Case *each, Findings *findings)
{
    Arena *arena = inquiry->arena;
    const char *extent = extent_of(inquiry, each);
    ARRAY_SORT(&each->occurrences, by_occurrence_cost);
    const Rank *rank = inquiry->job->pace_setter;
    const Finding *found = finding_on(inquiry, rank, each->key);
    if (!found)
        found = finding_on(inquiry,
                           rank = each->occurrences.items[(each->occurrences.count - 1) / 2].rank,
                           each->key);
    if (!found)
        return;
    Finding *kept = ARRAY_PUSH(arena, findings);
    *kept = *found;
    bool is_of_launch = kept->id == FINDING_SLOW_WRAPPER && each->occurrences.count == 1;
    if (inquiry->examined == 1 || kept->others_in ||
        (is_of_launch && rank == inquiry->job->pace_setter))
        return;
    if (each->occurrences.count == 1)
        finding_say(arena, &kept->evidence, "Seen on %s.", extent);
    else
        finding_say(arena, &kept->evidence, "Seen on %s; these figures are rank %lld's.", extent,
                    (long long)rank->number);
}

/* Where a rank's own finding explains why it is behind, that is the cure. */
static void refer_to_cause(Inquiry *inquiry, const Rank *rank, Finding *finding)
{
    const Findings *own = rank ? &findings_of(inquiry, rank)->own : &(Findings){0};
    ARRAY_EACH (cause, own) {
        if (cause->shared_with != finding->id || cause->shared_ns < finding->cost_ns / 2 ||
            finding->actor == ACTOR_SITE)
            continue;
        bool is_vague =
            phase_is(rank->slow_phase, TRAIT_OPEN | TRAIT_OTHER_PROGRAM | TRAIT_SAMPLED);
        const char *activity = is_vague ? behind_activity(inquiry->arena, rank) : NULL;
        if (activity && cause->summary && text_ends_with(finding->summary, activity))
            finding->summary = arena_printf(inquiry->arena, "%.*s%s",
                                            (int)(strlen(finding->summary) - strlen(activity)),
                                            finding->summary, cause->summary);
        if (!rank->slow_library && !rank->slow_package && finding_owner(cause).kind)
            finding->owner = finding_owner(cause);
        finding->advised = false;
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

Findings run_findings(Arena *arena, const Run *run, size_t most_ranks)
{
    const Job *job = run->job;
    files_attach(arena, run->subject);
    if (!job)
        return rules_apply(arena, run->wait);
    Findings findings = {0};
    RankList sample = job_sample(arena, job, most_ranks);
    Inquiry inquiry = {arena, job, run, {.arena = arena}, .examined = sample.count};
    Cases cases = collect_cases(&inquiry, &sample);
    ARRAY_EACH (each, &cases)
        add_case(&inquiry, each, &findings);
    add_job_findings(&inquiry, &findings);
    known_advise(arena, &findings, NULL);
    ARRAY_EACH (finding, &findings)
        command_finish(arena, finding, &(CommandLine){.in_job = true});
    ARRAY_SORT(&findings, by_cost);
    return findings;
}
