#include "doctor/checkup.h"

#include <errno.h>
#include <libgen.h>
#include <sys/statfs.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "doctor/trial.h"
#include "findings/known/table.h"
#include "launch/mistakes.h"
#include "launch/shim.h"
#include "model/process/names.h"
#include "model/samples/losses.h"
#include "recording/environment.h"

enum {
    MOST_TRIALS = 3, /* another process may take the CPU between the two clocks */
    CLOCK_BATCHES = 20,
    CLOCK_READS = 100,
    SLOW_CLOCK_NS = 400
};

typedef struct {
    Arena *arena;
    Checkup checkup;
    ProbeFiles probe_files;
} Doctor;

/* Returns whether the check did not fail. */
__attribute__((format(printf, 4, 5))) static bool
conclude(Doctor *doctor, const char *id, CheckStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *ARRAY_PUSH(doctor->arena, &doctor->checkup.checks) =
        (Check){id, status, arena_vprintf(doctor->arena, format, arguments)};
    va_end(arguments);
    if (status > doctor->checkup.worst)
        doctor->checkup.worst = status;
    return status != CHECK_FAILED;
}

static bool check_shim(Doctor *doctor)
{
    Error problem;
    ElfFacts facts;
    const char *path = shim_find(doctor->arena, &problem);
    if (!path || !facts_read_headers(doctor->arena, path, &facts, &problem))
        return conclude(doctor, "shim", CHECK_FAILED, "%s", problem.message);
    if (!text_equal(facts.soname, "libfirstcall.so"))
        return conclude(doctor, "shim", CHECK_FAILED, "%s is not firstcall's shim", path);
    const char *name = shim_name_for_loader(doctor->arena, path, &problem);
    if (!name)
        return conclude(doctor, "shim", CHECK_FAILED, "%s", problem.message);
    if (name != path)
        return conclude(doctor, "shim", CHECK_OK, "%s; LD_PRELOAD must name it as %s", path, name);
    return conclude(doctor, "shim", CHECK_OK, "%s", path);
}

static bool agrees(int64_t recorded_ns, int64_t true_ns)
{
    return known(recorded_ns) && llabs(recorded_ns - true_ns) <= larger(MILLISECOND, true_ns / 20);
}

static bool run_sleep_trial(Doctor *doctor, Mode mode, Trial *trial, Error *error)
{
    for (int tries = 0; tries < MOST_TRIALS; tries++) {
        if (!trial_run(doctor->arena, &doctor->probe_files, mode, TRIAL_SLEEP, trial, error))
            return false;
        if (agrees(trial->probe->steps[STEP_INIT].wall_ns, trial->answer.ns))
            break;
    }
    return true;
}

static bool judge_sleep_trial(Doctor *doctor, const char *id, const Trial *trial, const char *more)
{
    const Strings *warnings = &trial->process->trace->warnings;
    int64_t recorded_ns = trial->probe->steps[STEP_INIT].wall_ns;
    if (!known(recorded_ns))
        return conclude(doctor, id, CHECK_FAILED, "constructors are not timed. %s",
                        text_join(doctor->arena, warnings, " "));
    if (warnings->count)
        return conclude(doctor, id, CHECK_LIMITED, "%s", text_join(doctor->arena, warnings, " "));
    bool right = agrees(recorded_ns, trial->answer.ns);
    return conclude(
        doctor, id, right ? CHECK_OK : CHECK_LIMITED, "a constructor of %s was timed at %s%s",
        text_duration(doctor->arena, trial->answer.ns), text_duration(doctor->arena, recorded_ns),
        right ? more : "; this node may be too busy for exact figures");
}

static bool check_preload(Doctor *doctor)
{
    Trial trial;
    Error problem;
    if (!run_sleep_trial(doctor, MODE_PRELOAD, &trial, &problem))
        return conclude(doctor, "preload", CHECK_FAILED, "%s", problem.message);
    doctor->checkup.glibc = process_fact(trial.process, "glibc");
    return judge_sleep_trial(doctor, "preload", &trial, "");
}

