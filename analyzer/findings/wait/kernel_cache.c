/* kernel-cache: a framework compiled kernels that its cache did not hold. */
#include <strings.h>

#include "base/text.h"
#include "findings/baselines.h"
#include "findings/command.h"
#include "findings/rules.h"
#include "findings/wait/python.h"
#include "model/process/frameworks.h"

#define JAX_THRESHOLD "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"

typedef struct {
    const Framework *framework;
    const Process *process;
    const char *path; /* or NULL */
    uint32_t filesystem;
    int64_t builds, keeps;
    bool off, unwritable;
    bool set_in_code; /* so the variable would have no effect */
} Cache;

static bool is_framework(const Framework *framework, const char *key)
{
    return text_equal(framework->key, key);
}

static bool is_among(const char *word, const char *words)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (strlen(word) == length && strncasecmp(word, words, length) == 0)
            return true;
    }
    return false;
}

static bool is_default(const Cache *cache)
{
    const Framework *framework = cache->framework;
    if (is_framework(framework, "inductor"))
        return text_starts_with(text_basename(cache->path), "torchinductor_");
    return *framework->usual_directory &&
           text_equal(text_basename(cache->path), text_basename(framework->usual_directory));
}

static Cache cache_of(Arena *arena, const Process *process, const Framework *framework)
{
    const Pairs *facts = &process->trace->facts;
    const char *fact = arena_printf(arena, "%s_cache", framework->key);
    const char *off = pairs_get(facts, arena_printf(arena, "%s_switch", fact));
    const char *chosen = process_variable(process, framework->variable);
    Cache cache = {
        framework,
        process,
        pairs_get(facts, fact),
        (uint32_t)or_zero(pairs_number(facts, arena_printf(arena, "%s_filesystem", fact))),
        .off = off && is_among(off, framework->off_values),
        .unwritable = pairs_number(facts, arena_printf(arena, "%s_writable", fact)) == 0,
    };
    cache.set_in_code =
        cache.path && !(chosen && *chosen ? strstr(cache.path, text_basename(chosen)) != NULL
                                          : is_default(&cache));
    /* With its cache off, Inductor works in a temporary directory. */
    if (cache.off && is_framework(framework, "inductor"))
        cache = (Cache){framework, process, .off = true};
    ARRAY_EACH (span, &process->trace->spans) {
        if (framework_of(*span) != framework)
            continue;
        cache.keeps += (*span)->kind == SPAN_KEEP && !(*span)->status;
        cache.builds += (*span)->kind == SPAN_BUILD && (*span)->amount &&
                        !python_enclosing((*span)->parent, SPAN_BUILD);
    }
    return cache;
}

/* Inductor keeps what it has tuned with what it has compiled, and Triton's kernels too. */
static const Framework *cached_by(const Process *process, const Span *span)
{
    const Framework *framework = framework_of(span);
    if (!framework || (span->kind == SPAN_TUNE && !is_framework(framework, "inductor")))
        return NULL;
    const char *outer = process_fact(process, "inductor_cache"),
               *inner = process_fact(process, "triton_cache");
    bool is_inductors =
        is_framework(framework, "triton") && outer && inner && text_starts_with(inner, outer);
    return is_inductors ? framework_named("inductor") : framework;
}

/* Triton, which Inductor uses, replaces a file while another host may be reading it. On a network
 * file system that reader then crashes. */
static bool needs_one_per_host(const Framework *framework)
{
    return is_framework(framework, "inductor") || is_framework(framework, "triton");
}

/* PyTorch keeps each Python's and CUDA's extensions apart, but only in its default directory. */
static bool needs_one_per_environment(const Framework *framework)
{
    return is_framework(framework, "extensions");
}

static const char *kind_of_directory(const Framework *framework)
{
    return needs_one_per_host(framework)          ? "a directory for each node"
           : needs_one_per_environment(framework) ? "a directory for this environment alone"
                                                  : "a directory";
}

static void move(Review *review, Finding *finding, const Cache *cache)
{
    Arena *arena = review->arena;
    const Framework *framework = cache->framework;
    finding_say(arena, &finding->advice, "Keep the cache in %s that outlives the job%s.",
                kind_of_directory(framework),
                cache->set_in_code ? ": the program chooses it itself"
                                   : ", which saves the time from the second run on");
    if (needs_one_per_host(framework))
        finding_say(arena, &finding->advice, "Nodes that share one can crash each other.");
    if (cache->set_in_code)
        return;
    const char *name = framework->key;
    if (needs_one_per_host(framework))
        name = arena_printf(arena, "%s/$(uname -n)", name);
    if (needs_one_per_environment(framework))
        name = arena_printf(arena, "%s/%s", name,
                            python_environment_name(arena, cache->process, framework->package));
    python_move_cache(review, finding, cache->process,
                      (CacheMove){framework->variable, name, .failed = cache->path});
    finding->remedy.cache_per_host = needs_one_per_host(framework);
}

/* Returns whether the place is a good one. */
static bool judge_place(Review *review, Finding *finding, const Cache *cache, bool filled)
{
    Arena *arena = review->arena;
    const char **evidence = &finding->evidence;
    if (filled && cache->path && !cache->unwritable)
        finding_say(arena, evidence,
                    "It filled its cache, %s, so the next run here will be faster.", cache->path);
    if (!cache->path)
        finding_say(arena, evidence, "It has no lasting cache, so every run does that again.");
    else if (cache->unwritable)
        finding_say(arena, evidence, "Its cache, %s, cannot be written.", cache->path);
    else if (python_is_temporary(cache->path, cache->filesystem) ||
             (is_framework(cache->framework, "inductor") && is_default(cache)))
        finding_say(arena, evidence,
                    "But a temporary directory or a container's own files may end with the job.");
    else
        return true;
    move(review, finding, cache);
    return false;
}

