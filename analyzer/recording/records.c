#include "recording/records.h"

#include "recording/decoder.h"

static const char *const layouts[] = {
#define RECORD(name, type, layout) [type] = (layout),
#include "records.def"
#undef RECORD
};
_Static_assert(sizeof RECORD_STAMP - 1 == 4 + ASIDE_STAMPED,
               "a stamp's fields are as format.h says");

enum {
    SPARE_BYTES = 256 /* for texts that grow */
};

typedef struct {
    Arena *arena, scratch;
    TextRewriter *rewrite;
    void *context;
    uint8_t *file;
    size_t file_size, file_room;
    uint8_t payload[FORMAT_RECORD_BYTES];
    size_t payload_size;
} Copy;

static bool put(Copy *copy, const void *bytes, size_t size)
{
    if (size > sizeof copy->payload - copy->payload_size)
        return false;
    memcpy(copy->payload + copy->payload_size, bytes, size);
    copy->payload_size += size;
    return true;
}

static bool put_text(Copy *copy, const char *text)
{
    uint8_t length[10];
    size_t size = strnlen(text, FORMAT_TEXT_BYTES);
    return put(copy, length, (size_t)(format_put_number(length, size) - length)) &&
           put(copy, text, size);
}

static const char *rewrite_text(Copy *copy, const char *field, Cursor *cursor, TextPlace *place)
{
    const char *old = cursor_text(cursor, &copy->scratch);
    place->number_after = field[1] == 'n' ? cursor_number(&(Cursor){cursor->at, cursor->end}) : 0;
    const char *text = copy->rewrite(copy->context, place, old);
    place->name = place->index++ ? place->name : old;
    return text;
}

/* Puts the record's known fields into the payload. Numbers are copied a run at a time. */
static void copy_fields(Copy *copy, TextPlace place, Cursor cursor)
{
    const uint8_t *run = cursor.at;
    copy->payload_size = 0;
    for (const char *field = layouts[place.type]; *field && cursor_has_more(&cursor);
         field += field[1] != '*') {
        if (*field == 'n') {
            cursor_number(&cursor);
            continue;
        }
        if (!put(copy, run, (size_t)(cursor.at - run)) ||
            !put_text(copy, rewrite_text(copy, field, &cursor, &place)))
            return;
        run = cursor.at;
    }
    put(copy, run, (size_t)(cursor.at - run));
}

static void append(Copy *copy, const uint8_t *bytes, size_t size)
{
    if (size > copy->file_room - copy->file_size) {
        copy->file_room = 2 * copy->file_room + size;
        copy->file =
            memcpy(arena_alloc(copy->arena, copy->file_room, 1), copy->file, copy->file_size);
    }
    memcpy(copy->file + copy->file_size, bytes, size);
    copy->file_size += size;
}

/* Most records come out as they were, and then keep their frame and its checksum. */
static void copy_record(Copy *copy, TextPlace place, Bytes frame, Cursor payload)
{
    uint8_t record[FORMAT_RECORD_BYTES + FORMAT_FRAME_BYTES];
    copy_fields(copy, place, payload);
    if (copy->payload_size != (size_t)(payload.end - payload.at) ||
        memcmp(copy->payload, payload.at, copy->payload_size) != 0) {
        uint8_t *end = format_put_record(record, place.type, copy->payload, copy->payload_size);
        frame = (Bytes){record, (size_t)(end - record)};
    }
    append(copy, frame.data, frame.size);
}

/* A record with a wrong checksum reads as damage, and one that ends early as a cut. */
static void mark_damage(Copy *copy, const char *problem)
{
    static const uint8_t damaged[] = {RECORD_WARNING, 0, 0, 0};
    append(copy, damaged, strcmp(problem, DECODE_DAMAGED) == 0 ? sizeof damaged : 1);
}

static Mode mode_in(Cursor process)
{
    cursor_number(&process);
    return (Mode)(cursor_number(&process) & 0xff);
}

Bytes records_rewrite(Arena *arena, Bytes file, TextRewriter *rewrite, void *context)
{
    Copy copy = {arena, .rewrite = rewrite, .context = context,
                 .file_room = file.size + SPARE_BYTES};
    copy.file = arena_alloc(arena, copy.file_room, 1);
    size_t counts[COUNT_OF(layouts)] = {0};
    size_t magic_bytes = file.size < FORMAT_MAGIC_BYTES ? file.size : FORMAT_MAGIC_BYTES;
    Mode mode = 0;
    append(&copy, file.data, magic_bytes);
    for (Cursor rest = {file.data + magic_bytes, file.data + file.size}; cursor_has_more(&rest);) {
        uint8_t type;
        Cursor payload;
        const uint8_t *frame = rest.at;
        const char *problem = decode_frame(&rest, &type, &payload);
        if (problem) {
            mark_damage(&copy, problem);
            break;
        }
        mode = type == RECORD_PROCESS ? mode_in(payload) : mode;
        if (type < COUNT_OF(layouts) && layouts[type])
            copy_record(&copy, (TextPlace){type, 0, "", counts[type]++, .mode = mode},
                        (Bytes){frame, (size_t)(rest.at - frame)}, payload);
    }
    arena_free(&copy.scratch);
    return (Bytes){copy.file, copy.file_size};
}
