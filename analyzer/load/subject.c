/* The choice goes by what programs are and in which order they came. Lifetimes count only where
 * they differ several times over, so that the same command gives the same choice each time. */
#include "load/subject.h"

#include "base/text.h"

#define TRIVIAL_LIFE_NS (50 * MILLISECOND)
#define NOTICEABLE_NS (100 * MILLISECOND)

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

/* The last recorded program of a pid that nothing recorded started. */
static bool is_typed(const Node *node)
{
    return !(node->after && node->after->file) && tree_root(node)->pid == node->pid;
}

static Likelihood likelihood_of(const Node *node)
{
    if (!node->file || node->earlier)
        return LIKELY_NEVER;
    if (node->progress == PROGRESS_GPU_WORK)
        return LIKELY_GPU_WORK;
    bool went_on = node->after && node->after->file;
    bool is_mere_copy = node->forked && !node->progress && !node->called_main;
    if (node->duty != DUTY_PROGRAM || went_on || is_mere_copy)
        return is_typed(node) ? LIKELY_TYPED : LIKELY_NEVER;
    if (node->progress)
        return LIKELY_CUDA;
    bool is_tool = is_part_of_system(node) || node->is_one_liner || is_run_by_tool(node);
    return is_tool && !is_typed(node) ? LIKELY_TOOL : LIKELY_OWN;
}

/* Whether `helper`, which used the GPU, only came before the real work of `program`. */
static bool is_prelude(const Node *helper, const Node *program)
{
    int64_t after_ns = program->end_ns - larger(helper->end_ns, program->start_ns);
    bool trivial = life_ns(helper) < TRIVIAL_LIFE_NS;
    if (likelihood_of(program) < LIKELY_TOOL || after_ns <= 0 ||
        text_equal(helper->command, program->command))
        return false;
    if (program->progress >= helper->progress)
        return trivial || after_ns >= SEVERAL_TIMES * life_ns(helper);
    return trivial && after_ns >= larger(NOTICEABLE_NS, MANY_TIMES * life_ns(helper));
}

/* `next` began after `best`. */
static bool replaces(const Node *next, const Node *best)
{
    Likelihood offered = likelihood_of(next), held = likelihood_of(best);
    if (!offered || !held)
        return offered > held;
    if (next->forked && next->called_main && next->parent == best && !best->called_main)
        return true;
    if (offered > held && offered >= LIKELY_CUDA)
        return !is_prelude(next, best);
    if (held >= LIKELY_CUDA)
        return !tree_descends(next, best) && is_prelude(best, next);
    /* A program's children are its helpers, unless it is a tool that runs programs. */
    if (held >= LIKELY_TOOL && tree_descends(next, best))
        return is_part_of_system(best) && offered == LIKELY_OWN;
    if (offered != held)
        return offered > held;
    if (text_equal(next->command, best->command))
        return false;
    return is_typed(next) ||
           life_ns(best) < larger(TRIVIAL_LIFE_NS / 2, MANY_TIMES * life_ns(next));
}

static Node *best_of(const ProcessTree *tree)
{
    Node *best = NULL;
    ARRAY_EACH (node, &tree->nodes)
        if ((*node)->file && !(*node)->earlier && (!best || replaces(*node, best)))
            best = *node;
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
 * One that came as far, or that is in another session, makes those that had ended before it old. */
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
        best = !best || is_new || replaces(*node, best) ? *node : best;
    }
    ARRAY_EACH (node, &tree->nodes)
        (*node)->earlier |= latest_root && tree_root(*node)->seen_ns < latest_root->seen_ns;
    return best_of(tree);
}

void subject_mark_other_runs(ProcessTree *tree, const Node *subject)
{
    const Node *root = tree_root(subject);
    ARRAY_EACH (node, &tree->nodes)
        (*node)->earlier = tree_root(*node) != root;
}
