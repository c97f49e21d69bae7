#include "unit/synthetic.h"

#include "base/keyed.h"
#include "base/text.h"
#include "unit/unit.h"

#define EPOCH_NS (1000 * SECOND)
#define REAL_EPOCH_NS (1700000000 * SECOND)

enum {
    BURST_MS = 25
};

struct SyntheticFile {
    Arena *arena;
    const char *name;
    ARRAY(uint8_t) bytes;
    Map ids[RECORD_SAMPLE]; /* of what each type of record has defined, by a name */
    Map launches;           /* so far, by kernel */
};

/* In `layout`, n takes an int64_t and t a text. */
static void put(SyntheticFile *file, RecordType type, const char *layout, ...)
{
    uint8_t payload[1024], record[sizeof payload + FORMAT_FRAME_BYTES], *end = payload;
    va_list values;
    va_start(values, layout);
    for (; *layout; layout++) {
        const char *text = *layout == 't' ? va_arg(values, const char *) : NULL;
        end = format_put_number(end, text ? strlen(text) : (uint64_t)va_arg(values, int64_t));
        end = text ? mempcpy(end, text, strlen(text)) : end;
    }
    va_end(values);
    end = format_put_record(record, type, payload, (size_t)(end - payload));
    for (const uint8_t *byte = record; byte < end; byte++)
        *ARRAY_PUSH(file->arena, &file->bytes) = *byte;
}

#define N(number) ((int64_t)(number))

/* Sets `id`, and says whether it is new, so that its record has yet to be written. */
static bool is_new(SyntheticFile *file, RecordType type, const char *name, int64_t *id)
{
    size_t before = file->ids[type].count;
    *id = N(keyed_index(file->arena, &file->ids[type], name)) + 1;
    return file->ids[type].count > before;
}

static SyntheticFile *add_file(const SyntheticProcess *process, Mode mode, int64_t parent_pid)
{
    Arena *arena = process->recording->arena;
    SyntheticFile *file = ARENA_NEW(arena, SyntheticFile);
    *ARRAY_PUSH(arena, &process->recording->files) = file;
    file->arena = arena;
    file->name = arena_printf(arena, "synthetic/node1.%lld.%s0.fcr", (long long)process->pid,
                              mode == MODE_LAUNCHER ? "launch" : "");
    for (const char *byte = FORMAT_MAGIC; *byte; byte++)
        *ARRAY_PUSH(arena, &file->bytes) = (uint8_t)*byte;
    put(file, RECORD_PROCESS, "nnnnnnnnnnnn", N(FORMAT_VERSION), N(mode), process->pid, parent_pid,
        N(0), process->now_ns, REAL_EPOCH_NS + process->now_ns, N(0), N(0), N(0), N(0), N(1));
    put(file, RECORD_FACT, "tt", "exe", process->exe);
    put(file, RECORD_FACT, "tt", "host", "node1");
    put(file, RECORD_ARGUMENT, "t", process->exe);
    return file;
}

static int64_t library_id(SyntheticProcess *process, const char *path)
{
    int64_t id;
    if (is_new(process->file, RECORD_LIBRARY, path, &id))
        put(process->file, RECORD_LIBRARY, "nnt", id,
            N(LIBRARY_AT_START | (id == 1 ? LIBRARY_PROGRAM : 0)), path);
    return id;
}

static SyntheticProcess *start(Synthetic *recording, const char *exe, int64_t start_ns,
                               const SyntheticProcess *parent, bool is_command)
{
    SyntheticProcess *process = ARENA_NEW(recording->arena, SyntheticProcess);
    *process = (SyntheticProcess){recording,
                                  exe,
                                  1000 + ++recording->last_pid,
                                  start_ns,
                                  .is_command = is_command,

                                  .sampled_ns = start_ns};
    int64_t parent_pid = parent ? parent->pid : 1, program;

    process->launcher = is_command ? add_file(process, MODE_LAUNCHER, parent_pid)
                        : parent   ? parent->launcher
                                   : NULL;
    process->file = add_file(process, MODE_AUDIT, parent_pid);
    put(process->file, RECORD_THREAD, "nn", N(1), process->pid);
    library_id(process, exe);
    if (!process->launcher)
        return process;
    is_new(process->launcher, RECORD_SAMPLED_PROGRAM, process->file->name, &program);
    put(process->launcher, RECORD_SAMPLED_PROGRAM, "nnntt", process->pid, parent_pid, start_ns, exe,
        text_basename(exe));
    put(process->launcher, RECORD_SAMPLED_THREAD, "nnn", process->thread = program, process->pid,
        start_ns);
    return process;
}

SyntheticProcess *synthetic_command(Synthetic *recording, const char *exe, int64_t start_ms)
{
    return start(recording, exe, EPOCH_NS + start_ms * MILLISECOND, NULL, true);
}

