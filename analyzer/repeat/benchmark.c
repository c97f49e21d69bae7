#include "repeat/benchmark.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "repeat/page_cache.h"
#include "store/source.h"

enum {
    LAST_LINE_BYTES = 400
};

static const char *log_path(Arena *arena, const Session *session)
{
    return arena_printf(arena, "%s/output", session->scratch);
}

/* The last line that the latest run printed, or "". */
static const char *last_output_line(Arena *arena, const Session *session)
{
    char *tail = arena_alloc(arena, LAST_LINE_BYTES + 1, 1);
    FILE *log = fopen(log_path(arena, session), "re");
    if (!log)
        return tail;
    fseek(log, -LAST_LINE_BYTES, SEEK_END); /* a shorter file is read from its start */
    size_t length = fread(tail, 1, LAST_LINE_BYTES, log);
    fclose(log);
    while (length && strchr("\n\r -", tail[length - 1]))
        tail[--length] = '\0';
    const char *line = strrchr(tail, '\n');
    return line ? line + 1 : tail;
}

static void evict_again(const void *benchmark)
{
    page_cache_evict(&((const Benchmark *)benchmark)->evicted);
}

static void give_empty_cache(const Session *session, Arena *arena, const char *variable,
                             Strings *environment)
{
    const char *cache = arena_printf(arena, "%s/fresh-%s", session->scratch, variable);
    file_remove_tree(cache);
    mkdir(cache, 0700);
    environment_set(arena, environment, variable, cache);
}

static bool start(const Session *session, Benchmark *benchmark, Arena *arena, const char *directory,
                  Reaped *reaped, Error *error)
{
    const RepeatOptions *options = &session->options;
    Launch launch = {.arguments = benchmark->arguments,
                     .environment = benchmark->environment,
                     .directory = directory,
                     .mode = options->mode,
                     .context = benchmark,
                     .window = options->window,
                     .samples = options->samples,
                     .stop_after_startup = options->stop_after_startup,
                     .expected_ns = benchmark->reference.startup_ns,
                     .patience_ns = options->patience_ns};
    if (benchmark->preread.count) {
        page_cache_evict(&benchmark->evicted);
        int64_t start_ns = clock_now_ns();
        page_cache_fill(&benchmark->preread);
        *ARRAY_PUSH(session->arena, &benchmark->preread_ns) = clock_now_ns() - start_ns;
    } else {
        /* Evicts at the last moment, since the launcher reads the program's file. */
        launch.before_start = evict_again;
    }
    if (benchmark->fresh_jit_cache)
        give_empty_cache(session, arena, "CUDA_CACHE_PATH", &launch.environment);
    if (benchmark->fresh_cache)
        give_empty_cache(session, arena, benchmark->fresh_cache, &launch.environment);
    return reaper_run(session, &launch, log_path(arena, session), reaped, error);
}

static const char *failure_of(Arena *arena, const Benchmark *benchmark, const Reaped *reaped,
                              const Run *run)
{
    const Wait *wait = run->wait;
    if (!reaped->stopped && reaped->wait_status != benchmark->expected_status)
        return text_wait_status(arena, reaped->wait_status);

    if (wait->end.kind == END_UNFINISHED && reaped->stopped)
        return "gave no sign of where its start-up ends before --patience ran out; name the end "
               "with --until";
    if (wait->end.kind == END_UNFINISHED)
        return "ended before its start-up did";
    if (wait->window.until >= UNTIL_FUNCTION && wait->end.kind != END_SIGHTED &&
        wait->end.kind != END_FUNCTION)
        return arena_printf(arena, "ended without what --until %s waits for", wait->window.text);
    /* Once the sign has been seen, the stop may catch the command anywhere. */
    return wait->end.kind != END_SIGHTED && benchmark->reference.exe &&
                   run->subject->ending > benchmark->reference.ending
               ? "did not come as far as it had before"
               : NULL;
}

static bool allows_next_run(Arena *arena, const Session *session, const Reaped *reaped,
                            Error *error)
{
    static bool has_told;
    const char *name = text_printable(arena, reaped->leftover);
    if (reaped->leftover_is_busy && clock_now_ns() < session->deadline_ns)
        return FAIL(error,
                    "the command left %s working in the background, which would disturb the next "
                    "run; it is still running. Make the command wait for it, or end it",
                    name);
    if (*name && !has_told)
        notice("the command left %s running, and each run may leave another; none is ended", name);
    has_told |= *name != '\0';
    return true;
}

