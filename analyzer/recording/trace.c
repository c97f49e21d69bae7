#include "recording/trace.h"

#include <elf.h>
#include <errno.h>

#include "base/text.h"
#include "recording/decoder.h"
#include "recording/samples.h"

const char *pairs_get(const Pairs *pairs, const char *name)
{
    for (size_t i = pairs->count; i--;)
        if (strcmp(pairs->items[i].name, name) == 0)
            return pairs->items[i].value;
    return NULL;
}

int64_t pairs_number(const Pairs *pairs, const char *name)
{
    const char *text = pairs_get(pairs, name);
    char *end = NULL;
    errno = 0;
    long long number = text ? strtoll(text, &end, 10) : 0;
    return text && end != text && !*end && !errno && number >= 0 ? number : UNKNOWN;
}

void **ids_place(Arena *arena, Ids *ids, int64_t id, int64_t limit)
{
    if (id >= limit)
        return NULL;
    while (ids->count <= (size_t)id)
        ARRAY_PUSH(arena, ids);
    return &ids->items[id];
}

/* Reads an id, and yields its object in `list`, which is made if the id is new. NULL if the id is
 * out of range. */
#define DEFINE(decoder, cursor, list, limit)                                             \
    __extension__({                                                                      \
        void **place_ =                                                                  \
            ids_place((decoder)->arena, &(decoder)->list, cursor_number(cursor), limit); \
        if (place_ && !*place_)                                                          \
            *ARRAY_PUSH((decoder)->arena, &(decoder)->trace->list) = *place_ =           \
                arena_alloc((decoder)->arena, 1, sizeof **(decoder)->trace->list.items); \
        (__typeof__(*(decoder)->trace->list.items))(place_ ? *place_ : NULL);            \
    })

static bool decode_pair(Decoder *decoder, Cursor *cursor, Pairs *pairs)
{
    Pair *pair = ARRAY_PUSH(decoder->arena, pairs);
    pair->name = cursor_text(cursor, decoder->arena);
    pair->value = cursor_text(cursor, decoder->arena);
    return true;
}

static bool decode_text(Decoder *decoder, Cursor *cursor, Strings *texts)
{
    *ARRAY_PUSH(decoder->arena, texts) = cursor_text(cursor, decoder->arena);
    return true;
}

static bool decode_library(Decoder *decoder, Cursor *cursor)
{
    TraceLibrary *library = DEFINE(decoder, cursor, libraries, FORMAT_LIBRARIES);
    if (!library || library->path)
        return false;
    library->index = decoder->trace->libraries.count - 1;
    library->flags = (unsigned)(cursor_number(cursor) & 0xffff);
    library->path = cursor_text(cursor, decoder->arena);
    library->soname = cursor_text(cursor, decoder->arena);
    library->build_id = cursor_text(cursor, decoder->arena);
    library->filesystem = (uint32_t)cursor_number(cursor);
    library->file_bytes = cursor_amount(cursor);
    library->relative_relocations = cursor_amount(cursor);
    library->other_relocations = cursor_amount(cursor);
    library->plt_relocations = cursor_amount(cursor);
    while (cursor_has_more(cursor))
        decode_text(decoder, cursor, &library->needed);
    return true;
}

static bool decode_directory(Decoder *decoder, Cursor *cursor)
{
    TraceDirectory *directory = DEFINE(decoder, cursor, directories, FORMAT_DIRECTORIES);
    if (!directory || directory->path)
        return false;
    directory->index = decoder->trace->directories.count - 1;
    directory->rule = (SearchRule)(cursor_number(cursor) & 0xff);
    directory->path = cursor_text(cursor, decoder->arena);
    return true;
}

static bool decode_entry(Decoder *decoder, Cursor *cursor)
{
    TraceEntry *entry = DEFINE(decoder, cursor, entries, FORMAT_ENTRIES);
    if (!entry || entry->name)
        return false;
    entry->index = decoder->trace->entries.count - 1;
    entry->api = (Api)(cursor_number(cursor) & 0xff);
    entry->role = (Role)(cursor_number(cursor) & 0xff);
    entry->name = cursor_text(cursor, decoder->arena);
    entry->first_ns = UNKNOWN;
    return true;
}

