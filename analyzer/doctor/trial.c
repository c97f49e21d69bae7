#include "doctor/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "launch/launch.h"
#include "launch/shim.h"
#include "load/run.h"

enum {
    OUTPUT_BYTES = 1024 * 1024
};

static bool can_hold_probe(const char *directory)
{
    struct statvfs status;
    return directory && shim_path_suits_loader(directory) && statvfs(directory, &status) == 0 &&
           !(status.f_flag & ST_NOEXEC);
}

bool probe_files_open(Arena *arena, ProbeFiles *probe_files, Error *error)
{
    const char *const places[] = {getenv("TMPDIR"), "/tmp", "/dev/shm", "/var/tmp", getenv("HOME")};
    *probe_files = (ProbeFiles){0};
    for (size_t i = 0; i < COUNT_OF(places) && !probe_files->directory; i++)
        if (can_hold_probe(places[i]))
            probe_files->directory =
                mkdtemp(arena_printf(arena, "%s/firstcall-doctor.XXXXXX", places[i]));
    if (!probe_files->directory)
        return FAIL(error, "no directory can hold the self-test; set TMPDIR to one that is "
                           "writable and not mounted noexec");
    probe_files->probe = arena_printf(arena, "%s/libprobe.so", probe_files->directory);
    NewFile file;
    if (!file_begin(arena, probe_files->probe, &file, error))
        return false;
    fwrite(probe_bytes, 1, probe_size, file.stream);
    return file_commit(&file, error);
}

void probe_files_close(ProbeFiles *probe_files)
{
    if (probe_files->directory)
        file_remove_tree(probe_files->directory);
    probe_files->directory = NULL;
}

/* The environment without the FIRSTCALL_ variables, whose filters could leave the probe out. */
static Strings plain_environment(Arena *arena)
{
    Strings all = environment_copy(arena), kept = {0};
    ARRAY_EACH (setting, &all)
        if (!text_starts_with(*setting, "FIRSTCALL_"))
            *ARRAY_PUSH(arena, &kept) = *setting;
    return kept;
}

static bool launch_probe(Arena *arena, const ProbeFiles *probe_files, Launch *launch,
                         Launched *launched, Error *error)
{
    static const char *command[] = {"/bin/sh", "-c", ":"};
    const char *preload = environment_get(&launch->environment, "LD_PRELOAD");
    /* Before glibc 2.34, dlopen is in libdl. */
    environment_set(
        arena, &launch->environment, "LD_PRELOAD",
        arena_printf(arena, "%s:libdl.so.2:%s", preload ? preload : "", probe_files->probe));
    int flags = O_WRONLY | O_CREAT | O_CLOEXEC;
    int streams[] = {open("/dev/null", O_RDONLY | O_CLOEXEC),
                     open(arena_printf(arena, "%s.out", launch->directory), flags, 0600),
                     open(arena_printf(arena, "%s.err", launch->directory), flags, 0600)};
    Launch redirected = *launch;
    redirected.arguments = (Strings){command, COUNT_OF(command), COUNT_OF(command)};
    redirected.streams = streams;
    bool ran = streams[0] < 0 || streams[1] < 0 || streams[2] < 0
                   ? FAIL(error, "cannot open the test program's streams: %s", strerror(errno))
                   : launch_run(arena, &redirected, launched, error);
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        close(streams[i]);
    return ran;
}

static Bytes read_stream(Arena *arena, const char *directory, const char *suffix)
{
    Bytes bytes;
    Error ignored;
    return file_read(arena, arena_printf(arena, "%s.%s", directory, suffix), OUTPUT_BYTES, &bytes,
                     &ignored)
               ? bytes
               : (Bytes){(const uint8_t *)"", 0};
}

/* The first thing that the program, ld.so or the shim complained of, ready to end a sentence. */
static const char *complaint(Arena *arena, const char *directory)
{
    const char *text = (const char *)read_stream(arena, directory, "err").data;
    return *text ? arena_printf(arena, "; it said \"%.*s\"", (int)strcspn(text, "\n"), text) : "";
}

static bool check_ending(Arena *arena, const Process *process, const char *said, Error *error)
{
    const Outcome *outcome = process->outcome;
    int status = outcome ? (int)outcome->wait_status : 0;
    const char *where = process->stopped ? process->stopped : "before it could be recorded";
    if (status && outcome->end_ns - process->launched_ns >= TRIAL_LIMIT_SECONDS * SECOND)
        return FAIL(error, "the test program hung %s, and was ended after %d s%s", where,
                    TRIAL_LIMIT_SECONDS, said);
    if (WIFSIGNALED(status))
        return FAIL(error, "the test program %s %s%s", text_wait_status(arena, status), where,
                    said);
    if (status)
        return FAIL(error, "the test program ended with status %d%s", WEXITSTATUS(status), said);
    if (process->trace->mode == MODE_LAUNCHER)
        return FAIL(error, "the shim recorded nothing in /bin/sh%s", said);
    return process->complete || FAIL(error, "the recording stops %s%s", where, said);
}

bool trial_run(Arena *arena, ProbeFiles *probe_files, Mode mode, TrialKind kind, Trial *trial,
               Error *error)
{
    const char *directory =
        arena_printf(arena, "%s/%d", probe_files->directory, ++probe_files->trial_count);
    Launch launch = {.environment = plain_environment(arena),
                     .directory = directory,
                     .mode = mode,
                     .samples = kind == TRIAL_SAMPLED_SLEEP,
                     .limit_ns = TRIAL_LIMIT_SECONDS * SECOND};
    environment_set(arena, &launch.environment, PROBE_CUDA_VARIABLE,
                    kind == TRIAL_CUDA ? "1" : NULL);
    environment_set(arena, &launch.environment, PROBE_LONG_VARIABLE, launch.samples ? "1" : NULL);
    Launched launched;
    Run run;
    if (!launch_probe(arena, probe_files, &launch, &launched, error))
        return false;
    const char *said = complaint(arena, directory);
    if (!run_load(arena, directory, &run, error) || !run_choose_pid(&run, launched.pid, error) ||
        !check_ending(arena, run.subject, said, error))
        return false;
    *trial = (Trial){.process = run.subject,
                     .tree = run.tree,
                     .probe = process_find_library(run.subject, text_basename(probe_files->probe))};
    Bytes output = read_stream(arena, directory, "out");
    if (!trial->probe || output.size != sizeof trial->answer)
        return FAIL(error, "the test library %s%s",
                    trial->probe ? "gave no answer" : "was not loaded", said);
    memcpy(&trial->answer, output.data, sizeof trial->answer);
    trial->answer.problem[sizeof trial->answer.problem - 1] = '\0';
    return true;
}