SyntheticProcess *synthetic_preloaded(Synthetic *recording, const char *exe, int64_t start_ms)
{
    return start(recording, exe, EPOCH_NS + start_ms * MILLISECOND, NULL, false);
}

SyntheticProcess *synthetic_child(SyntheticProcess *parent, const char *exe)
{
    return start(parent->recording, exe, parent->now_ns, parent, false);
}

void synthetic_fact(SyntheticProcess *process, const char *name, const char *value)
{
    put(process->file, RECORD_FACT, "tt", name, value);
}

void synthetic_rank(SyntheticProcess *process, int64_t rank, int64_t size)
{
    Arena *arena = process->recording->arena;
    put(process->file, RECORD_VARIABLE, "tt", "OMPI_COMM_WORLD_RANK", text_count(arena, rank));
    put(process->file, RECORD_VARIABLE, "tt", "OMPI_COMM_WORLD_SIZE", text_count(arena, size));
}

/* The fields of a stamp, which leaves the CPU time unread. */
#define STAMP(process) N(1), take_step(process), N(0), N(0), N(0), N(0), N(0), N(0)

static int64_t take_step(SyntheticProcess *process)
{
    int64_t step_ns = process->now_ns - process->stamped_ns;
    process->stamped_ns = process->now_ns;
    return 2 * step_ns;
}

void synthetic_mark(SyntheticProcess *process, Mark mark)
{
    put(process->file, RECORD_MARK, RECORD_STAMP "n", STAMP(process), N(mark));
}

void synthetic_exit(SyntheticProcess *process)
{
    synthetic_fact(process, "exit_status", "0");
    synthetic_mark(process, MARK_EXIT);
    if (process->is_command)
        put(process->launcher, RECORD_OUTCOME, "n", process->now_ns);
}

static int64_t frame_id(SyntheticProcess *process, int64_t caller, char *frame)
{
    SyntheticFile *file = process->launcher;
    char *mark = strchr(frame, '!'), *name = mark ? mark + 1 : frame;
    const char *path =
        mark ? arena_strndup(file->arena, frame, (size_t)(mark - frame)) : process->exe;
    bool is_python = text_ends_with(path, ".py"), is_package = is_python && strchr(path, '/');
    const char *whole = arena_printf(file->arena, "%lld %s %s", (long long)caller, path, name);
    char *line = is_python ? strchr(name, ':') : NULL;
    if (line)
        *line++ = '\0';
    int64_t code, function, stack;
    if (is_new(file, RECORD_SAMPLED_FILE, path, &code))
        put(file, RECORD_SAMPLED_FILE, "ntt",
            N(is_package  ? CODE_PACKAGE
              : is_python ? CODE_SCRIPT
                          : CODE_NATIVE),
            path, is_package ? arena_strndup(file->arena, path, strcspn(path, "/")) : "");
    if (is_new(file, RECORD_SAMPLED_FUNCTION, arena_printf(file->arena, "%s!%s", path, name),
               &function))
        put(file, RECORD_SAMPLED_FUNCTION, "nt", code, name);
    if (is_new(file, RECORD_SAMPLED_STACK, whole, &stack))
        put(file, RECORD_SAMPLED_STACK, "nnn", caller, function,
            N(line ? strtol(line, NULL, 10) : 0));
    return stack;
}

/* Moves time on, with a sample at the end of each period. */
static void pass(SyntheticProcess *process, const char *stack, int64_t target, int64_t cpu_percent,
                 int64_t queue_percent, int64_t ms)
{
    SyntheticFile *file = process->launcher;
    int64_t frame = 0;
    process->now_ns += ms * MILLISECOND;
    for (char *rest = file && stack ? arena_strdup(file->arena, stack) : NULL; rest;)
        frame = frame_id(process, frame, strsep(&rest, ";"));
    /* A thread that blocks is seen to do so at once. */
    for (bool is_first = target; file && process->sampled_ns < process->now_ns; is_first = false) {
        int64_t us = is_first ? 0
                              : smaller(process->now_ns - process->sampled_ns,
                                        SYNTHETIC_PERIOD_MS * MILLISECOND) /
                                    MICROSECOND;
        put(file, RECORD_SAMPLE, "nnnnnn", process->thread, us, frame, target,
            us * cpu_percent / 100, us * queue_percent / 100);
        process->sampled_ns += us * MICROSECOND;
    }
}

static void add_span(SyntheticProcess *process, SpanKind kind, int64_t entry, int64_t library,
                     int64_t amount, const char *text, int64_t result, int64_t ms)
{
    put(process->file, RECORD_BEGIN, RECORD_STAMP "nnnnnnnt", STAMP(process), N(kind), N(0), entry,
        library, N(0), N(0), amount, text);
    pass(process, NULL, 0, 100, 0, ms);
    put(process->file, RECORD_END, RECORD_STAMP "nnnn", STAMP(process), N(0), N(0), library,
        result);
}

