#include "sampler/log.h"

#include <inttypes.h>
#include <limits.h>

#include "elf/demangle.h"

enum {
    LONGEST_TEXT = 2048
};

/* The stacks written so far, as a tree. */
typedef struct StackNode {
    struct StackNode *children, *sibling;
    int64_t id, function, line;
} StackNode;

bool log_start(Log *log)
{
    *log = (Log){.code = {.arena = &log->arena}, .end = &log->first};
    log->stream = open_memstream(&log->buffer, &log->buffered);
    return log->stream != NULL;
}

int64_t log_record(Log *log, RecordType type, ...)
{
    static const char *const layouts[] = {
#define RECORD(name, number, layout) [number] = (layout),
#include "records.def"
#undef RECORD
    };
    uint8_t payload[FORMAT_RECORD_BYTES], record[sizeof payload + FORMAT_FRAME_BYTES];
    uint8_t *end = payload, *needed = payload;
    va_list fields;
    va_start(fields, type);
    for (const char *kind = layouts[type]; *kind; kind++) {
        const char *text = *kind == 't' ? va_arg(fields, const char *) : NULL;
        int64_t number = *kind == 'n' ? larger(va_arg(fields, int64_t), 0)
                         : text       ? (int64_t)strnlen(text, LONGEST_TEXT)
                                      : 0;
        end = format_put_number(end, (uint64_t)number);
        end = text ? mempcpy(end, text, (size_t)number) : end;
        /* Readers take missing fields as zero. */
        needed = number ? end : needed;
    }
    va_end(fields);
    int64_t size = format_put_record(record, type, payload, (size_t)(needed - payload)) - record;
    fwrite(record, 1, (size_t)size, log->stream);
    log->bytes += size;
    return ++log->counts[type - RECORD_SAMPLER];
}

ThreadLog *log_thread(Log *log, int64_t program, int64_t tid, int64_t start_ns, int64_t inner_tid)
{
    ThreadLog *track = ARENA_NEW(&log->arena, ThreadLog);
    track->id = log_record(log, RECORD_SAMPLED_THREAD, program, tid, start_ns, inner_tid);
    track->written_ns = start_ns;
    return track;
}

static int64_t *id_at(Arena *arena, Map *map, const char *key)
{
    void **slot = map_at(arena, map, key);
    return *slot = *slot ? *slot : ARENA_NEW(arena, int64_t);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

int64_t log_target(Log *log, const SampledTarget *target)
{
    char key[PATH_MAX + 256];
    snprintf(key, sizeof key, "%d %" PRId64 " %s %s %s %s", target->cause, target->other,
             or_empty(target->call), or_empty(target->peer), or_empty(target->detail),
             or_empty(target->path));
    int64_t *id = id_at(&log->arena, &log->targets, key);
    if (!*id)
        *id = log_record(log, RECORD_SAMPLED_TARGET, (int64_t)target->cause, target->other,
                         target->call, target->path, target->peer, target->detail, target->mount);
    return *id;
}

PendingSample *log_sample(Log *log, ThreadLog *track, const Sample *sample, int64_t target,
                          const Frames *frames)
{
    size_t count = frames ? frames->count : 0;
    PendingSample *note =
        arena_alloc(&log->pending, 1, sizeof(PendingSample) + count * sizeof(Frame));
    log->pending_bytes += sizeof(PendingSample) + count * sizeof(Frame);
    *note = (PendingSample){NULL, track, *sample, target, !frames, count};
    if (count)
        memcpy(note->frames, frames->items, count * sizeof(Frame));
    *log->end = note;
    log->end = &note->next;
    track->target = target;
    return note;
}

static int64_t function_id(Log *log, Place *place)
{
    if (place->function_id)
        return place->function_id;
    CodeFile *file = place->file;
    if (!file->id)
        file->id =
            log_record(log, RECORD_SAMPLED_FILE, (int64_t)file->kind, file->path, file->package);
    const char *name = or_empty(place->named.function);
    if (!code_is_python(file->kind)) {
        /* Without the compiler's ".cold" or ".isra.0", or a symbol's version. */
        name = arena_strndup(&log->pending, name, *name ? 1 + strcspn(name + 1, ".@") : 0);
        name = demangle_briefly(&log->pending, name);
    }
    int64_t *id = id_at(&log->arena, &file->function_ids, name);
    if (!*id)
        *id = log_record(log, RECORD_SAMPLED_FUNCTION, file->id, name);
    return place->function_id = *id;
}

static int64_t stack_id(Log *log, const PendingSample *note)
{
    StackNode *caller = NULL;
    for (size_t i = note->frame_count; i--;) {
        int64_t function = function_id(log, note->frames[i].place), line = note->frames[i].line;
        /* Recursion, and a run of frames with no names, would each make many stacks of one. */
        if (caller && caller->function == function && caller->line == line)
            continue;
        StackNode **first = caller ? &caller->children : &log->roots, *branch = *first;
        while (branch && (branch->function != function || branch->line != line))
            branch = branch->sibling;
        if (!branch) {
            branch = ARENA_NEW(&log->arena, StackNode);
            *branch = (StackNode){NULL, *first, 0, function, line};
            branch->id =
                log_record(log, RECORD_SAMPLED_STACK, caller ? caller->id : 0, function, line);
            *first = branch;
        }
        caller = branch;
    }
    return caller ? caller->id : 0;
}

static void write_sample(Log *log, const PendingSample *note)
{
    ThreadLog *track = note->track;
    const Sample *sample = &note->sample;
    int64_t microseconds = larger(sample->ns - track->written_ns, 0) / MICROSECOND;
    track->written_ns += microseconds * MICROSECOND;
    track->stack = note->repeats_stack ? track->stack : stack_id(log, note);
    log_record(log, RECORD_SAMPLE, track->id, microseconds, track->stack, note->target,
               sample->cpu_ns / MICROSECOND, sample->queue_ns / MICROSECOND,
               sample->system_ns / MICROSECOND, sample->read_bytes, sample->mapped_bytes,
               sample->fetched_bytes);
    memset(&track->faults, 0, sizeof track->faults);
}

Bytes log_flush(Log *log)
{
    code_name(&log->code);
    for (const PendingSample *note = log->first; note; note = note->next)
        write_sample(log, note);
    log->first = NULL;
    log->end = &log->first;
    arena_free(&log->pending);
    log->pending_bytes = 0;
    fflush(log->stream);
    Bytes bytes = {(const uint8_t *)log->buffer, log->buffered};
    rewind(log->stream);
    return bytes;
}

void log_free(Log *log)
{
    code_close(&log->code);
    fclose(log->stream);
    free(log->buffer);
    arena_free(&log->pending);
    arena_free(&log->arena);
}
