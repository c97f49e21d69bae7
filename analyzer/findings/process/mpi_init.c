/* mpi-init: MPI was slow to start, often because of plug-ins that it loads only to try them. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/clues.h"
#include "findings/open_mpi.h"
#include "findings/rules.h"
#include "model/process/devices.h"
#include "model/samples/sampled.h"

enum {
    MOST_PLUGINS_NAMED = 3
};

typedef struct {
    const char *name; /* of its file, or of the component that samples saw at work */
    const Span *open; /* its dlopen; NULL for a component that only samples saw */
    Claim claim;
} Plugin;

typedef ARRAY(Plugin) Plugins;

/* A CUDA-aware MPI may be the first to start CUDA, which the program would pay for anyway. */
static bool is_mpi_time(const Piece *piece)
{
    return (phase_is(piece->phase, TRAIT_LOADING) || piece->phase == PHASE_MPI_INIT) &&
           clue_within(piece->span, ROLE_MPI);
}

static const Span *outermost_open(const Span *span)
{
    const Span *open = NULL;
    for (; span && !span_is(span, ROLE_MPI); span = span->parent)
        open = span_is(span, ROLE_DLOPEN) ? span : open;
    return open;
}

static int by_time(const void *left, const void *right)
{
    const Plugin *a = left, *b = right;
    return a->claim.ns != b->claim.ns ? ORDER(b->claim.ns, a->claim.ns) : strcmp(a->name, b->name);
}

/* The library that most of a plug-in's time went to. */
static const Library *culprit_of(const Plugin *plugin)
{
    const Stake *largest = NULL;
    ARRAY_EACH (stake, &plugin->claim.stakes)
        if (!stake->moment->program && stake->moment->piece &&
            (!largest || stake->ns > largest->ns))
            largest = stake;
    return largest ? largest->moment->piece->library : NULL;
}

/* The plug-in to blame. Among those that take more than half as long as the slowest, the first by
 * name is chosen, so that every run names the same one. */
static const Plugin *leading(const Plugins *slow)
{
    const Plugin *chosen = slow->items;
    ARRAY_EACH (plugin, slow)
        if (plugin->claim.ns > slow->items->claim.ns / 2 && strcmp(plugin->name, chosen->name) < 0)
            chosen = plugin;
    return chosen;
}

static void blame_plugins(Review *review, Finding *finding, const Plugins *slow)
{
    Arena *arena = review->arena;
    Strings parts = {0};
    for (size_t i = 0; i < slow->count && i < MOST_PLUGINS_NAMED; i++) {
        const Plugin *plugin = &slow->items[i];
        const Library *culprit = culprit_of(plugin);
        *ARRAY_PUSH(arena, &parts) =
            arena_printf(arena, "%s (%s%s)", plugin->name, text_duration(arena, plugin->claim.ns),
                         culprit && plugin->open && culprit->traced != plugin->open->library
                             ? arena_printf(arena, ", mostly in %s", culprit->name)
                             : "");
    }
    finding->summary = "plug-ins that MPI loads as it starts";
    finding_say(arena, &finding->evidence, "The slowest: %s.", text_join(arena, &parts, ", "));
    Strings names = {0};
    ARRAY_EACH (plugin, slow)
        *ARRAY_PUSH(review->scratch, &names) = plugin->name;
    open_mpi_leave_out(review, finding, &names);
    if (finding->remedy.settings.count) {
        finding->advice = "Leave these components out, unless the job's network is theirs: MPI "
                          "would then fall back to a slower one. The site can do so for everyone "
                          "in openmpi-mca-params.conf.";
        return;
    }
    finding->actor = ACTOR_SITE;
    finding->advice = "Find out why they are slow. They are not known to be optional, so "
                      "MPI may fail without them.";
}

static void blame_mpi(Review *review, Finding *finding, const Cost *cost)
{
    finding->summary = "initialising MPI";
    finding->actor = ACTOR_SITE;
    bool waited = cost->cpu_ns < cost->wall_ns / 2;
    if (waited && !known(review->process->rank)) {
        finding_say(review->arena, &finding->evidence,
                    "It mostly waited, and no launcher had given this process a rank.");
        finding->actor = ACTOR_USER;
        finding->advice = "Start the program with mpirun or srun, so that MPI need not set up a "
                          "runtime of its own. If it is still slow, check host name look-ups, and "
                          "name only the transports that the job uses.";
    } else if (waited && process_job_size(review->process) == 1) {
        finding_say(review->arena, &finding->evidence,
                    "It mostly waited, though the job has no other rank.");
        finding->advice = "Check the launcher's PMIx and host name look-ups, and name only the "
                          "transports that the job uses.";
    } else if (waited) {
        finding_say(review->arena, &finding->evidence,
                    "It mostly waited: for the launcher, the network or the slowest rank.");
        finding->advice = "Compare with a run of one rank, and look for a rank that arrives late. "
                          "If there is none, check the launcher's PMIx and name look-ups, and name "
                          "only the transports that the job uses.";
    } else {
        finding_say(review->arena, &finding->evidence,
                    "It mostly computed, as topology discovery and polling for other ranks do.");
        finding->advice =
            "Name only the components that the job uses, and give hwloc a saved topology (lstopo "
            "topology.xml, then HWLOC_XMLFILE and HWLOC_THISSYSTEM=1).";
    }
}

