#include "sampler/python_code.h"

#include <limits.h>

#include "base/text.h"

enum {
    MOST_TABLE_BYTES = 32 * 1024,
    OLD_CODE_FLAGS = 36, /* the offset of co_flags, up to 3.10 */
    GENERATOR_FLAGS = 0x20 | 0x80 | 0x200
};

static char *put_utf8(char *out, uint32_t point)
{
    int extra = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    *out++ = (char)(extra ? 0xff80U >> extra | point >> 6 * extra : point);
    while (extra--)
        *out++ = (char)(0x80 | (point >> 6 * extra & 0x3f));
    return out;
}

static bool read_text(const Reader *reader, uint64_t object, char text[PATH_MAX], Tail *tail)
{
    const Layout *layout = reader->layout;
    uint64_t length = memory_word(reader->memory, object + layout->text_length);
    uint64_t state =
        memory_word(reader->memory, object + layout->text_state) >> layout->text_kind_shift;
    uint64_t width = state & 7, is_compact = state & 8, is_ascii = state & 16;
    if (memory_word(reader->memory, object + layout->object_type) !=
            reader->python->runtime.text_type ||
        !length || length >= PATH_MAX / 4 || !is_compact ||
        (width != 1 && width != 2 && width != 4))
        return false;
    uint64_t data = object + layout->text_data;
    data += is_ascii ? 0 : reader->python->runtime.minor >= 12 ? 16 : 24;
    for (uint64_t i = 0; i < length; i++) {
        uint32_t point = 0;
        if (!memory_read(reader->memory, data + i * width, &point, width) || point < ' ')
            return false;
        text = put_utf8(text, point);
    }
    *text = '\0';
    size_t tail_bytes = length * width < TAIL_BYTES ? length * width : TAIL_BYTES;
    uint64_t tail_address = data + length * width - tail_bytes;
    tail->there = (struct iovec){(void *)(uintptr_t)tail_address, tail_bytes};
    return memory_read(reader->memory, tail_address, tail->bytes, tail_bytes);
}

static uint64_t field(const uint8_t *copy, uint64_t offset)
{
    uint64_t word = 0;
    if (offset <= CODE_BYTES - sizeof word)
        memcpy(&word, copy + offset, sizeof word);
    return word;
}

/* Freeing an object leaves its type, but its count of references is then 0, or overwritten by a
 * pointer of the allocator's. A build with no GIL has two counts, after the owner's id. */
static bool is_live_code(const Reader *reader, const uint8_t *copy)
{
    uint64_t type_offset = reader->layout->object_type, count = field(copy, 0);
    if (field(copy, type_offset) != reader->python->runtime.code_type)
        return false;
    if (type_offset > sizeof count)
        return field(copy, 8) >> 32 || field(copy, 16) >> 2;
    return (uint32_t)count && !(uint16_t)(count >> 32);
}

/* The names belong to the code object only for as long as it lives. */
static bool read_names(Reader *reader, size_t index, char path[PATH_MAX], char name[PATH_MAX],
                       Tail *tail)
{
    const Layout *layout = reader->layout;
    const uint8_t *copy = reader->copies[index];
    uint8_t again[CODE_BYTES];
    Tail name_tail;
    struct iovec here = {again, sizeof again};
    if (!reader->has_fresh_memory)
        memory_begin(reader->memory, reader->memory->pid);
    reader->has_fresh_memory = true;
    if (!read_text(reader, field(copy, layout->code_file), path, tail) ||
        !read_text(reader, field(copy, layout->code_name), name, &name_tail))
        return false;
    *tail = text_equal(name, "<module>") ? *tail : name_tail;
    return process_vm_readv(reader->memory->pid, &here, 1, &reader->codes[index], 1, 0) ==
               sizeof again &&
           is_live_code(reader, again) &&
           field(again, layout->code_file) == field(copy, layout->code_file) &&
           field(again, layout->code_name) == field(copy, layout->code_name);
}

