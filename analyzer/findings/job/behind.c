/* What there is to say of a rank that is far behind the others. */
#include "base/text.h"
#include "findings/job/rules.h"

enum {
    HOSTS_NAMED = 8
};

typedef ARRAY(const Host *) Hosts;

void behind_claim_wrappers(Review *review, Claim *claim, int64_t ns)
{
    for (size_t i = review->wait->moments.count; i-- && ns > 0;) {
        const Moment *moment = &review->wait->moments.items[i];
        if (moment->program && moment->relation == PHASE_WRAPPER)
            ns -= claim_moment_part(review, claim, moment, ns);
    }
}

void behind_claim(Review *review, Claim *claim, const Job *job, const Rank *rank, int64_t end_ns)
{
    int64_t over_ns[PHASE_COUNT];
    Claim phases[PHASE_COUNT] = {0};
    job_excess_by_phase(job, rank, over_ns);
    /* What other ranks were seen to wait for is left to this rank's own findings, which then lead.
     */
    ARRAY_EACH (moment, &review->wait->moments) {
        Phase phase = moment_phase(moment);
        if (moment->start_ns < end_ns && phase != PHASE_WRAPPER && over_ns[phase] &&
            tree_descends(moment->node, review->node) && !(moment->others_in && moment->owner.kind))
            claim_moment(review, &phases[phase], moment);
    }
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        claim_limit(&phases[phase], over_ns[phase]);
        claim_merge(review, claim, &phases[phase]);
    }
    behind_claim_wrappers(review, claim, over_ns[PHASE_WRAPPER]);
}

static const char *owner_name(const Rank *rank)
{
    return rank->slow_library ? text_basename(rank->slow_library) : rank->slow_package;
}

const char *behind_activity(Arena *arena, const Rank *rank)
{
    const PhaseWords *words = &phase_words[rank->slow_phase];
    const char *owner = owner_name(rank);
    if (rank->slow_phase == PHASE_WRAPPER)
        return "the scripts that start it";
    return owner && words->joint
               ? arena_printf(arena, "%s%s %s", words->activity, words->joint, owner)
               : words->activity;
}

/* The hosts on which every rank is behind. Empty unless the host explains it: no host has both
 * kinds of rank, and at least one host has no rank that is behind. */
static Hosts slow_hosts(Arena *arena, const Job *job)
{
    Hosts hosts = {0};
    ARRAY_EACH (host, &job->hosts) {
        if (host->behind_count && host->behind_count < host->rank_count)
            return (Hosts){0};
        if (host->behind_count)
            *ARRAY_PUSH(arena, &hosts) = host;
    }
    return hosts.count < job->hosts.count ? hosts : (Hosts){0};
}

static const char *host_words(Arena *arena, const Hosts *hosts)
{
    Strings names = {0};
    ARRAY_EACH (host, hosts)
        *ARRAY_PUSH(arena, &names) = (*host)->name;
    return hosts->count <= HOSTS_NAMED
               ? text_join(arena, &names, ", ")
               : text_counted(arena, (int64_t)hosts->count, "host", "hosts");
}

/* Slurm's names for the hosts, which need not be their own. NULL if one is unknown, or is another
 * host's too: a launcher may copy its own host's variables to every rank. */
static const char *node_list(Arena *arena, const Job *job, const Hosts *hosts)
{
    Strings names = {0};
    ARRAY_EACH (host, hosts) {
        if (!(*host)->node_name || hosts->count > HOSTS_NAMED)
            return NULL;
        ARRAY_EACH (other, &job->hosts)
            if (other != *host && other->node_name == (*host)->node_name)
                return NULL;
        *ARRAY_PUSH(arena, &names) = (*host)->node_name;
    }
    return text_join(arena, &names, ",");
}

void behind_blame(Arena *arena, const Job *job, const Rank *rank, const char *who, Finding *finding)
{
    const char *owner = owner_name(rank);
    finding->library = rank->slow_library;
    if (!rank->slow_library && rank->slow_package)
        finding->owner = (Owner){OWNER_PACKAGE, rank->slow_package, NULL};
    finding_say(arena, &finding->evidence, "%s spent %s on %s, where the median rank spent %s.",
                who, text_duration(arena, summary_own_ns(rank->summary, rank->slow_phase)),
                owner ? phase_words[rank->slow_phase].label : behind_activity(arena, rank),
                text_duration(arena, job_usual_ns(job, rank->slow_phase)));
    if (owner)
        finding_say(arena, &finding->evidence, "Most of the difference went to %s.", owner);
}

void behind_name_others(Arena *arena, const Job *job, const Rank *rank, Finding *finding)
{
    bool is_late = finding->id == FINDING_LATE_RANK;
    Hosts hosts = slow_hosts(arena, job);
    RankNumbers others = {0};
    ARRAY_EACH (each, &job->ranks)
        if (each != rank && (is_late ? each->late : each->straggler))
            *ARRAY_PUSH(arena, &others) = each->number;
    if (others.count)
        finding_say(arena, &finding->evidence, "Also %s %s %s%s.", is_late ? "late" : "far behind",
                    others.count == 1 ? "is" : "are", job_rank_words(arena, &others),
                    hosts.count ? arena_printf(arena, ": every rank on %s, and none elsewhere",
                                               host_words(arena, &hosts))
                                : "");
}

void behind_advise(Arena *arena, const Job *job, const Rank *rank, Finding *finding)
{
    Hosts hosts = slow_hosts(arena, job);
    long long number = rank->number;
    if (!hosts.count || phase_is(rank->slow_phase, TRAIT_OPEN | TRAIT_ON_CPU) || !rank->ready) {
        finding->advice = arena_printf(
            arena,
            "See what this rank does that the others do not: the report with --rank %lld has the "
            "detail. If the slow rank changes from run to run and its host does not, report the "
            "host.",
            number);
        return;
    }
    const char *nodes = node_list(arena, job, &hosts);
    finding->actor = ACTOR_SITE;
    finding->advice = arena_printf(
        arena,
        "Look at %s: mounts, load and GPU health. The report with --rank %lld has the detail. "
        "Meanwhile, keep jobs away%s.",
        host_words(arena, &hosts), number,
        nodes ? " with this option of sbatch and srun, which may lengthen the queue" : "");
    if (nodes)
        finding->command = arena_printf(arena, "--exclude=%s", text_shell_word(arena, nodes));
}