static Plugins weigh(Review *review, Claim *all, Cost *cost, const Span **call)
{
    Plugins plugins = {0};
    ARRAY_EACH (piece, &review->process->timeline) {
        if (!is_mpi_time(piece))
            continue;
        *call = *call ? *call : clue_within(piece->span, ROLE_MPI);
        claim_piece(review, all, piece);
        cost->wall_ns += piece->end_ns - piece->start_ns;
        cost->cpu_ns += or_zero(piece->cpu_ns);
        const Span *open = outermost_open(piece->span);
        if (open && (!plugins.count || plugins.items[plugins.count - 1].open != open))
            *ARRAY_PUSH(review->scratch, &plugins) =
                (Plugin){text_basename(open->text), .open = open};
        if (open)
            claim_piece(review, &plugins.items[plugins.count - 1].claim, piece);
    }
    return plugins;
}

/* A component that is built into libmpi, or is slow after it has loaded, shows only in samples. */
static void weigh_samples(Review *review, const Moments *moments, Plugins *plugins)
{
    ARRAY_EACH (moment, moments) {
        const Piece *piece = moment->piece;
        Moments seen = {0};
        if (moment->process == review->process && piece && is_mpi_time(piece) &&
            !outermost_open(piece->span))
            sampled_within(review->wait->sampled, moment, &seen);
        ARRAY_EACH (part, &seen) {
            const char *name = open_mpi_component_in(review->scratch, part->observation->stack);
            if (!name)
                continue;
            Plugin *plugin = NULL;
            ARRAY_EACH (other, plugins)
                plugin = text_equal(other->name, name) ? other : plugin;
            if (!plugin)
                (plugin = ARRAY_PUSH(review->scratch, plugins))->name = name;
            claim_part(review, &plugin->claim, piece, part->end_ns - part->start_ns);
            plugin->claim.estimated = true;
        }
    }
}

void rule_mpi_init(Review *review)
{
    Arena *arena = review->arena;
    Claim all = {0}, in_plugins = {0};
    Cost cost = {0};
    const Span *call = NULL;
    Plugins plugins = weigh(review, &all, &cost, &call);
    int64_t opened_count = (int64_t)plugins.count;
    if (call) {
        weigh_samples(review, &review->wait->moments, &plugins);
        weigh_samples(review, &review->wait->later_moments, &plugins);
    }
    ARRAY_SORT(&plugins, by_time);
    Plugins slow = {plugins.items, 0, 0};
    int64_t least_ns = larger(SLOW_COMPONENT_NS, figure_share(all.ns, SLOW_COMPONENT_PERCENT, 100));
    while (slow.count < plugins.count && plugins.items[slow.count].claim.ns >= least_ns)
        claim_merge(review, &in_plugins, &plugins.items[slow.count++].claim);
    bool plugins_at_fault = in_plugins.ns > all.ns / 3 && in_plugins.ns >= SLOW_MPI_INIT_NS / 2;
    /* A call that never returned has no duration to judge. */
    if (!call || call->open || (!plugins_at_fault && all.ns < SLOW_MPI_INIT_NS))
        return;
    claim_limit(&all, all.ns - USUAL_MPI_INIT_NS);
    all.estimated = true;
    Finding *finding =
        plugins_at_fault
            ? review_add(review, FINDING_MPI_INIT, culprit_of(leading(&slow)), &in_plugins)
            : review_add(review, FINDING_MPI_INIT, process_find_library(review->process, "libmpi"),
                         &all);
    if (!finding)
        return;
    finding_say(arena, &finding->evidence, "%s took %s and opened %s.", call->entry->name,
                text_duration(arena, cost.wall_ns),
                text_counted(arena, opened_count, "plug-in", "plug-ins"));
    if (plugins_at_fault)
        blame_plugins(review, finding, &slow);
    else
        blame_mpi(review, finding, &cost);
}