static bool decode_stack(Decoder *decoder, Cursor *cursor)
{
    TraceStack *stack = DEFINE(decoder, cursor, stacks, FORMAT_STACKS);
    if (!stack || stack->frames.count)
        return false;
    stack->index = decoder->trace->stacks.count - 1;
    while (cursor_has_more(cursor) && stack->frames.count < FORMAT_STACK_FRAMES) {
        TraceFrame frame = {.library = ids_read(&decoder->libraries, cursor)};
        frame.offset = (uint64_t)cursor_number(cursor);
        if (!frame.library)
            break;
        *ARRAY_PUSH(decoder->arena, &stack->frames) = frame;
    }
    return true;
}

static void read_amounts(Cursor *cursor, int64_t *amounts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        amounts[i] = cursor_amount(cursor);
}

/* A figure that is stored plus one, so that 0 can mean unknown. */
static int64_t read_optional(Cursor *cursor)
{
    int64_t number = cursor_amount(cursor);
    return number ? number - 1 : UNKNOWN;
}

static bool decode_call_totals(Decoder *decoder, Cursor *cursor)
{
    TraceEntry *entry = ids_read(&decoder->entries, cursor);
    if (!entry)
        return false;
    entry->first_ns = read_optional(cursor);
    read_amounts(cursor, entry->totals, CALL_TOTAL_COUNT);
    return true;
}

static bool decode_launches(Decoder *decoder, Cursor *cursor)
{
    Bursts *bursts = &decoder->trace->bursts;
    int64_t origin_ns = decoder->trace->start_ns, start_ns = cursor_number(cursor);
    if (start_ns < origin_ns || start_ns - origin_ns > LONGEST_LIFE_NS)
        return false;
    int64_t end_ns = start_ns + cursor_amount(cursor);
    /* Calls on two threads may overlap. */
    start_ns = larger(start_ns, bursts->count ? bursts->items[bursts->count - 1].end_ns : 0);
    *ARRAY_PUSH(decoder->arena, bursts) =
        (Burst){start_ns, larger(end_ns, start_ns), cursor_amount(cursor)};
    return true;
}

static bool decode_library_totals(Decoder *decoder, Cursor *cursor)
{
    TraceLibrary *library = ids_read(&decoder->libraries, cursor);
    if (library)
        read_amounts(cursor, library->totals, LIBRARY_TOTAL_COUNT);
    return library != NULL;
}

static bool decode_kernel(Decoder *decoder, Cursor *cursor)
{
    int64_t id = cursor_number(&(Cursor){cursor->at, cursor->end});
    TraceKernel *kernel = DEFINE(decoder, cursor, kernels, FORMAT_KERNELS);
    if (!kernel)
        return false;
    kernel->id = id;
    kernel->library = ids_read(&decoder->libraries, cursor);
    kernel->launches = cursor_amount(cursor);
    int64_t first_ns = cursor_amount(cursor);
    kernel->first_ns = first_ns ? first_ns : UNKNOWN;
    kernel->later_timed = cursor_amount(cursor);
    kernel->later_ns = cursor_amount(cursor);
    const char *name = cursor_text(cursor, decoder->arena);
    kernel->name = *name ? name : kernel->name;
    return true;
}

static bool decode_pinned(Decoder *decoder, Cursor *cursor)
{
    TracePinned *pinned = DEFINE(decoder, cursor, pinned, FORMAT_PINNED);
    if (!pinned)
        return false;
    pinned->stack = ids_read(&decoder->stacks, cursor);
    pinned->bytes = cursor_amount(cursor);
    pinned->allocations = cursor_amount(cursor);
    pinned->frees = cursor_amount(cursor);
    pinned->ns = cursor_amount(cursor);
    return true;
}

