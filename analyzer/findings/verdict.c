#include "findings/verdict.h"

#include <sys/wait.h>

#include "findings/baselines.h"
#include "findings/cures.h"

static bool is_alike(const Share *a, const Share *b)
{
    if (share_is_unexplained(a) || share_is_unexplained(b))
        return share_is_unexplained(a) == share_is_unexplained(b);
    return a->phase == b->phase;
}

static Lump largest_lump(const Shares *shares, bool with_floor)
{
    Lump lumps[PHASE_COUNT] = {0}, largest = {0};
    ARRAY_EACH (share, shares) {
        if (share->phase == PHASE_FIRSTCALL || (!with_floor && phase_is_cuda_floor(share->phase)))
            continue;
        Lump *lump = lumps;
        while (lump->top && !is_alike(lump->top, share))
            lump++;
        lump->ns += share->ns;
        lump->estimated_ns += share->estimated_ns;
        lump->second = lump->top && !lump->second ? share : lump->second;
        lump->top = lump->top ? lump->top : share;
        largest = lump->ns > largest.ns ? *lump : largest;
    }
    return largest;
}

/* The finding that the report leads with. One whose cure saves time is preferred to one that only
 * explains misattributed time. One with a remedy to paste is preferred to a costlier one with no
 * command, unless that costs more than twice as much. */
static const Finding *leading_finding(const Findings *findings)
{
    const Finding *top = NULL;
    ARRAY_EACH (finding, findings) {
        if (finding->saves_nothing || !finding->cost_ns)
            continue;
        if (top && !top->command && !remedy_is_empty(&finding->remedy) &&
            finding->cost_ns >= top->cost_ns / 2)
            return finding;
        top = top ? top : finding;
    }
    return top || !findings->count ? top : findings->items;
}

/* A server, or a job at its time limit, is ended from outside once it is at work. */
static bool has_failed(const Wait *wait, const Node *node)
{
    int status = (int)or_zero(node->wait_status),
        signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return status && !(wait->steady.sign && (signal == SIGTERM || signal == SIGINT));
}

static void find_trouble(const Wait *wait, Verdict *verdict)
{
    const Node *subject = wait->tree->subject, *command = tree_last(tree_root(subject));
    const Process *process = wait->subject;
    verdict->stuck_ns = UNKNOWN;
    if (known(wait->stopped_ns) && wait->end.kind != END_UNFINISHED)
        return;
    verdict->failed = has_failed(wait, tree_last(subject)) ? tree_last(subject)
                      : !or_zero(tree_last(subject)->wait_status) && has_failed(wait, command)
                          ? command
                          : NULL;
    verdict->is_stuck = process_is_stuck(process) ||
                        (wait->end.kind == END_UNFINISHED && wait->window.until != UNTIL_AUTO);
    verdict->may_go_on = wait->end.kind == END_UNFINISHED && wait->window.until == UNTIL_AUTO;
    int64_t since_ns = process->trace->last_ns;
    ARRAY_EACH (span, &process->trace->spans)
        since_ns = (*span)->open ? (*span)->start_ns : since_ns;
    bool outlived =
        subject->end_seen || subject->running || subject->end_ns > process->trace->last_ns;
    if (process->stopped && outlived)
        verdict->stuck_ns = subject->end_ns - since_ns;
}

static bool blames_loader(const Findings *findings)
{
    ARRAY_EACH (finding, findings)
        if (finding->wait_ns && finding_blames_loader(finding->id))
            return true;
    return false;
}

/* What any program pays that uses cuBLAS or the like. */
static int64_t usual_constructors_ns(const Wait *wait)
{
    int64_t ns = 0;
    ARRAY_EACH (share, &wait->tally.shares)
        if (share->phase == PHASE_CONSTRUCTORS && share->owner.kind == OWNER_LIBRARY &&
            cure_is_nvidia_library(share->owner.name) && share->ns < USUAL_NVIDIA_CONSTRUCTORS_NS)
            ns += share->ns;
    return ns;
}

static int64_t launchers_ns(const Wait *wait)
{
    int64_t ns = 0;
    ARRAY_EACH (share, &wait->tally.shares)
        if (share->phase == PHASE_WRAPPER &&
            program_kind_by_name(share->owner.name) == KIND_LAUNCHER)
            ns += share->ns;
    return ns;
}

static bool has_finding(const Findings *findings, FindingId id)
{
    ARRAY_EACH (finding, findings)
        if (finding->id == id)
            return true;
    return false;
}

