/* Each candidate gets a sort key, and the greatest wins. The key goes by what programs are and in
 * which order they came. Lifetimes count only where they differ several times over, so that the
 * same command gives the same choice each time. */
#include "load/subject.h"

#include "base/map.h"
#include "base/text.h"
#include "model/wait/window.h"

#define TRIVIAL_LIFE_NS (50 * MILLISECOND)
#define NOTICEABLE_NS (100 * MILLISECOND)
/* The launcher polls for the sign of --until, and may see it this much too late. */
#define SIGN_DELAY_NS (100 * MILLISECOND)

enum {
    SEVERAL_TIMES = 3,
    MANY_TIMES = 10
};

/* How likely a program is to be the user's own. */
typedef enum {
    LIKELY_NEVER,
    LIKELY_TYPED, /* a script, a launcher or a utility, but the very one that was typed */
    LIKELY_TOOL,  /* part of the system, a one-liner, or run by a tool such as conda */
    LIKELY_OWN,
    LIKELY_CUDA,
    LIKELY_GPU_WORK
} Likelihood;

static int64_t life_ns(const Node *node)
{
    return node->end_ns - node->start_ns;
}

static bool is_part_of_system(const Node *node)
{
    static const char *const directories[] = {"/bin/",      "/sbin/",    "/usr/bin/",
                                              "/usr/sbin/", "/usr/lib/", "/usr/libexec/"};
    for (size_t i = 0; i < COUNT_OF(directories); i++)
        if (text_starts_with(node->exe, directories[i]))
            return !node->is_interpreter;
    return false;
}

static bool is_run_by_tool(const Node *node)
{
    while ((node = tree_above(node)))
        if (node->kind == KIND_MODULES || node->kind == KIND_CONDA || node->kind == KIND_COMPILER)
            return true;
    return false;
}

static bool has_successor(const Node *node)
{
    return node->after && node->after->file && !node->after->after_sign;
}

/* The last recorded program of a pid that nothing recorded started. */
static bool is_typed(const Node *node)
{
    return !has_successor(node) && tree_root(node)->pid == node->pid;
}

/* The program failed at once, and its command went on for long and succeeded. */
static bool is_failed_probe(const Node *node)
{
    const Node *command = tree_last(tree_root(node));
    return node->wait_status > 0 && command->wait_status == 0 && !node->progress &&
           command->end_ns - node->end_ns >= larger(NOTICEABLE_NS, MANY_TIMES * life_ns(node));
}

static Likelihood likelihood_of(const Node *node)
{
    if (!node->file || node->earlier || is_failed_probe(node))
        return LIKELY_NEVER;
    if (node->progress == PROGRESS_GPU_WORK)
        return LIKELY_GPU_WORK;
    bool is_mere_copy = node->forked && !node->progress && !node->called_main;
    if (node->purpose != PURPOSE_PROGRAM || has_successor(node) || is_mere_copy)
        return is_typed(node) ? LIKELY_TYPED : LIKELY_NEVER;
    if (node->progress)
        return LIKELY_CUDA;
    bool is_tool = is_part_of_system(node) || node->is_one_liner || is_run_by_tool(node);
    return is_tool && !is_typed(node) ? LIKELY_TOOL : LIKELY_OWN;
}

typedef struct {
    Likelihood likelihood;
    bool is_independent; /* no other candidate runs it as a helper */
    bool is_substantial; /* it is not far briefer than another that is as likely */
    /* Among programs that use CUDA the first wins, since its start is the user's wait. Among others
     * the last wins, since the earlier ones prepare for it. If that command ran several times, its
     * first run wins. */
    int64_t place, run;
} Key;

/* What the keys of a run's candidates depend on. */
typedef struct {
    int64_t longest_ns[LIKELY_GPU_WORK + 1]; /* of an independent candidate, by likelihood */
    const Node *last_plain;                  /* the last independent candidate that uses no CUDA */
    Map last_runs;                           /* by command */
} Context;

/* A constructor that forks may leave main to the child. */
static bool has_handed_over(const Node *node)
{
    ARRAY_EACH (child, &node->children)
        if ((*child)->forked && (*child)->called_main && !node->called_main)
            return true;
    return false;
}

/* Whether no other candidate runs the node as a helper. A program's children are its helpers,
 * unless they get further than it does, or it is a system tool that runs programs. */
static bool is_independent(const Node *node)
{
    Likelihood own = likelihood_of(node);
    if (has_handed_over(node))
        return false;
    for (const Node *above = tree_above(node); above; above = tree_above(above)) {
        Likelihood its = has_handed_over(above) ? LIKELY_NEVER : likelihood_of(above);
        if (its >= LIKELY_TOOL &&
            (own >= LIKELY_CUDA ? its >= own : !(is_part_of_system(above) && own == LIKELY_OWN)))
            return false;
    }
    return true;
}

/* Whether the node only queried the GPU briefly, as for its name, before a much longer program. */
static bool is_mere_query(const Context *context, const Node *node)
{
    return context->last_plain && life_ns(node) < TRIVIAL_LIFE_NS && tree_above(node) &&
           likelihood_of(tree_above(node)) < LIKELY_TOOL &&
           context->last_plain->end_ns - larger(node->end_ns, context->last_plain->start_ns) >=
               larger(NOTICEABLE_NS, MANY_TIMES * life_ns(node));
}

