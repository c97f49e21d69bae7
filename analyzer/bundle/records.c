#include "bundle/records.h"

#include "recording/decoder.h"

static const char *const layouts[] = {
#define RECORD(name, type, layout) [type] = (layout),
#include "records.def"
#undef RECORD
};
_Static_assert(sizeof RECORD_STAMP - 1 == 4 + ASIDE_STAMPED,
               "a stamp's fields are as format.h says");

typedef struct {
    Arena scratch;
    TextRewriter *rewrite;
    void *context;
    ARRAY(uint8_t) file;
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

static bool copy_field(Copy *copy, char kind, Cursor *cursor, TextPlace *place)
{
    const uint8_t *start = cursor->at;
    if (kind == 'n') {
        cursor_number(cursor);
        return put(copy, start, (size_t)(cursor->at - start));
    }
    const char *old = cursor_text(cursor, &copy->scratch),
               *text = copy->rewrite(copy->context, place, old);
    place->name = place->index++ ? place->name : old;
    uint8_t length[10];
    size_t size = strnlen(text, FORMAT_TEXT_BYTES);
    return put(copy, length, (size_t)(format_put_number(length, size) - length)) &&
           put(copy, text, size);
}

static void append(Copy *copy, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *ARRAY_PUSH(&copy->scratch, &copy->file) = bytes[i];
}

static void copy_record(Copy *copy, TextPlace place, Cursor *cursor)
{
    uint8_t record[FORMAT_RECORD_BYTES + FORMAT_FRAME_BYTES];
    copy->payload_size = 0;
    for (const char *field = layouts[place.type]; *field && cursor_has_more(cursor);
         field += field[1] != '*')
        if (!copy_field(copy, *field, cursor, &place))
            break;
    append(copy, record,
           (size_t)(format_put_record(record, place.type, copy->payload, copy->payload_size) -
                    record));
}

Bytes records_rewrite(Arena *arena, Bytes file, TextRewriter *rewrite, void *context)
{
    Copy copy = {.rewrite = rewrite, .context = context};
    size_t counts[COUNT_OF(layouts)] = {0};
    size_t magic_bytes = file.size < FORMAT_MAGIC_BYTES ? file.size : FORMAT_MAGIC_BYTES;
    append(&copy, (const uint8_t *)FORMAT_MAGIC, magic_bytes);
    for (Cursor rest = {file.data + magic_bytes, file.data + file.size}; cursor_has_more(&rest);) {
        uint8_t type;
        Cursor payload;
        if (decode_frame(&rest, &type, &payload)) {
            append(&copy, &(uint8_t){RECORD_WARNING}, 1);
            break;
        }
        if (type < COUNT_OF(layouts) && layouts[type])
            copy_record(&copy, (TextPlace){type, 0, "", counts[type]++}, &payload);
    }
    uint8_t *data = arena_alloc(arena, copy.file.count + 1, 1);
    Bytes bytes = {copy.file.count ? memcpy(data, copy.file.items, copy.file.count) : data,
                   copy.file.count};
    arena_free(&copy.scratch);
    return bytes;
}
