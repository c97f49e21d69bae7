#include "sampler/unwind.h"

#include "sampler/interpreter.h"
#include "sampler/machine.h"
#include "sampler/rule.h"

enum {
    WORD = sizeof(uint64_t),
    SEARCHED_BYTES = 32 * 1024,
    MOST_STEPS = 4096,
    TRUSTED_STEPS = 3, /* fewer may have begun at a word that only looks like a return address */
    /* A deeper stack loses its middle: the inner frames say what ran, and the outer ones for what.
     */
    INNER_FRAMES = 23,
    OUTER_FRAMES = UNWIND_MOST_FRAMES - INNER_FRAMES - 1
};

/* Arm signs return addresses in the bits above these. */
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1)

typedef struct {
    AddressSpace *space;
    Memory *memory;
    const Snapshot *snapshot;
    uint64_t pc, sp, fp, link;
    bool stops_at_python;
    int steps_left;
    bool guessed;
    Place **places; /* innermost first */
    size_t count;
} Walk;

/* Beyond the snapshot it reads the live stack, whose outer frames seldom change. */
static uint64_t stack_word(const Walk *walk, uint64_t address)
{
    const Snapshot *snapshot = walk->snapshot;
    uint64_t word, offset = address - snapshot->sp;
    if (offset >= snapshot->stack_bytes || snapshot->stack_bytes - offset < WORD)
        return memory_word(walk->memory, address);
    memcpy(&word, snapshot->stack + offset, WORD);
    return word;
}

static uint64_t address_of(const Walk *walk, Location location, uint64_t cfa)
{
    uint64_t base = location.base == BASE_CFA  ? cfa
                    : location.base == BASE_SP ? walk->sp
                    : location.base == BASE_FP ? walk->fp
                                               : 0;
    return base ? base + (uint64_t)location.offset : 0;
}

static uint64_t restore(const Walk *walk, Location location, uint64_t cfa, uint64_t unchanged)
{
    return location.base == BASE_UNCHANGED ? unchanged
                                           : stack_word(walk, address_of(walk, location, cfa));
}

static bool is_return_address(const Walk *walk, uint64_t address)
{
    Place *place = space_place(walk->space, space_peek(walk->space, address - 1), address - 1);
    return place && rule_of(walk->space->code->arena, place, walk->memory, address - 1)->ends_call;
}

/* /proc gives a blocked thread's SP and PC but not its FP, and some code has no frame information.
 * Then the caller is the first return address above the frame's known part. */
static bool step_by_search(Walk *walk, const Rule *rule)
{
    bool has_fp = rule->cfa.base == BASE_FP;
    if (!MACHINE_IS_X86 || (!has_fp && walk->guessed))
        return false;
    walk->guessed |= !has_fp;
    uint64_t first = walk->sp + rule->least_bytes;
    for (uint64_t slot = first; slot < first + SEARCHED_BYTES; slot += WORD) {
        uint64_t address = stack_word(walk, slot);
        if (slot - walk->memory->unmapped < MEMORY_BLOCK_BYTES)
            break;
        /* The ABI aligns the stack to 16 bytes at a call. */
        if ((has_fp && slot % 16 != WORD) || !is_return_address(walk, address))
            continue;
        walk->pc = address;
        walk->sp = slot + WORD;
        walk->fp = has_fp ? stack_word(walk, slot - WORD) : 0;
        return true;
    }
    return false;
}

static bool step(Walk *walk, const Rule *rule)
{
    uint64_t cfa = address_of(walk, rule->cfa, 0);
    cfa = rule->cfa_is_stored ? stack_word(walk, cfa) : cfa;
    if (!cfa || (cfa < walk->sp && !rule->interrupted))
        return step_by_search(walk, rule);
    uint64_t pc = restore(walk, rule->return_address, cfa, walk->link) & ADDRESS_BITS;
    walk->fp = restore(walk, rule->fp, cfa, walk->fp);
    walk->pc = pc;
    walk->sp = cfa;
    walk->link = 0;
    return pc != 0;
}

static bool is_evaluation_loop(const Place *place)
{
    const Interpreter *interpreter = place->file->interpreter;
    return interpreter && place->named.address - interpreter->loop < interpreter->loop_bytes;
}

/* Appends to the walk's places. True if it reached the thread's first function, or Python. */
static bool walk_frames(Walk *walk, bool called)
{
    while (walk->steps_left-- > 0) {
        /* A return address may be the first of the next function. */
        uint64_t address = walk->pc - called;
        Place *place = space_place(walk->space, space_find(walk->space, address), address);
        if (!place || (walk->stops_at_python && is_evaluation_loop(place)))
            return place != NULL;
        const Rule *rule = rule_of(walk->space->code->arena, place, walk->memory, address);
        if (called && place->file->open && !rule->ends_call && !rule->code_unread &&
            !rule->interrupted)
            return false;
        walk->places[walk->count++] = place;
        if (rule->cfa.base != BASE_LOST && rule->return_address.base == BASE_LOST)
            return true;
        if (!step(walk, rule))
            return false;
        called = !rule->interrupted;
    }
    return false;
}

/* A snapshot has only the top of the stack, and the thread has run on since, so a walk may lose its
 * way where the live stack begins. Generated code stops a walk too. The outer frames change least:
 * this looks further up for a return address from which the first function can be reached. */
static void find_outer_frames(Walk *walk)
{
    size_t inner_count = walk->count;
    uint64_t slot = walk->sp & ~(uint64_t)(WORD - 1);
    for (int left = SEARCHED_BYTES / WORD; left > 0 && walk->steps_left > 0; left--, slot += WORD) {
        uint64_t address = stack_word(walk, slot);
        if (slot - walk->memory->unmapped < MEMORY_BLOCK_BYTES || walk->memory->refused)
            break;
        if (slot % 16 != WORD || !is_return_address(walk, address))
            continue;
        walk->places[inner_count] = code_gap(walk->space->code);
        walk->count = inner_count + 1;
        walk->pc = address;
        walk->sp = slot + WORD;
        walk->fp = 0;
        walk->guessed = true;
        if (walk_frames(walk, true))
            return;
        /* A walk from any frame that it passed would end in the same place. */
        if (walk->count > inner_count + TRUSTED_STEPS && walk->sp > slot)
            slot = (walk->sp & ~(uint64_t)(WORD - 1)) - WORD;
    }
    walk->count = inner_count;
}

void unwind(AddressSpace *space, Memory *memory, const Snapshot *snapshot, bool stop_at_python,
            Frames *frames)
{
    Place *places[MOST_STEPS + 1];
    Walk walk = {space,        memory,         snapshot,       snapshot->pc, snapshot->sp,
                 snapshot->fp, snapshot->link, stop_at_python, MOST_STEPS,   .places = places};
    if (!walk_frames(&walk, false) && MACHINE_IS_X86 && walk.count && !stop_at_python)
        find_outer_frames(&walk);
    bool is_too_deep = walk.count > INNER_FRAMES + 1 + OUTER_FRAMES;
    for (size_t i = 0; i < walk.count; i++) {
        Place *place = places[i];
        if (is_too_deep && i == INNER_FRAMES) {
            place = code_gap(space->code);
            i = walk.count - OUTER_FRAMES - 1;
        }
        code_want_name(space->code, place);
        frames->items[frames->count++] = (Frame){place, 0};
    }
}