static bool decode_device(Decoder *decoder, Cursor *cursor)
{
    int64_t ordinal = cursor_number(&(Cursor){cursor->at, cursor->end});
    TraceDevice *device = DEFINE(decoder, cursor, devices, FORMAT_DEVICES);
    if (!device)
        return false;
    device->ordinal = ordinal;
    device->capability = cursor_number(cursor) & 0xffff;
    device->mps = read_optional(cursor);
    device->contexts = cursor_amount(cursor);
    device->work = cursor_amount(cursor);
    device->name = cursor_text(cursor, decoder->arena);
    device->uuid = cursor_text(cursor, decoder->arena);
    return true;
}

static bool decode_package(Decoder *decoder, Cursor *cursor)
{
    TracePackage *package = ARRAY_PUSH(decoder->arena, &decoder->trace->packages);
    package->name = cursor_text(cursor, decoder->arena);
    package->version = cursor_text(cursor, decoder->arena);
    package->directory = cursor_text(cursor, decoder->arena);
    package->filesystem = (uint32_t)cursor_number(cursor);
    return true;
}

static bool decode_mount(Decoder *decoder, Cursor *cursor)
{
    TraceMount *mount = ARRAY_PUSH(decoder->arena, &decoder->trace->mounts);
    mount->filesystem = (uint32_t)cursor_number(cursor);
    mount->type = cursor_text(cursor, decoder->arena);
    mount->point = cursor_text(cursor, decoder->arena);
    return true;
}

static bool decode_outcome(Decoder *decoder, Cursor *cursor)
{
    int64_t start_ns = decoder->trace->start_ns;
    Outcome *outcome = ARENA_NEW(decoder->arena, Outcome);
    outcome->end_ns = larger(cursor_number(cursor), start_ns);
    outcome->wait_status = cursor_number(cursor) & 0xffff;
    outcome->user_ns = cursor_amount(cursor);
    outcome->system_ns = cursor_amount(cursor);
    outcome->major_faults = cursor_amount(cursor);
    outcome->peak_kilobytes = cursor_amount(cursor);
    int64_t main_ns = cursor_number(cursor);
    outcome->main_ns = main_ns > start_ns ? main_ns : UNKNOWN;
    decoder->trace->outcome = outcome;
    return true;
}

static bool decode_record(Decoder *decoder, uint8_t type, Cursor *cursor)
{
    static bool (*const decoders[])(Decoder *, Cursor *) = {
        [RECORD_LIBRARY] = decode_library,
        [RECORD_DIRECTORY] = decode_directory,
        [RECORD_ENTRY] = decode_entry,
        [RECORD_STACK] = decode_stack,
        [RECORD_THREAD] = decode_thread,
        [RECORD_BEGIN] = decode_begin,
        [RECORD_END] = decode_end,
        [RECORD_MARK] = decode_mark,
        [RECORD_PROBES] = decode_probes,
        [RECORD_CALL_TOTALS] = decode_call_totals,
        [RECORD_LIBRARY_TOTALS] = decode_library_totals,
        [RECORD_KERNEL] = decode_kernel,
        [RECORD_PINNED] = decode_pinned,
        [RECORD_DEVICE] = decode_device,
        [RECORD_OUTCOME] = decode_outcome,
        [RECORD_PACKAGE] = decode_package,
        [RECORD_CHILD] = decode_child,
        [RECORD_SHELL_FRAME] = decode_shell_frame,
        [RECORD_SHELL_PLACE] = decode_shell_place,
        [RECORD_MOUNT] = decode_mount,
        [RECORD_BINDING] = decode_binding,
        [RECORD_LAUNCHES] = decode_launches,
    };
    Trace *trace = decoder->trace;
    if (type == RECORD_FACT || type == RECORD_VARIABLE)
        return decode_pair(decoder, cursor,
                           type == RECORD_FACT ? &trace->facts : &trace->variables);
    if (type == RECORD_ARGUMENT || type == RECORD_WARNING)
        return decode_text(decoder, cursor,
                           type == RECORD_ARGUMENT ? &trace->arguments : &trace->warnings);
    /* A launcher's file has no events from within the program, only samples and the outcome. */
    if (trace->mode == MODE_LAUNCHER && type != RECORD_OUTCOME)
        return samples_decode(decoder->arena, &trace->samples, type, cursor);
    return type >= COUNT_OF(decoders) || !decoders[type] || decoders[type](decoder, cursor);
}

