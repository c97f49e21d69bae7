#include "findings/cures.h"

#include "base/text.h"

bool cure_is_nvidia_library(const char *name)
{
    static const char *const prefixes[] = {
        "libcublas",   "libcuda.",     "libcudart.", "libcudnn",  "libcudss",
        "libcufft",    "libcufile",    "libcupti",   "libcurand", "libcusolver",
        "libcusparse", "libcutensor",  "libnccl.",   "libnpp",    "libnvidia-",
        "libnvinfer",  "libnvJitLink", "libnvjpeg",  "libnvrtc",  "libnvshmem"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(name, prefixes[i]))
            return true;
    return false;
}

void cure_library_path(Arena *arena, Finding *finding, const char *shorter, int64_t probes_saved)
{
    finding->actor = ACTOR_USER;
    if (!shorter) {
        finding->advice = "Put the directories that supply the most libraries first, or link the "
                          "libraries into one directory and name only that.";
        return;
    }
    finding->advice = arena_printf(
        arena,
        "Start it with this path, which loads the same files with %s fewer failed probes. Put back "
        "any directory that it needs for dlopen in other runs.",
        text_count(arena, probes_saved));
    finding_set_variable(arena, finding, "LD_LIBRARY_PATH", *shorter ? shorter : NULL);
}

void cure_own_path(Arena *arena, Finding *finding, const char *file, bool is_runpath,
                   const char *shorter)
{
    finding->actor = ACTOR_BUILDER;
    if (!shorter) {
        finding->advice = "Link to each library by its full path; in Spack, set "
                          "config:shared_linking:bind to true.";
        return;
    }
    finding->advice = "Keep only the directories that supply a library, and any that it needs for "
                      "dlopen; in Spack, set config:shared_linking:bind to true. This line changes "
                      "the file in place.";
    finding->command =
        arena_printf(arena, "patchelf %s--set-rpath %s %s", is_runpath ? "" : "--force-rpath ",
                     text_shell_word(arena, shorter), text_shell_word(arena, file));
}

void cure_relocation(Finding *finding, int64_t count, int64_t function_count)
{
    finding->actor = ACTOR_BUILDER;
    if (function_count > count / 2) {
        finding->advice =
            "Link it statically, or put these flags last on its link line, after any -z "
            "now. It then binds its own functions directly and others at their first "
            "call, but gives up full RELRO and cannot have its functions overridden.";
        finding->command = "-Wl,-Bsymbolic-functions -Wl,-z,lazy";
    } else {
        finding->advice =
            "Compile it with -fvisibility=hidden, link it statically, or link it with "
            "this flag, after which no other file can override its functions "
            "(-Bsymbolic does the same for its data).";
        finding->command = "-Wl,-Bsymbolic-functions";
    }
}

void cure_bind_now(Arena *arena, Finding *finding)
{
    finding->actor = ACTOR_USER;
    finding->advice =
        "Let it bind each at its first call. A missing function then shows only there.";
    finding_set_variable(arena, finding, "LD_BIND_NOW", NULL);
}

void cure_unused_library(Arena *arena, Finding *finding, const char *linked_by)
{
    finding->actor = ACTOR_BUILDER;
    finding->advice =
        arena_printf(arena,
                     "Unless it is there for its constructors or for dlsym, link %s "
                     "without it, or with this flag just before the libraries, after any "
                     "--no-as-needed.",
                     linked_by);
    finding->command = "-Wl,--as-needed";
}

void cure_eager_loading(Arena *arena, Finding *finding, bool of_kernels, bool of_data)
{
    finding->actor = ACTOR_USER;
    finding_say(arena, &finding->advice,
                "Load kernels on first use, which makes each one's first launch slower.");
    if (of_kernels)
        finding_set_variable(arena, finding, "CUDA_MODULE_LOADING", "LAZY");
    if (of_data)
        finding_set_variable(arena, finding, "CUDA_MODULE_DATA_LOADING", NULL);
}

void cure_old_runtime(Finding *finding)
{
    finding->actor = ACTOR_BUILDER;
    finding->advice =
        "Move to CUDA 11.7 or later and set CUDA_MODULE_LOADING=LAZY. Until then, "
        "split the library, or link it statically so that unused objects are left out.";
}

/* From the release notes of each CUDA toolkit. */
static const struct {
    int newest_gpu, dropped_by;
} dropped[] = {{32, 11}, {37, 12}, {72, 13}};

/* The first major release of CUDA that cannot compile for the GPU, or 0. */
static int dropped_by(Target gpu)
{
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        if (gpu.number <= dropped[i].newest_gpu)
            return dropped[i].dropped_by;
    return 0;
}

void cure_compile_for(Arena *arena, Finding *finding, const char *what, Target gpu,
                      const char *runtime)
{
    int limit = dropped_by(gpu);
    long release = runtime ? strtol(runtime, NULL, 10) : 0;
    finding->actor = ACTOR_BUILDER;
    if (limit && release >= limit) {
        finding_say(arena, &finding->advice,
                    "CUDA %d dropped %s: build with CUDA %d, and name that GPU to nvcc.", limit,
                    target_name(arena, gpu), limit - 1);
        return;
    }
    finding_say(arena, &finding->advice, "Compile %s with this nvcc flag too.", what);
    if (limit && !release)
        finding_say(arena, &finding->advice, "It needs CUDA %d or earlier.", limit - 1);
    finding->command = target_gencode(arena, gpu);
}

void cure_missing_cubin(Arena *arena, Finding *finding, const char *name, Target gpu,
                        const char *runtime)
{
    if (!cure_is_nvidia_library(name)) {
        cure_compile_for(arena, finding, arena_printf(arena, "every CUDA file of %s", name), gpu,
                         runtime);
        return;
    }
    finding->actor = ACTOR_SITE;
    finding->advice = arena_printf(arena, "Install a release of %s that supports %s.", name,
                                   target_name(arena, gpu));
}

void cure_jit_cache_off(Arena *arena, Finding *finding)
{
    finding->actor = ACTOR_USER;
    finding->advice = "Turn the JIT cache on.";
    finding->remedy.fills_cache = true;
    finding_set_variable(arena, finding, "CUDA_CACHE_DISABLE", NULL);
}