static void check_audit(Doctor *doctor)
{
    Trial trial;
    Error problem;
    if (!run_sleep_trial(doctor, 0, &trial, &problem)) {
        conclude(doctor, "audit", CHECK_FAILED, "%s; use --mode preload", problem.message);
        return;
    }
    doctor->checkup.default_mode = trial.process->trace->mode;
    const char *reason = process_fact(trial.process, "preload_reason");
    const Cost *steps = trial.probe->steps;
    if (trial.process->trace->mode != MODE_AUDIT)
        conclude(doctor, "audit", CHECK_LIMITED,
                 "'firstcall run' takes preload mode, because %s; search, mapping and relocation "
                 "are then one lump",
                 reason ? reason : "ld.so ignores LD_AUDIT");
    else if (!known(steps[STEP_MAP].wall_ns) || !known(steps[STEP_RELOCATE].wall_ns))
        conclude(doctor, "audit", CHECK_LIMITED, "mapping and relocation are not timed");
    else
        judge_sleep_trial(doctor, "audit", &trial,
                          "; search, mapping and relocation are timed for each library");
}

static const char *describe_gpus(Arena *arena, const Trace *trace)
{
    const char *count = text_counted(arena, (int64_t)trace->devices.count, "GPU", "GPUs");
    const TraceDevice *first = trace->devices.count ? trace->devices.items[0] : NULL;
    return first ? arena_printf(arena, "%s (%s%s, sm_%lld)", count,
                                trace->devices.count > 1 ? "the first is " : "", first->name,
                                (long long)first->capability)
                 : count;
}

static bool check_cuda(Doctor *doctor, Mode mode)
{
    Arena *arena = doctor->arena;
    Trial trial;
    Error problem;
    if (!trial_run(arena, &doctor->probe_files, mode, TRIAL_CUDA, &trial, &problem))
        return conclude(doctor, "cuda", CHECK_FAILED, "%s", problem.message);
    const ProbeAnswer *answer = &trial.answer;
    if (answer->status < 0)
        return conclude(doctor, "cuda", CHECK_LIMITED,
                        "there is no CUDA driver (%s), so a start can be followed only as far as "
                        "its first CUDA call",
                        answer->problem);
    const Call *call = process_find_call(trial.process, "cuInit");
    if (!call || !known(call->first_ns))
        return conclude(doctor, "cuda", CHECK_FAILED, "a call to cuInit was not recorded");
    if (answer->status)
        return conclude(doctor, "cuda", CHECK_LIMITED,
                        "calls are recorded, but cuInit fails with error %lld%s%s",
                        (long long)answer->status, *answer->problem ? ": " : "", answer->problem);
    const char *version = process_driver_version(arena, trial.process);
    return conclude(doctor, "cuda", CHECK_OK, "cuInit was timed at %s; %s, driver for CUDA %s",
                    text_duration(arena, call->first_ns),
                    describe_gpus(arena, trial.process->trace),
                    version ? version : "of unknown version");
}

static bool check_sampling(Doctor *doctor, Mode mode)
{
    Trial trial;
    Error problem;
    Strings losses = {0};
    if (!trial_run(doctor->arena, &doctor->probe_files, mode, TRIAL_SAMPLED_SLEEP, &trial,
                   &problem))
        return conclude(doctor, "sampling", CHECK_FAILED, "%s; use --no-sample", problem.message);
    sampled_describe_losses(doctor->arena, &trial.tree, &losses);
    if (losses.count)
        return conclude(doctor, "sampling", CHECK_LIMITED, "%s",
                        text_join(doctor->arena, &losses, " "));
    return conclude(doctor, "sampling", CHECK_OK,
                    "perf, /proc and the program's memory can be read");
}

/* The directory itself, or the one that it would be made in. */
static const char *nearest_existing(Arena *arena, const char *path)
{
    while (access(path, F_OK) != 0 && errno == ENOENT && strcmp(path, ".") != 0)
        path = dirname(arena_strdup(arena, path));
    return path;
}