const char *decode_frame(Cursor *file, uint8_t *type, Cursor *payload)
{
    const uint8_t *start = file->at;
    *type = *file->at++;
    int64_t length = cursor_number(file);
    if (length > FORMAT_RECORD_BYTES)
        return DECODE_DAMAGED;
    if (length + 2 > file->end - file->at)
        return DECODE_CUT;
    *payload = (Cursor){file->at, file->at + length};
    file->at = payload->end + 2;
    uint16_t checksum = format_checksum(start, (size_t)(payload->end - start));
    return (payload->end[0] | payload->end[1] << 8) == checksum ? NULL : DECODE_DAMAGED;
}

static bool decode_process(Trace *trace, Cursor *file, Error *error)
{
    uint8_t type = 0;
    Cursor cursor;
    const char *problem = cursor_has_more(file) ? decode_frame(file, &type, &cursor) : DECODE_CUT;
    if (problem || type != RECORD_PROCESS)
        return FAIL(error, "%s %s in its first record", trace->file,
                    problem ? problem : DECODE_DAMAGED);
    int64_t version = cursor_number(&cursor);
    if (version > FORMAT_VERSION)
        return FAIL(error, "%s has format %lld, and this firstcall reads up to %d: use a newer one",
                    trace->file, (long long)version, FORMAT_VERSION);
    trace->mode = (Mode)(cursor_number(&cursor) & 0xff);
    trace->pid = cursor_number(&cursor);
    trace->parent_pid = cursor_number(&cursor);
    trace->forked = cursor_number(&cursor);
    trace->start_ns = trace->last_ns = cursor_number(&cursor);
    trace->real_time_ns = cursor_number(&cursor);
    trace->cpu_ns = cursor_amount(&cursor);
    trace->major_faults = cursor_amount(&cursor);
    trace->age_ns = read_optional(&cursor);
    trace->had_children = cursor_number(&cursor);
    trace->loader_ns = read_optional(&cursor);
    return (trace->mode >= MODE_PRELOAD && trace->mode <= MODE_LAUNCHER) ||
           FAIL(error, "%s was recorded in a mode that this firstcall does not know", trace->file);
}

bool trace_decode(Arena *arena, const char *file, Bytes bytes, Trace *trace, Error *error)
{
    *trace = (Trace){file,
                     .loaded_ns = UNKNOWN,
                     .main_ns = UNKNOWN,
                     .exit_ns = UNKNOWN,
                     .exec_ns = UNKNOWN,
                     .totals_ns = UNKNOWN,
                     .listen_ns = UNKNOWN};
    if (!bytes.size)
        return FAIL(error, "%s is empty: its disk may have been full", file);
    size_t magic_bytes = bytes.size < FORMAT_MAGIC_BYTES ? bytes.size : FORMAT_MAGIC_BYTES;
    if (memcmp(bytes.data, FORMAT_MAGIC, magic_bytes) != 0)
        return FAIL(error, "%s is not a firstcall recording%s", file,
                    bytes.size >= SELFMAG && memcmp(bytes.data, ELFMAG, SELFMAG) == 0
                        ? "; 'firstcall run' records a program, and 'firstcall inspect' reads one"
                        : "");
    Cursor rest = {bytes.data + magic_bytes, bytes.data + bytes.size};
    if (!decode_process(trace, &rest, error))
        return false;
    Decoder decoder = {.arena = arena, .trace = trace};
    while (cursor_has_more(&rest) && !trace->damage) {
        int64_t offset = rest.at - bytes.data;
        uint8_t type;
        Cursor payload;
        const char *problem = decode_frame(&rest, &type, &payload);
        if (problem || !decode_record(&decoder, type, &payload))
            trace->damage =
                arena_printf(arena, "%s %s at byte %s", text_basename(file),
                             problem ? problem : DECODE_DAMAGED, text_count(arena, offset));
    }
    const char *reason = pairs_get(&trace->facts, FORMAT_CUT_SHORT);
    if (reason)
        trace->damage = arena_printf(arena, "%s is cut short: %s", text_basename(file), reason);
    decode_finish(&decoder);
    return true;
}
