#include "unwind/rules.h"

#include "base/system.h"

enum {
    ENCODED_UDATA4 = 0x03,
    ENCODED_SDATA4 = 0x0b,
    ENCODED_RELATIVE_SDATA4 = 0x1b,
    ENCODED_TABLE_SDATA4 = 0x3b,
    NO_REGISTER = 0xffff,
    REMEMBERED_STATES = 4
};

enum {
    OP_NOP = 0x00,
    OP_ADVANCE_1 = 0x02,
    OP_ADVANCE_2 = 0x03,
    OP_ADVANCE_4 = 0x04,
    OP_OFFSET_EXTENDED = 0x05,
    OP_RESTORE_EXTENDED = 0x06,
    OP_UNDEFINED = 0x07,
    OP_SAME_VALUE = 0x08,
    OP_REGISTER = 0x09,
    OP_REMEMBER = 0x0a,
    OP_RECALL = 0x0b,
    OP_BASE = 0x0c,
    OP_BASE_REGISTER = 0x0d,
    OP_BASE_OFFSET = 0x0e,
    OP_OFFSET_SIGNED = 0x11,
    OP_NEGATE_SIGNING = 0x2d,
    OP_ARGUMENTS_SIZE = 0x2e,
    /* These carry an operand in their low six bits. */
    OP_ADVANCE = 0x40,
    OP_OFFSET = 0x80,
    OP_RESTORE = 0xc0
};

/* Reading past the end gives zeros. */
typedef struct {
    const uint8_t *at, *end;
} Cursor;

typedef struct {
    uint64_t code_unit, return_register;
    int64_t data_unit;
    uintptr_t location, wanted;
    Rules rules, initial, remembered[REMEMBERED_STATES];
    size_t remembered_count;
} Machine;

static uint64_t take(Cursor *cursor, unsigned bytes)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < bytes && cursor->at < cursor->end; i++)
        value |= (uint64_t)*cursor->at++ << 8 * i;
    return value;
}

static uint64_t take_leb(Cursor *cursor, bool is_signed)
{
    uint64_t value = 0, byte = 0x80;
    unsigned shift = 0;
    for (; byte & 0x80 && shift < 63; shift += 7) {
        byte = take(cursor, 1);
        value |= (byte & 0x7f) << shift;
    }
    return is_signed && byte & 0x40 ? value | UINT64_MAX << shift : value;
}

static void skip(Cursor *cursor, uint64_t bytes)
{
    cursor->at = bytes < (uint64_t)(cursor->end - cursor->at) ? cursor->at + bytes : cursor->end;
}

/* A cursor over one entry of .eh_frame, or an empty one if it leaves its segment. */
static Cursor open_entry(const Image *image, uintptr_t address)
{
    size_t room = image_bytes_from(image, address);
    Cursor cursor = {(const uint8_t *)address, (const uint8_t *)address + room};
    uint64_t length = take(&cursor, 4);
    cursor.end = length + 4 <= room ? cursor.at + length : cursor.at;
    return cursor;
}

/* The frame description that may cover `address`, by the sorted table of .eh_frame_hdr. */
static uintptr_t find_description(const Image *image, uintptr_t address, uintptr_t *start)
{
    const Elf64_Phdr *segment = image_segment(image, PT_GNU_EH_FRAME);
    if (!segment || segment->p_memsz < 20)
        return 0;
    uintptr_t table = image->base + segment->p_vaddr;
    const uint8_t *header = (const uint8_t *)table;
    if (image_bytes_from(image, table) < segment->p_memsz || table % 4 || header[0] != 1 ||
        (header[1] & 0x0f) != ENCODED_SDATA4 || header[2] != ENCODED_UDATA4 ||
        header[3] != ENCODED_TABLE_SDATA4)
        return 0;
    const int32_t(*rows)[2] = (const void *)(header + 12);
    size_t low = 0, high = *(const uint32_t *)(table + 8);
    if (!high || 12 + high * sizeof *rows > segment->p_memsz)
        return 0;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(table + (uintptr_t)rows[middle][0] <= address ? &low : &high) = middle;
    }
    *start = table + (uintptr_t)rows[low][0];
    return table + (uintptr_t)rows[low][1];
}