/* One rank is easier to look into than a somewhat larger cost that all of them have. */
static const Finding *finding_on_a_rank(const Findings *findings, const Lump *largest)
{
    ARRAY_EACH (finding, findings)
        if ((finding->id == FINDING_LATE_RANK || finding->id == FINDING_STRAGGLER ||
             (finding->others_in && !finding->saves_nothing)) &&
            finding->cost_ns >= findings->items[0].cost_ns / 2 &&
            finding->cost_ns >= largest->ns / 3)
            return finding;
    return NULL;
}

static void judge_suspects(const Wait *wait, const Findings *findings, Verdict *verdict)
{
    const Process *process = wait->subject;
    const FirstCall *call = &process->first_call;
    int64_t total_ns = wait->total_ns, loader_ns = tally_trait_ns(&wait->tally, TRAIT_LOADER);
    verdict->loader_is_cleared = total_ns >= LEAST_COST_NS && !blames_loader(findings) &&
                                 figure_share(loader_ns, 100, total_ns) < CLEARED_LOADER_PERCENT;
    verdict->first_call_matters =
        call->span && call->end_ns - call->start_ns >=
                          larger(LEAST_COST_NS, figure_share(total_ns, SUSPECT_PERCENT, 100));
    int64_t with_libraries_ns = tally_trait_ns(&wait->tally, TRAIT_LOADING | TRAIT_KEEPS_CALLS);
    verdict->loader_is_suspect = verdict->loader_is_cleared && total_ns >= SMALL_WAIT_NS &&
                                 with_libraries_ns >= total_ns / 2;
    verdict->machine_is_busy =
        !has_finding(findings, FINDING_CPU_CONTENTION) &&
        wait->tally.queued_ns >=
            larger(LEAST_SAMPLED_NS, figure_share(total_ns, LEAST_QUEUE_PERCENT, 100));
    verdict->end_is_doubtful =
        wait->steady.sign == SIGN_TURNS &&
        wait->steady.end_ns - wait->end_ns >= (LONG_RUN_FACTOR - 1) * total_ns;
}

/* What is left beside the costs that any such program has. */
static bool rest_is_small(const Wait *wait, const Verdict *verdict)
{
    int64_t total_ns =
        wait->total_ns - (verdict->launcher_ns <= LAUNCHER_FLOOR_NS ? verdict->launcher_ns : 0);
    int64_t rest_ns = total_ns - tally_phase_ns(&wait->tally, PHASE_FIRSTCALL) -
                      usual_constructors_ns(wait) -
                      (verdict->floor_is_usual ? verdict->floor_ns : 0);
    return rest_ns <= larger(SMALL_WAIT_NS, figure_share(total_ns, SMALL_REST_PERCENT, 100));
}

Verdict verdict_of(const Wait *wait, const Job *job, const Findings *findings)
{
    Verdict verdict = {.floor_ns = tally_trait_ns(&wait->tally, TRAIT_CUDA_FLOOR),
                       .launcher_ns = job ? launchers_ns(wait) : 0};
    verdict.floor_is_usual = verdict.floor_ns <= CUDA_FLOOR_FACTOR * CUDA_FLOOR_NS;
    verdict.largest = largest_lump(&wait->tally.shares, !verdict.floor_is_usual);
    judge_suspects(wait, findings, &verdict);
    find_trouble(wait, &verdict);

    const Finding *finding = finding_on_a_rank(findings, &verdict.largest);
    finding = finding ? finding : leading_finding(findings);
    const Share *top = verdict.largest.top;
    bool is_small = rest_is_small(wait, &verdict);
    if (job && job->stuck_count)
        verdict.kind = VERDICT_STUCK_RANKS;
    /* A small finding must not hide a large cost that no rule knows. */
    else if (finding && (is_small || finding->cost_ns >= verdict.largest.ns / 3))
        verdict.kind = VERDICT_FINDING;
    else if (is_small || !top)
        verdict.kind = VERDICT_NOTHING;
    else
        verdict.kind = share_is_unexplained(top) ? VERDICT_UNEXPLAINED : VERDICT_LARGEST;
    verdict.finding = verdict.kind == VERDICT_FINDING ? finding : NULL;
    verdict.lies_in_wait = verdict.finding && known(finding->cost_ns) &&
                           finding->cost_ns <= wait->total_ns &&
                           finding->wait_ns >= finding->cost_ns - finding->cost_ns / 20;
    return verdict;
}