static KnownCode *identify_code(Reader *reader, size_t index)
{
    const Layout *layout = reader->layout;
    const uint8_t *copy = reader->copies[index];
    if (!is_live_code(reader, copy))
        return NULL;
    KnownCode seen = {(uintptr_t)reader->codes[index].iov_base,
                      field(copy, layout->code_file),
                      field(copy, layout->code_name),
                      field(copy, layout->code_lines),
                      field(copy, layout->bytes_size),
                      (int32_t)field(copy, layout->code_first_line),
                      .offset = UNKNOWN};
    KnownCode *known = &reader->python->codes[seen.address % KNOWN_CODES];
    if (known->address == seen.address && known->file == seen.file && known->name == seen.name &&
        known->lines == seen.lines && known->size == seen.size &&
        known->first_line == seen.first_line)
        return known;
    char path[PATH_MAX], name[PATH_MAX];
    if (!read_names(reader, index, path, name, &seen.tail))
        return NULL;
    seen.place = code_python_place(reader->code, path, name, index + 1 == reader->count);
    *known = seen;
    return known;
}

static int64_t find_line(const Reader *reader, KnownCode *known, uint64_t instruction)
{
    const Layout *layout = reader->layout;
    int minor = reader->python->runtime.minor;
    int64_t offset = minor >= 11
                         ? (int64_t)(instruction - known->address - layout->code_instructions)
                         : (int64_t)(int32_t)instruction * (minor == 10 ? 2 : 1);
    if (offset == known->offset)
        return known->line;
    uint8_t table[MOST_TABLE_BYTES];
    uint64_t size = memory_word(reader->memory, known->lines + layout->bytes_size);
    /* With no GIL a thread may run a copy of the instructions, which lies elsewhere. */
    bool found = offset >= -2 && offset < 16 * (int64_t)MOST_TABLE_BYTES && size <= sizeof table &&
                 memory_read(reader->memory, known->lines + layout->bytes_data, table, size);
    known->offset = offset;
    known->line =
        found ? interpreter_line(minor, (Bytes){table, size}, known->first_line, offset) : 0;
    return known->line = larger(known->line, 0);
}

static bool is_old_generator(const Reader *reader, size_t index)
{
    return reader->python->runtime.minor < 11 &&
           field(reader->copies[index], OLD_CODE_FLAGS) & GENERATOR_FLAGS;
}

/* A frame that is being overwritten has fields of two functions. The frames that stand for calls
 * from C lie on the C stack, and soon lose their owner once they are left. */
static bool runs_its_code(const Reader *reader, size_t index, const KnownCode *known)
{
    const Layout *layout = reader->layout;
    bool has_no_gil = layout->object_type > sizeof(uint64_t);
    uint64_t before_first = known->address + layout->code_instructions - 2;
    return reader->python->runtime.minor < 11 || has_no_gil ||
           (reader->instructions[index] - before_first <= 2 * known->size &&
            !text_equal(known->place->named.function, "<interpreter trampoline>"));
}

/* Forgets each code object whose tail has changed. */
static bool tails_match(const Reader *reader)
{
    struct iovec there[KEPT_FRAMES];
    uint8_t bytes[KEPT_FRAMES * TAIL_BYTES], *next = bytes;
    struct iovec here = {bytes, sizeof bytes};
    for (size_t i = 0; i < reader->count; i++)
        there[i] = reader->tails[i].there;
    ssize_t got = process_vm_readv(reader->memory->pid, &here, 1, there, reader->count, 0);
    bool all = true;
    for (size_t i = 0; i < reader->count; next += there[i++].iov_len)
        if (next + there[i].iov_len - bytes > got ||
            memcmp(next, reader->tails[i].bytes, there[i].iov_len) != 0) {
            reader->python->codes[(uintptr_t)reader->codes[i].iov_base % KNOWN_CODES].address = 0;
            all = false;
        }
    return all;
}

bool python_name_frames(Reader *reader)
{
    struct iovec copies = {reader->copies, reader->count * CODE_BYTES};
    if (reader->count && (process_vm_readv(reader->memory->pid, &copies, 1, reader->codes,
                                           reader->count, 0) != (ssize_t)copies.iov_len ||
                          is_old_generator(reader, reader->count - 1)))
        return false;
    reader->has_fresh_memory = false;
    for (size_t i = 0; i < reader->count; i++) {
        KnownCode *known = identify_code(reader, i);
        if (!known || !runs_its_code(reader, i, known))
            return false;
        bool is_own = known->place->file->kind == CODE_SCRIPT;
        reader->frames[i] =
            (Frame){known->place, is_own ? find_line(reader, known, reader->instructions[i]) : 0};
        reader->tails[i] = known->tail;
    }
    return !reader->count || tails_match(reader);
}