static Attempt attempt(const Session *session, Benchmark *benchmark, Arena *arena,
                       const char *directory, Run *run, Reaped *reaped, Error *error)
{
    int64_t start_ns = clock_now_ns();
    if (start_ns >= session->deadline_ns)
        return ATTEMPT_OUT_OF_TIME;
    if (!start(session, benchmark, arena, directory, reaped, error) ||
        reaped->until == RAN_TO_INTERRUPT || !allows_next_run(arena, session, reaped, error))
        return ATTEMPT_ABORTED;
    if (reaped->until == RAN_TO_DEADLINE) {
        file_remove_tree(directory);
        return ATTEMPT_OUT_OF_TIME;
    }
    if (!side_read(arena, &benchmark->side, directory, run, error))
        return ATTEMPT_ABORTED;
    benchmark->attempt_ns = clock_now_ns() - start_ns;
    if (benchmark->any_status && !benchmark->reference.exe && !reaped->stopped)
        benchmark->expected_status = reaped->wait_status;
    const char *failure = failure_of(arena, benchmark, reaped, run);
    if (!failure)
        return ATTEMPT_COUNTED;
    /* A program that refuses an argument tends to print it, so output that is to be shared leaves
     * the line out. */
    const char *words =
        source_is_discreet() && benchmark->reference.exe ? "" : last_output_line(arena, session);
    error_set(error, "%s%s%s%s", failure, *words ? ", after printing '" : "", words,
              *words ? "'" : "");
    return ATTEMPT_FAILED;
}

Attempt benchmark_warm_up(const Session *session, Benchmark *benchmark, Arena *arena, Run *first,
                          Error *error)
{
    static unsigned serial;
    benchmark->side.window = session->options.window;
    Reaped reaped;
    const char *directory = arena_printf(arena, "%s/%u", session->warm_ups, ++serial);
    benchmark->fresh_jit_cache |= session->options.cold && !benchmark->reference.exe;
    Attempt result = attempt(session, benchmark, arena, directory, first, &reaped, error);
    if (result != ATTEMPT_COUNTED)
        return result;
    benchmark->side.stopped |= reaped.stopped;
    if (benchmark->reference.exe)
        return result;
    benchmark->reference =
        (Reference){arena_strdup(session->arena, first->subject->exe), first->subject->ending, 0};
    if (session->options.cold)
        benchmark->evicted = page_cache_own_files(session->arena, first->subject);
    return result;
}

/* A recording has the whole run's times only if the subject is the command itself. Otherwise they
 * come from the reaper. */
static void add_whole_run(const Benchmark *benchmark, const Reaped *reaped, int64_t *measures)
{
    if (!known(measures[MEASURE_WALL])) {
        measures[MEASURE_WALL] = reaped->wall_ns;
        measures[MEASURE_USER] = reaped->user_ns;
        measures[MEASURE_SYSTEM] = reaped->system_ns;
    }
    if (benchmark->times_whole_run) {
        measures[MEASURE_WAIT] = measures[MEASURE_WALL];
        measures[MEASURE_AFTER] = 0;
    }
}

Attempt benchmark_run(const Session *session, Benchmark *benchmark, Error *error)
{
    Arena scratch = {0};
    Side *side = &benchmark->side;
    Reaped reaped;
    Run run;
    const char *directory = arena_printf(&scratch, "%s/%s/%zu", session->recordings,
                                         benchmark->folder, ++benchmark->attempts);
    Attempt result = attempt(session, benchmark, &scratch, directory, &run, &reaped, error);
    if (result == ATTEMPT_FAILED)
        *ARRAY_PUSH(session->arena, &side->failures) = arena_strdup(session->arena, error->message);
    if (result == ATTEMPT_COUNTED) {
        side_add(session->arena, side, &run);
        add_whole_run(benchmark, &reaped, side->timings.items[side->timings.count - 1].measures);
        *ARRAY_PUSH(session->arena, &benchmark->blocks_read) = reaped.blocks_read;
        if (benchmark->notes_lines && !reaped.stopped)
            printed_add_run(session->arena, &benchmark->printed, log_path(&scratch, session));
        benchmark->reference.startup_ns = run.wait->total_ns;
    }
    arena_free(&scratch);
    return result;
}

bool benchmark_finish(const Session *session, Benchmark *benchmark, Strings *warnings, Error *error)
{
    Arena *arena = session->arena;
    Side *side = &benchmark->side;
    if (!side_load_typical(arena, side, error))
        return false;
    if (!benchmark->evicted.count)
        return true;
    /* Small files are read whole along with their headers, and then take no major fault. */
    side->made_cold = or_zero(side_median(side, MEASURE_MAJOR_FAULTS).value) > 0 ||
                      statistics_median(&benchmark->blocks_read).value > 0;
    side->fresh_jit_cache = benchmark->fresh_jit_cache;
    if (!side->made_cold)
        *ARRAY_PUSH(arena, warnings) = arena_printf(
            arena,
            "Evicting the files of %s did not work: it took no major page faults and read nothing "
            "from storage. They may be on tmpfs, or in use by another process.",
            benchmark->name);
    const char *cache = process_fact(side->typical.subject, "jit_cache");
    if (benchmark->fresh_jit_cache && cache && !text_starts_with(cache, session->scratch))
        *ARRAY_PUSH(arena, warnings) =
            arena_printf(arena, "%s chose its own JIT cache, %s, so that was not fresh.",
                         benchmark->name, cache);
    return true;
}
