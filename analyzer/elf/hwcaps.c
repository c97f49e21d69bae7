#include "elf/hwcaps.h"

#include <elf.h>
#include <sys/auxv.h>

#include "base/text.h"

#define BIT(number) (UINT64_C(1) << (number))
#define TLS_BIT BIT(63)

static void add_legacy(Arena *arena, Hwcaps *hwcaps, const char *name, uint64_t bit)
{
    *ARRAY_PUSH(arena, &hwcaps->legacy) = name;
    hwcaps->legacy_bits |= bit;
}

#if defined(__x86_64__)
#define HOST_MACHINE EM_X86_64
#define HAS(feature) __builtin_cpu_supports(feature)

static void detect_host(Arena *arena, Hwcaps *hwcaps, bool knows_x86_features)
{
    bool v2 = HAS("popcnt") && HAS("ssse3") && HAS("sse4.2");
    bool v3 = v2 && HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2");
    bool v4 = v3 && HAS("avx512cd") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl");
    if (v4)
        *ARRAY_PUSH(arena, &hwcaps->levels) = "x86-64-v4";
    if (v3)
        *ARRAY_PUSH(arena, &hwcaps->levels) = "x86-64-v3";
    if (v2)
        *ARRAY_PUSH(arena, &hwcaps->levels) = "x86-64-v2";
    bool intel = knows_x86_features && __builtin_cpu_is("intel");
    hwcaps->platform = intel && v3 ? "haswell" : "x86_64";
    add_legacy(arena, hwcaps, hwcaps->platform, intel && v3 ? BIT(50) : 0);
    if (intel && v4)
        add_legacy(arena, hwcaps, "avx512_1", BIT(2));
    if (knows_x86_features)
        add_legacy(arena, hwcaps, "x86_64", BIT(1));
}

#elif defined(__aarch64__)
#define HOST_MACHINE EM_AARCH64

static void detect_host(Arena *arena, Hwcaps *hwcaps, bool knows_x86_features)
{
    (void)knows_x86_features;
    hwcaps->platform = "aarch64";
    add_legacy(arena, hwcaps, hwcaps->platform, 0);
    if (getauxval(AT_HWCAP) & HWCAP_ATOMICS)
        add_legacy(arena, hwcaps, "atomics", HWCAP_ATOMICS);
}

#elif defined(__powerpc64__)
#define HOST_MACHINE EM_PPC64

static void detect_host(Arena *arena, Hwcaps *hwcaps, bool knows_x86_features)
{
    (void)knows_x86_features;
    const char *platform = (const char *)getauxval(AT_PLATFORM);
    long generation = platform && text_starts_with(platform, "power")
                          ? strtol(platform + strlen("power"), NULL, 10)
                          : 0;
    for (long level = generation; level >= 9; level--)
        *ARRAY_PUSH(arena, &hwcaps->levels) = arena_printf(arena, "power%ld", level);
    hwcaps->platform = platform;
    if (platform) /* the cache gives power8 bit 45 */
        add_legacy(arena, hwcaps, platform,
                   generation >= 8 && generation <= 10 ? BIT(37 + generation) : 0);
    add_legacy(arena, hwcaps, "altivec", PPC_FEATURE_HAS_ALTIVEC);
    add_legacy(arena, hwcaps, "dfp", PPC_FEATURE_HAS_DFP);
}
#endif

Hwcaps hwcaps_detect(Arena *arena, int machine, bool knows_x86_features)
{
    Hwcaps hwcaps = {0};
    add_legacy(arena, &hwcaps, "tls", TLS_BIT);
#ifdef HOST_MACHINE
    if (machine == HOST_MACHINE)
        detect_host(arena, &hwcaps, knows_x86_features);
#else
    (void)machine;
    (void)knows_x86_features;
#endif
    return hwcaps;
}
