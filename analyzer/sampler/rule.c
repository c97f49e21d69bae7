#include "sampler/rule.h"

#include <dwarf.h>

#include "sampler/machine.h"

enum {
    MOST_ROWS = 64,
    PROLOGUE_BYTES = 64,
    CALL_BYTES = 7,
    PROBED_BYTES = 4096 /* -fstack-clash-protection makes a large frame in steps of this */
};

static Location from_register(const Dwarf_Op *op)
{
    bool is_short = op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31;
    if (!is_short && op->atom != DW_OP_bregx)
        return (Location){BASE_LOST, 0};
    uint64_t number = is_short ? (uint64_t)(op->atom - DW_OP_breg0) : op->number;
    return (Location){number == DWARF_SP   ? BASE_SP
                      : number == DWARF_FP ? BASE_FP
                                           : BASE_LOST,
                      (int64_t)(is_short ? op->number : op->number2)};
}

static Location saved_at(Dwarf_Frame *frame, int number)
{
    Dwarf_Op room[3], *ops;
    size_t count;
    if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
        return (Location){BASE_LOST, 0};
    if (!count)
        return (Location){ops ? BASE_LOST : BASE_UNCHANGED, 0};
    const Dwarf_Op *last = &ops[count - 1];
    if (ops[0].atom == DW_OP_call_frame_cfa && (count == 1 || last->atom == DW_OP_plus_uconst))
        return (Location){BASE_CFA, count == 1 ? 0 : (int64_t)last->number};
    return from_register(last);
}

static Location cfa_of(Dwarf_Frame *frame, bool *is_stored)
{
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_frame_cfa(frame, &ops, &count) != 0 || !count)
        return (Location){BASE_LOST, 0};
    /* A longer expression is a PLT's, whose first term holds at the jump. */
    *is_stored = count == 2 && ops[1].atom == DW_OP_deref;
    return from_register(&ops[0]);
}

/* The end of x86-64's `mov %rsp,%rbp`, where the last row that counts from SP ends; or 0. */
static uint64_t find_prologue(const CodeFile *file, uint64_t address)
{
    Dwarf_Frame *frame;
    for (int i = 0; i < MOST_ROWS && dwarf_cfi_addrframe(file->frames, address, &frame) == 0; i++) {
        Dwarf_Addr start, end;
        bool is_stored;
        dwarf_frame_info(frame, &start, &end, NULL);
        Location cfa = cfa_of(frame, &is_stored);
        free(frame);
        if (cfa.base == BASE_SP && cfa.offset == 16)
            return end;
        address = start - 1;
    }
    return 0;
}

/* What the prologue's `sub $N,%rsp` takes. */
static uint64_t reserved_bytes(Bytes code)
{
    uint64_t sum = 0;
    for (size_t i = 0; i + 7 <= code.size && i < PROLOGUE_BYTES; i++) {
        int32_t bytes = 0;
        if (memcmp(code.data + i, "\x48\x83\xec", 3) == 0)
            bytes = code.data[i + 3] < 0x80 ? code.data[i + 3] : 0;
        else if (memcmp(code.data + i, "\x48\x81\xec", 3) == 0)
            memcpy(&bytes, code.data + i + 3, sizeof bytes);
        sum += bytes > 0 ? (uint64_t)bytes : 0;
        if (bytes && bytes != PROBED_BYTES)
            break;
    }
    return sum;
}

static uint64_t least_bytes(const Place *place, Dwarf_Frame *frame, Memory *memory,
                            uint64_t address)
{
    static const int kept_registers[] = {3, 6, 12, 13, 14, 15};
    uint64_t pushed = 0, prologue = find_prologue(place->file, place->named.address);
    for (size_t i = 0; i < COUNT_OF(kept_registers); i++)
        pushed += saved_at(frame, kept_registers[i]).base >= BASE_CFA ? sizeof(uint64_t) : 0;
    if (!prologue || prologue > place->named.address)
        return pushed;
    uint8_t code[PROLOGUE_BYTES + 7];
    uint64_t distance = place->named.address - prologue;
    size_t size = (size_t)smaller(sizeof code, (int64_t)distance + 7);
    return pushed + (memory_read(memory, address - distance, code, size)
                         ? reserved_bytes((Bytes){code, size})
                         : 0);
}

/* x86-64's calls are E8 and four bytes, or FF /2 with up to five bytes of operand after it. */
static bool ends_call(const uint8_t code[CALL_BYTES])
{
    for (size_t length = 2; length <= 7; length++)
        if (length != 5 && code[7 - length] == 0xff && (code[8 - length] & 0x38) == 0x10)
            return true;
    return code[2] == 0xe8;
}

const Rule *rule_of(Arena *arena, Place *place, Memory *memory, uint64_t address)
{
    static const Rule none = {0};
    if (place->rule || !place->file->open)
        return place->rule ? place->rule : &none;
    Rule *rule = ARENA_NEW(arena, Rule);
    uint8_t code[CALL_BYTES];
    rule->code_unread =
        !MACHINE_IS_X86 || !memory_read(memory, address + 1 - CALL_BYTES, code, sizeof code);
    rule->ends_call = !rule->code_unread && ends_call(code);
    Dwarf_Frame *frame;
    if (place->file->frames &&
        dwarf_cfi_addrframe(place->file->frames, place->named.address, &frame) == 0) {
        int column = dwarf_frame_info(frame, NULL, NULL, &rule->interrupted);
        rule->cfa = cfa_of(frame, &rule->cfa_is_stored);
        rule->return_address = saved_at(frame, column);
        rule->fp = saved_at(frame, DWARF_FP);
        if (MACHINE_IS_X86 && rule->cfa.base == BASE_FP)
            rule->least_bytes = least_bytes(place, frame, memory, address);
        free(frame);
    }
    /* If the process has just ended, the rule is not cached, since another process may let the code
     * be read. */
    place->rule = MACHINE_IS_X86 && rule->code_unread && !memory->refused ? NULL : rule;
    return rule;
}