static bool check_directory(Doctor *doctor, const char *directory)
{
    const char *name = text_equal(directory, ".") ? "the working directory" : directory;
    char *path = arena_printf(doctor->arena, "%s/.firstcall-doctor.XXXXXX",
                              nearest_existing(doctor->arena, directory));
    struct statfs status = {0};
    int descriptor = mkstemp(path);
    bool works = descriptor >= 0 && write(descriptor, "", 1) == 1 && !fstatfs(descriptor, &status);
    int problem = errno;
    if (descriptor >= 0) {
        unlink(path);
        close(descriptor);
    }
    if (!works)
        return conclude(doctor, "directory", CHECK_LIMITED,
                        "%s cannot hold a recording (%s); give 'firstcall run' another with -o",
                        name, strerror(problem));
    const char *filesystem = filesystem_name(doctor->arena, (uint32_t)status.f_type);
    return conclude(doctor, "directory", CHECK_OK, "%s (%s) can hold a recording", name,
                    filesystem ? filesystem : "unknown file system");
}

static void check_clock(Doctor *doctor)
{
    int64_t least_ns = INT64_MAX;
    for (int batch = 0; batch < CLOCK_BATCHES; batch++) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        for (int i = 0; i < CLOCK_READS; i++)
            clock_gettime(CLOCK_MONOTONIC, &end);
        int64_t ns = (end.tv_sec - start.tv_sec) * SECOND + end.tv_nsec - start.tv_nsec;
        least_ns = smaller(least_ns, ns / CLOCK_READS);
    }
    bool slow = least_ns > SLOW_CLOCK_NS;
    conclude(doctor, "clock", slow ? CHECK_LIMITED : CHECK_OK, "a reading takes %s%s",
             text_duration(doctor->arena, least_ns),
             slow ? ", which each timed call pays twice; see the kernel's clocksource" : "");
}

static void check_settings(Doctor *doctor)
{
    Strings environment = environment_copy(doctor->arena);
    Strings mistakes = mistakes_take(doctor->arena, &environment);
    if (mistakes.count)
        conclude(doctor, "settings", CHECK_LIMITED, "%s", text_join(doctor->arena, &mistakes, " "));
}

static void check_causes(Doctor *doctor, const char *id, const char *path)
{
    KnownTable table;
    Error problem;
    if (!known_read(doctor->arena, path, &table, &problem))
        conclude(doctor, id, CHECK_FAILED, "%s", problem.message);
    else
        conclude(doctor, id, CHECK_OK, "%s has %s and %s", path,
                 text_counted(doctor->arena, (int64_t)table.causes.count, "cause", "causes"),
                 text_counted(doctor->arena, (int64_t)table.advice.count, "piece of advice",
                              "pieces of advice"));
}

static void check_recording(Doctor *doctor)
{
    Error problem;
    if (!probe_files_open(doctor->arena, &doctor->probe_files, &problem)) {
        conclude(doctor, "preload", CHECK_FAILED, "not tried: %s", problem.message);
    } else if (check_preload(doctor)) {
        check_audit(doctor);
        Mode mode = doctor->checkup.default_mode ? 0 : MODE_PRELOAD;
        check_cuda(doctor, mode);
        check_sampling(doctor, mode);
    }
    probe_files_close(&doctor->probe_files);
}

Checkup checkup_make(Arena *arena, const char *directory)
{
    struct utsname system = {0};
    uname(&system);
    Doctor doctor = {arena, .checkup = {.host = arena_strdup(arena, system.nodename),
                                        .kernel = arena_strdup(arena, system.release),
                                        .cpu = arena_strdup(arena, system.machine)}};
    if (check_shim(&doctor))
        check_recording(&doctor);
    check_directory(&doctor, directory);
    check_clock(&doctor);
    check_causes(&doctor, "causes", known_shipped_path(arena));
    const char *site = known_site_path(arena);
    if (site)
        check_causes(&doctor, "site-causes", site);
    check_settings(&doctor);
    return doctor.checkup;
}
