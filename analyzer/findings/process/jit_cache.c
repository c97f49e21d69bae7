/* jit-cache: PTX was compiled, and the cache that should spare the next run cannot. */
#include "model/process/jit_cache.h"
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/clues.h"
#include "findings/cures.h"
#include "findings/rules.h"
#include "model/process/module.h"
#include "model/process/names.h"

#define LARGEST_LIMIT "4294967296"

static int64_t limit_of(const JitCache *cache)
{
    if (known(cache->limit_bytes))
        return cache->limit_bytes;
    return known(cache->driver_version) && cache->driver_version <= LAST_OLD_JIT_CACHE_DRIVER
               ? OLD_JIT_CACHE_BYTES
               : JIT_CACHE_BYTES;
}

static bool is_small(const JitCache *cache)
{
    return cache->module_bytes > limit_of(cache) / JIT_CACHE_GROWTH;
}

/* Whether the cache is lost when the job ends, as files in a container or in memory are. A
 * directory that the user chose is assumed to last. */
static bool dies_with_job(Arena *arena, const Process *process, const JitCache *cache)
{
    const char *name = filesystem_name(arena, cache->filesystem);
    return cache->empty && !cache->off && !cache->unwritable &&
           !process_variable(process, "CUDA_CACHE_PATH") &&
           (text_equal(name, "overlay") || text_equal(name, "tmpfs") || text_equal(name, "ramfs"));
}

static void move_cache(Arena *arena, Finding *finding)
{
    finding_say(arena, &finding->advice, "Keep the cache in a directory that outlives the job.");
    finding_set_cache(arena, finding, "CUDA_CACHE_PATH", "$PWD", "$PWD/.cuda-cache");
}

/* The driver executes code from its cache, so the directory must be one that no other user can
 * create first. */
static void make_cache_local(Arena *arena, Finding *finding)
{
    finding->advice = "Keep the cache on a local disk, and give later jobs the same directory. "
                      "Each node then compiles once for itself.";
    finding_add_command(arena, finding, "cuda_cache=${cuda_cache:-$(mktemp -d -p /var/tmp)}");
    finding_set_cache(arena, finding, "CUDA_CACHE_PATH", "/var/tmp", "$cuda_cache");
}

static void explain_broken(Arena *arena, Finding *finding, const JitCache *cache, bool dies,
                           const Library *library)
{
    finding->summary =
        arena_printf(arena, "compiling the PTX of %s with no cache to keep it", library->label);
    finding_say(arena, &finding->evidence, "The PTX of %s is compiled again %s.", library->label,
                dies ? "in every job that starts like this one" : "at every run");
    if (dies) {
        finding_say(arena, &finding->evidence,
                    "The JIT cache, %s, was empty, and it is on %s, as in a container.",
                    cache->path, filesystem_name(arena, cache->filesystem));
        move_cache(arena, finding);
    }
    if (cache->off) {
        finding_say(arena, &finding->evidence, "CUDA_CACHE_DISABLE is set.");
        cure_jit_cache_off(arena, finding);
    }
    if (cache->unwritable) {
        if (cache->path)
            finding_say(arena, &finding->evidence, "The JIT cache, %s, cannot be written.",
                        cache->path);
        else
            finding_say(arena, &finding->evidence,
                        "With neither HOME nor CUDA_CACHE_PATH set, there is no JIT cache.");
        move_cache(arena, finding);
    }
    if (is_small(cache)) {
        finding_say(arena, &finding->evidence,
                    "The cache may hold %s, too little for what %s of modules compile to.",
                    text_bytes(arena, limit_of(cache)), text_bytes(arena, cache->module_bytes));
        finding_say(arena, &finding->advice, "Let the cache grow to its largest size, 4 GiB.");
        finding_set_variable(arena, finding, "CUDA_CACHE_MAXSIZE", LARGEST_LIMIT);
    }
}

void rule_jit_cache(Review *review)
{
    Arena *arena = review->arena;
    const Process *process = review->process;
    JitCache cache = jit_cache_of(process);
    bool dies = cache.path && dies_with_job(review->scratch, process, &cache);
    bool broken = cache.off || cache.unwritable || is_small(&cache) || dies;
    if ((!broken && !filesystem_is_remote(cache.filesystem)) || process_forces_jit(process))
        return;
    Claim *claims = review_claims_by_library(review), all = {0};
    ARRAY_EACH (piece, &process->timeline) {
        const Span *module = clue_jit_module(process, piece);
        const Library *owner = module ? module_owner(process, module) : NULL;
        /* If the cache works but is on a remote file system, only the time off the CPU is a
         * cost. */
        if (owner && (broken || known(piece->cpu_ns)))
            claim_part(review, &claims[owner->traced->index], piece,
                       piece->end_ns - piece->start_ns - (broken ? 0 : piece->cpu_ns));
    }
    for (size_t i = 0; i < process->libraries.count; i++)
        claim_merge(review, &all, &claims[i]);
    all.estimated |= !broken;
    const Library *library =
        &process->libraries.items[claim_largest(claims, process->libraries.count)];
    Finding *finding = review_add(review, FINDING_JIT_CACHE, library, &all);
    if (!finding)
        return;
    finding->remedy.fills_cache = true;
    if (broken) {
        explain_broken(arena, finding, &cache, dies, library);
        return;
    }
    finding->summary = "waiting for a JIT cache on a network file system";
    finding_say(arena, &finding->evidence,
                "The driver waited while it loaded the PTX of %s, and its JIT cache, %s, is on %s.",
                library->label, cache.path ? cache.path : "",
                filesystem_name(arena, cache.filesystem));
    make_cache_local(arena, finding);
}