static void explain_numba(Arena *arena, Finding *finding, const Cache *cache)
{
    if (cache->keeps >= cache->builds) {
        finding_say(arena, &finding->evidence,
                    "It filled its cache, so the next run will be faster.");
        finding->advice = "Run it again.";
        return;
    }
    finding->actor = ACTOR_BUILDER;
    finding_say(arena, &finding->evidence, "It kept %s of them.",
                cache->keeps ? text_count(arena, cache->keeps) : "none");
    finding->advice =
        "Give `cache=True` to each @jit. If the source's directory cannot be written, "
        "set NUMBA_CACHE_DIR too.";
}

/* JAX was told to keep everything in a sound place, and did not. */
static bool kept_too_few(const Cache *cache)
{
    return is_framework(cache->framework, "jax") && cache->keeps < cache->builds && cache->path &&
           !cache->off && !cache->unwritable &&
           text_equal(process_variable(cache->process, JAX_THRESHOLD), "0");
}

static void explain_not_kept(Arena *arena, Finding *finding, const Cache *cache)
{
    finding_say(arena, &finding->evidence,
                "It wrote %s of them to its cache, %s. Only JAX's process 0 writes there.",
                cache->keeps ? text_count(arena, cache->keeps) : "none", cache->path);
    finding->advice = "See that process 0 has this same directory. If it does, "
                      "JAX_EXPLAIN_CACHE_MISSES=1 makes JAX say why it compiles.";
}

static void explain_cache(Review *review, Finding *finding, const Cache *cache)
{
    Arena *arena = review->arena;
    const Framework *framework = cache->framework;
    bool passes_over = is_framework(framework, "jax") && cache->keeps < cache->builds &&
                       !text_equal(process_variable(cache->process, JAX_THRESHOLD), "0");
    if (cache->off) {
        finding_say(arena, &finding->evidence, "%s turns its cache off.", framework->off_variable);
        finding_say(arena, &finding->advice, "Unset that.");
        finding_set_variable(arena, finding, framework->off_variable, NULL);
    } else if (passes_over && cache->path && !cache->unwritable) {
        finding_say(arena, &finding->evidence,
                    "Its cache, %s, took %s of them: it passes over those that compile quickly.",
                    cache->path, cache->keeps ? text_count(arena, cache->keeps) : "none");
    }
    if (judge_place(review, finding, cache, !cache->off && !passes_over) && !cache->set_in_code)
        python_keep_cache(finding, framework->variable);
    if (passes_over) {
        finding_say(arena, &finding->advice, "Have it keep quick compilations too.");
        finding_set_variable(arena, finding, JAX_THRESHOLD, "0");
    }
    /* `try` could not keep the settings from writing to the program's own cache. */
    if (cache->set_in_code && finding->remedy.settings.count) {
        finding_add_command(arena, finding, command_with(arena, &finding->remedy, &(Strings){0}));
        finding_say(arena, &finding->advice, "Put this just before the program's name.");
        finding->remedy = (Remedy){0};
    }
    if (!finding->advice)
        finding_say(arena, &finding->advice,
                    "Run it again. If every job compiles, set %s to %s that outlives the job.",
                    framework->variable, kind_of_directory(framework));
}

static void explain(Review *review, Finding *finding, const Account *account)
{
    Arena *arena = review->arena;
    const Framework *framework = framework_named(account->name);
    Cache cache = cache_of(arena, account->process, framework);
    const char *built = cache.builds ? text_counted(arena, cache.builds, framework->unit,
                                                    arena_printf(arena, "%ss", framework->unit))
                                     : "its helpers";
    finding->owner = (Owner){OWNER_PACKAGE, framework->package, NULL};
    finding->summary = arena_printf(arena, "%s compiling %s", framework->title, built);
    finding_say(arena, &finding->evidence, "%s compiled %s.", framework->title, built);
    if (is_framework(framework, "numba"))
        explain_numba(arena, finding, &cache);
    else if (kept_too_few(&cache))
        explain_not_kept(arena, finding, &cache);
    else
        explain_cache(review, finding, &cache);
}

/* Starting CUDA, and loading libraries and finished code, are paid for with a full cache too. */
static bool is_spared(const Moment *moment, const Process *compiler)
{
    return moment->process != compiler || python_phase_at(moment) == PHASE_JIT ||
           python_phase_at(moment) == PHASE_CUDA_CALLS;
}

void rule_kernel_cache(Review *review)
{
    Accounts frameworks = {0};
    MomentList moments = python_moments(review);
    ARRAY_EACH (each, &moments) {
        const Process *process;
        const Span *span = python_framework_at(*each, &process);
        const Framework *framework = span ? cached_by(process, span) : NULL;
        /* ninja runs every time, if only to find that there is nothing to do. */
        if (framework && is_spared(*each, process) && !span->status &&
            (!is_framework(framework, "extensions") || span->net_ns >= LEAST_EXTENSION_BUILD_NS))
            claim_moment(review, &accounts_get(review, &frameworks, framework->key, process)->claim,
                         *each);
    }
    ARRAY_EACH (account, &frameworks.all) {
        (*account)->claim.estimated = true;
        Finding *finding = review_add(review, FINDING_KERNEL_CACHE, NULL, &(*account)->claim);
        if (finding)
            explain(review, finding, *account);
    }
}
