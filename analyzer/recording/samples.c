#include "recording/samples.h"

#include "base/text.h"

#include "format.h"

/* Ids count from 1, in the order of their records. Yields NULL for 0 and for an undefined id. */
#define READ_ID(list, cursor)                                       \
    __extension__({                                                 \
        size_t id_ = (size_t)cursor_number(cursor);                 \
        id_ &&id_ <= (list)->count ? (list)->items[id_ - 1] : NULL; \
    })

#define ADD(arena, list) (*ARRAY_PUSH(arena, list) = arena_alloc(arena, 1, sizeof **(list)->items))

static int64_t read_microseconds(Cursor *cursor)
{
    return smaller(cursor_number(cursor), INT64_C(1) << 40) * MICROSECOND;
}

static bool decode_sampler(Arena *arena, Samples *samples, Cursor *cursor)
{
    (void)arena;
    samples->missing = (unsigned)(cursor_number(cursor) & 0xffff);
    int64_t paranoid = cursor_amount(cursor), scope = cursor_amount(cursor);
    samples->paranoid = paranoid ? paranoid - 2 : UNKNOWN;
    samples->ptrace_scope = scope ? scope - 1 : UNKNOWN;
    samples->own_cpu_ns = cursor_amount(cursor);
    int64_t stopped_ns = cursor_number(cursor);
    samples->stopped_ns = stopped_ns ? stopped_ns : UNKNOWN;
    return true;
}

static bool decode_program(Arena *arena, Samples *samples, Cursor *cursor)
{
    SampledProgram *program = ADD(arena, &samples->programs);
    program->pid = cursor_number(cursor);
    program->parent_pid = cursor_number(cursor);
    program->start_ns = program->end_ns = cursor_number(cursor);
    program->exe = cursor_text(cursor, arena);
    program->name = cursor_text(cursor, arena);
    program->pid_namespace = cursor_number(cursor);
    return true;
}

static bool decode_thread(Arena *arena, Samples *samples, Cursor *cursor)
{
    SampledProgram *program = READ_ID(&samples->programs, cursor);
    if (!program)
        return false;
    SampledThread *thread = *ARRAY_PUSH(arena, &program->threads) = ADD(arena, &samples->threads);
    thread->index = samples->threads.count - 1;
    thread->program = program;
    thread->tid = cursor_number(cursor);
    thread->start_ns = thread->end_ns = cursor_number(cursor);
    thread->inner_tid = cursor_number(cursor);
    return true;
}

static bool decode_file(Arena *arena, Samples *samples, Cursor *cursor)
{
    SampledFile *file = ADD(arena, &samples->files);
    int64_t kind = cursor_number(cursor);
    file->kind = kind < CODE_KIND_COUNT ? (CodeKind)kind : CODE_NATIVE;
    file->path = cursor_text(cursor, arena);
    file->package = cursor_text(cursor, arena);
    return true;
}

static bool decode_function(Arena *arena, Samples *samples, Cursor *cursor)
{
    const SampledFile *file = READ_ID(&samples->files, cursor);
    if (file)
        *ADD(arena, &samples->functions) = (SampledFunction){file, cursor_text(cursor, arena)};
    return file != NULL;
}

static bool decode_stack(Arena *arena, Samples *samples, Cursor *cursor)
{
    SampledStack stack = {.caller = READ_ID(&samples->stacks, cursor)};
    stack.function = READ_ID(&samples->functions, cursor);
    stack.line = cursor_amount(cursor);
    stack.depth = stack.caller ? stack.caller->depth + 1 : 1;
    if (!stack.function || stack.depth > SAMPLED_MOST_FRAMES)
        return false;
    *ADD(arena, &samples->stacks) = stack;
    return true;
}

static bool decode_target(Arena *arena, Samples *samples, Cursor *cursor)
{
    SampledTarget *target = ADD(arena, &samples->targets);
    int64_t cause = cursor_number(cursor);
    target->cause = cause < CAUSE_COUNT ? (Cause)cause : CAUSE_OTHER;
    target->other = cursor_number(cursor);
    target->call = cursor_text(cursor, arena);
    target->path = cursor_text(cursor, arena);
    target->peer = cursor_text(cursor, arena);
    target->detail = cursor_text(cursor, arena);
    target->mount = cursor_text(cursor, arena);
    return true;
}

static bool decode_sample(Arena *arena, Samples *samples, Cursor *cursor)
{
    SampledThread *thread = READ_ID(&samples->threads, cursor);
    if (!thread)
        return false;
    Sample *sample = ARRAY_PUSH(arena, &thread->samples);
    sample->ns = thread->end_ns =
        smaller(thread->end_ns + read_microseconds(cursor), CURSOR_LARGEST);
    sample->stack = READ_ID(&samples->stacks, cursor);
    sample->target = READ_ID(&samples->targets, cursor);
    sample->cpu_ns = read_microseconds(cursor);
    sample->queue_ns = read_microseconds(cursor);
    sample->system_ns = read_microseconds(cursor);
    sample->read_bytes = cursor_amount(cursor);
    sample->mapped_bytes = cursor_amount(cursor);
    sample->fetched_bytes = cursor_amount(cursor);
    SampledProgram *program = (SampledProgram *)thread->program;
    program->end_ns = larger(program->end_ns, sample->ns);
    return true;
}

static bool decode_cpus(Arena *arena, Samples *samples, Cursor *cursor)
{
    SampledThread *thread = READ_ID(&samples->threads, cursor);
    if (!thread)
        return false;
    SampledCpus *cpus = ARRAY_PUSH(arena, &thread->cpus);
    cpus->ns = cursor_number(cursor);
    cpus->allowed = cursor_amount(cursor);
    cpus->quota_percent = cursor_amount(cursor);
    cpus->machine_ready = cursor_amount(cursor);
    cpus->machine_cpus = cursor_amount(cursor);
    cpus->list = cursor_text(cursor, arena);
    return true;
}

bool samples_decode(Arena *arena, Samples **samples, uint8_t type, Cursor *cursor)
{
    static bool (*const decoders[])(Arena *, Samples *, Cursor *) = {
        [RECORD_SAMPLER] = decode_sampler,           [RECORD_SAMPLED_PROGRAM] = decode_program,
        [RECORD_SAMPLED_THREAD] = decode_thread,     [RECORD_SAMPLED_FILE] = decode_file,
        [RECORD_SAMPLED_FUNCTION] = decode_function, [RECORD_SAMPLED_STACK] = decode_stack,
        [RECORD_SAMPLED_TARGET] = decode_target,     [RECORD_SAMPLE] = decode_sample,
        [RECORD_SAMPLED_CPUS] = decode_cpus,
    };
    if (type >= COUNT_OF(decoders) || !decoders[type])
        return true;
    if (!*samples) {
        *samples = ARENA_NEW(arena, Samples);
        (*samples)->paranoid = (*samples)->ptrace_scope = (*samples)->stopped_ns = UNKNOWN;
    }
    return decoders[type](arena, *samples, cursor);
}

bool code_is_openmp(const char *path)
{
    const char *name = text_basename(path);
    return text_starts_with(name, "libgomp") || text_starts_with(name, "libomp.") ||
           text_starts_with(name, "libiomp");
}