static int64_t entry_id(SyntheticProcess *process, const char *name, Api api, Role role)
{
    int64_t id;
    if (is_new(process->file, RECORD_ENTRY, name, &id))
        put(process->file, RECORD_ENTRY, "nnnt", id, N(api), N(role), name);
    return id;
}

void synthetic_constructors(SyntheticProcess *process, const char *library, int64_t ms)
{
    add_span(process, SPAN_CONSTRUCT, 0, library_id(process, library), 0, "", 0, ms);
}

void synthetic_import(SyntheticProcess *process, const char *module, int64_t ms)
{
    synthetic_fact(process, "python", "3.12.0");
    synthetic_fact(process, "python_timed", "1");
    add_span(process, SPAN_IMPORT, 0, 0, 0, module, 0, ms);
}

void synthetic_call(SyntheticProcess *process, const char *name, Api api, Role role, int64_t ms)
{
    add_span(process, SPAN_CALL, entry_id(process, name, api, role), 0, 0, "", 0, ms);
}

void synthetic_launches(SyntheticProcess *process, const char *kernel, int64_t count, int64_t ms)
{
    SyntheticFile *file = process->file;
    int64_t id, entry = entry_id(process, "cuLaunchKernel", API_DRIVER, ROLE_LAUNCH);
    int64_t **total = (int64_t **)map_at(file->arena, &file->launches, kernel);
    *total = *total ? *total : ARENA_NEW(file->arena, int64_t);
    bool is_first = is_new(file, RECORD_KERNEL, kernel, &id);
    put(file, RECORD_KERNEL, "nnnnnnt", id, N(1), **total += count, N(0), N(0), N(0), kernel);
    if (is_first)
        add_span(process, SPAN_CALL, entry, 0, 1, "", id, 0);
    int64_t bursts = larger(smaller(count, ms / BURST_MS), 1), step_ns = ms * MILLISECOND / bursts;
    for (int64_t i = 0; i < bursts; i++)
        put(file, RECORD_LAUNCHES, "nnn", process->now_ns + i * step_ns,
            count > bursts ? step_ns : 0, count * (i + 1) / bursts - count * i / bursts);
    pass(process, "main;launch", 0, 100, 0, ms);
}

void synthetic_wait_for(SyntheticProcess *process, const SyntheticProcess *child)
{
    add_span(process, SPAN_CALL, entry_id(process, "waitpid", API_PROCESS, ROLE_WAIT), 0, 0, "",
             child->pid, larger(child->now_ns - process->now_ns, 0) / MILLISECOND);
}

void synthetic_compute(SyntheticProcess *process, const char *stack, int64_t ms)
{
    pass(process, stack, 0, 100, 0, ms);
}

void synthetic_starve(SyntheticProcess *process, const char *stack, int64_t ms)
{
    pass(process, stack, 0, 20, 80, ms);
}

void synthetic_block(SyntheticProcess *process, const char *stack, Cause cause, const char *peer,
                     int64_t ms)
{
    SyntheticFile *file = process->launcher;
    int64_t target = 0;
    if (file && is_new(file, RECORD_SAMPLED_TARGET, arena_printf(file->arena, "%d %s", cause, peer),
                       &target))
        put(file, RECORD_SAMPLED_TARGET, "nntttt", N(cause), N(0), "poll", "", peer, "");
    pass(process, stack, target, 0, 0, ms);
}

void synthetic_loop(SyntheticProcess *process, const char *first, const char *second, int64_t ms)
{
    for (int64_t turn = 0; turn < ms / 10; turn++)
        synthetic_compute(process, turn % 2 ? second : first, 10);
}

Run *synthetic_load(Synthetic *recording, const char *until, const char *ranks)
{
    Arena *arena = recording->arena;
    Source *source = ARENA_NEW(arena, Source);
    Bytes *contents = arena_alloc(arena, recording->files.count, sizeof *contents);
    *source = (Source){"synthetic", .contents = contents, .catalog = ARENA_NEW(arena, Catalog),
                       .aliases = ARENA_NEW(arena, PidAliases)};
    *source->catalog = (Catalog){.arena = arena, .from_bundle = true};
    ARRAY_EACH (file, &recording->files) {
        contents[source->files.count] = (Bytes){(*file)->bytes.items, (*file)->bytes.count};
        *ARRAY_PUSH(arena, &source->files) = (*file)->name;
    }
    Selection selection = {.ranks = ranks};
    Run *run = ARENA_NEW(arena, Run);
    Error error;
    if (!window_parse(NULL, until, &selection.window, &error) ||
        !load_source(arena, source, &selection, run, &(SiteJobs){0}, &error))
        fail_msg("%s", error.message);
    ARRAY_EACH (process, &run->processes)
        if ((*process)->trace->damage)
            fail_msg("%s", (*process)->trace->damage);
    return run;
}