static Key key_of(const Context *context, const Node *node)
{
    Likelihood likelihood = likelihood_of(node);
    if (likelihood >= LIKELY_CUDA && is_mere_query(context, node))
        likelihood = LIKELY_TYPED;
    bool independent = is_independent(node), uses_cuda = likelihood >= LIKELY_CUDA;
    int64_t longest_ns = context->longest_ns[likelihood];
    const Node *last_run = map_get(&context->last_runs, node->command);
    return (Key){independent || uses_cuda || likelihood < LIKELY_TYPED ? likelihood : LIKELY_TYPED,
                 independent,
                 uses_cuda ? SEVERAL_TIMES * life_ns(node) > longest_ns
                           : is_typed(node) || longest_ns < larger(TRIVIAL_LIFE_NS / 2,
                                                                   MANY_TIMES * life_ns(node)),
                 uses_cuda ? -node->start_ns : last_run->start_ns, -node->start_ns};
}

static int key_order(const Key *a, const Key *b)
{
    int order = ORDER(a->likelihood, b->likelihood);
    order = order ? order : ORDER(a->is_independent, b->is_independent);
    order = order ? order : ORDER(a->is_substantial, b->is_substantial);
    order = order ? order : ORDER(a->place, b->place);
    return order ? order : ORDER(a->run, b->run);
}

static Node *best_of(const ProcessTree *tree)
{
    Arena scratch = {0};
    Context context = {0};
    Nodes candidates = {0};
    ARRAY_EACH (each, &tree->nodes) {
        Node *node = *each;
        if (!node->file || node->earlier || node->after_sign)
            continue;
        *map_at(&scratch, &context.last_runs, node->command) = *ARRAY_PUSH(&scratch, &candidates) =
            node;
        Likelihood likelihood = likelihood_of(node);
        if (!is_independent(node))
            continue;
        context.longest_ns[likelihood] = larger(context.longest_ns[likelihood], life_ns(node));
        if (likelihood == LIKELY_TOOL || likelihood == LIKELY_OWN)
            context.last_plain = node;
    }
    Node *best = NULL;
    Key best_key = {0};
    ARRAY_EACH (node, &candidates) {
        Key key = key_of(&context, *node);
        if (!best || key_order(&key, &best_key) > 0) {
            best = *node;
            best_key = key;
        }
    }
    arena_free(&scratch);
    return best;
}

/* Each `firstcall run` is a run. */
static int64_t keep_one_launch(ProcessTree *tree, int64_t launch_pid)
{
    const Node *kept = NULL;
    int64_t count = 0;
    ARRAY_EACH (node, &tree->nodes) {
        if (!(*node)->launched || tree_above(*node))
            continue;
        count++;
        kept = kept && kept->pid == launch_pid ? kept : *node;
    }
    ARRAY_EACH (node, &tree->nodes) {
        const Node *root = tree_root(*node);
        (*node)->earlier =
            kept && root != kept && (root->launched || root->start_ns < kept->start_ns);
    }
    return count ? count - 1 : 0;
}

/* With no launcher, the commands of one script are separate roots, and so are runs on other days.
 * A root begins a new run if the last one had ended before it, and its program is as likely a
 * subject as that one's or is in another session. */
static bool begins_new_run(const Node *next, const Node *best)
{
    const Node *root = tree_root(next), *old_root = tree_root(best);
    return root != old_root && root->seen_ns >= tree_last(old_root)->end_ns &&
           likelihood_of(next) >= LIKELY_TOOL && likelihood_of(best) >= LIKELY_TOOL &&
           (likelihood_of(next) >= likelihood_of(best) || root->session != old_root->session);
}

Node *subject_choose(ProcessTree *tree, int64_t launch_pid, int64_t *other_runs)
{
    *other_runs = keep_one_launch(tree, launch_pid);
    const Node *best = NULL, *latest_root = NULL;
    ARRAY_EACH (node, &tree->nodes) {
        if (!(*node)->file || (*node)->earlier)
            continue;
        bool is_new = best && begins_new_run(*node, best);
        *other_runs += is_new;
        latest_root = is_new ? tree_root(*node) : latest_root;
        best = !best || is_new || likelihood_of(*node) >= likelihood_of(best) ? *node : best;
    }
    ARRAY_EACH (node, &tree->nodes)
        (*node)->earlier |= latest_root && tree_root(*node)->seen_ns < latest_root->seen_ns;
    return best_of(tree);
}

static bool began_near(const Node *node, int64_t sign_ns)
{
    return known(sign_ns) && tree_above(node) && node->start_ns > sign_ns - SIGN_DELAY_NS;
}

bool subject_began_near_sign(const Node *node)
{
    return began_near(node, tree_launcher_time(node, WINDOW_FACT_SIGHTED));
}

/* Where the order is in doubt, a utility is taken to have come after the sign, and any other
 * program to have given it. */
Node *subject_before_sign(ProcessTree *tree, Node *subject)
{
    int64_t sign_ns = tree_launcher_time(subject, WINDOW_FACT_SIGHTED);
    if (!known(sign_ns) || !known(tree_launcher_time(subject, WINDOW_FACT_STOPPED)))
        return subject;
    ARRAY_EACH (each, &tree->nodes) {
        Node *node = *each;
        node->after_sign = began_near(node, sign_ns) &&
                           (node->start_ns > sign_ns || node->purpose == PURPOSE_HELPER);
    }
    return subject->after_sign ? best_of(tree) : subject;
}

void subject_mark_other_runs(ProcessTree *tree, const Node *subject)
{
    const Node *root = tree_root(subject);
    ARRAY_EACH (node, &tree->nodes)
        (*node)->earlier = tree_root(*node) != root;
}