/* Reads a common entry up to its instructions. */
static bool read_common(Cursor *cursor, Machine *machine)
{
    if (take(cursor, 4) != 0 || take(cursor, 1) != 1)
        return false;
    const uint8_t *letters = cursor->at;
    while (take(cursor, 1))
        continue;
    machine->code_unit = take_leb(cursor, false);
    machine->data_unit = (int64_t)take_leb(cursor, true);
    machine->return_register = take(cursor, 1);
    if (cursor->at == cursor->end || *letters != 'z')
        return false;
    uint64_t length = take_leb(cursor, false);
    Cursor data = *cursor;
    skip(cursor, length);
    for (letters++; *letters; letters++) {
        uint64_t encoding = take(&data, 1);
        if (*letters == 'R')
            return encoding == ENCODED_RELATIVE_SDATA4;
        if (*letters == 'P')
            skip(&data, (encoding & 7) == ENCODED_UDATA4 ? 4 : 8);
    }
    return false;
}

static void set_saved(Machine *machine, uint64_t number, int64_t offset)
{
    if (number == machine->return_register)
        machine->rules.return_offset = offset;
    else if (number == ARCH_DWARF_FRAME_POINTER)
        machine->rules.frame_offset = offset;
}

static void read_saved(Machine *machine, uint64_t number, Cursor *cursor, bool is_signed)
{
    set_saved(machine, number, (int64_t)take_leb(cursor, is_signed) * machine->data_unit);
}

static void restore_saved(Machine *machine, uint64_t number)
{
    set_saved(machine, number,
              number == machine->return_register ? machine->initial.return_offset
                                                 : machine->initial.frame_offset);
}

static bool execute_one(Machine *machine, Cursor *cursor)
{
    uint64_t byte = take(cursor, 1), operand = byte & 0x3f;
    uint64_t operation = byte >= OP_ADVANCE ? byte - operand : byte;
    switch (operation) {
    case OP_ADVANCE_1:
    case OP_ADVANCE_2:
    case OP_ADVANCE_4:
        operand = take(cursor, 1U << (operation - OP_ADVANCE_1));
        /* fall through */
    case OP_ADVANCE:
        machine->location += operand * machine->code_unit;
        return true;
    case OP_OFFSET_EXTENDED:
    case OP_OFFSET_SIGNED:
        operand = take_leb(cursor, false);
        /* fall through */
    case OP_OFFSET:
        read_saved(machine, operand, cursor, operation == OP_OFFSET_SIGNED);
        return true;
    case OP_RESTORE_EXTENDED:
        operand = take_leb(cursor, false);
        /* fall through */
    case OP_RESTORE:
        restore_saved(machine, operand);
        return true;
    case OP_UNDEFINED:
    case OP_SAME_VALUE:
    case OP_REGISTER:
        set_saved(machine, take_leb(cursor, false), 0);
        if (operation == OP_REGISTER)
            take_leb(cursor, false);
        return true;
    case OP_REMEMBER:
        if (machine->remembered_count == REMEMBERED_STATES)
            return false;
        machine->remembered[machine->remembered_count++] = machine->rules;
        return true;
    case OP_RECALL:
        if (!machine->remembered_count)
            return false;
        machine->rules = machine->remembered[--machine->remembered_count];
        return true;
    case OP_BASE:
        machine->rules.base = take_leb(cursor, false);
        /* fall through */
    case OP_BASE_OFFSET:
        machine->rules.base_offset = (int64_t)take_leb(cursor, false);
        return true;
    case OP_BASE_REGISTER:
        machine->rules.base = take_leb(cursor, false);
        return true;
    case OP_ARGUMENTS_SIZE:
        take_leb(cursor, false);
        return true;
    default:
        return operation == OP_NOP || operation == OP_NEGATE_SIGNING;
    }
}

static bool execute(Machine *machine, Cursor *cursor)
{
    while (cursor->at < cursor->end && machine->location <= machine->wanted)
        if (!execute_one(machine, cursor))
            return false;
    return true;
}

bool rules_at(const Image *image, uintptr_t address, Rules *rules)
{
    Machine machine = {.wanted = address, .rules.base = NO_REGISTER};
    uintptr_t description = find_description(image, address, &machine.location);
    if (!description)
        return false;
    Cursor cursor = open_entry(image, description);
    Cursor common = open_entry(image, description + 4 - take(&cursor, 4));
    skip(&cursor, 4);
    if (address - machine.location >= take(&cursor, 4) || !read_common(&common, &machine) ||
        !execute(&machine, &common))
        return false;
    machine.initial = machine.rules;
    skip(&cursor, take_leb(&cursor, false));
    bool understood = execute(&machine, &cursor);
    *rules = machine.rules;
    return understood;
}
