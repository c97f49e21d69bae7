#include "sampler/python.h"

#include "base/text.h"
#include "sampler/python_code.h"

enum {
    MOST_STATES = 2048,
    KEPT_OUTER_FRAMES = 32,
    KNOWN_CALLS = 4093,
    FIRST_C_OWNER = 3, /* frames from this owner up stand for calls from C, and have no code */
    GENERATOR_OWNER = 1,
    ENTRY_FLAG = 68, /* the offset of a frame's is_entry, in 3.11 */
    PTHREAD_BYTES = 1024
};

/* Before 3.11 a state has only the pthread_t, which points to a structure that holds the tid. */
static bool is_state_of(const Reader *reader, uint64_t state, pid_t tid)
{
    uint64_t id = memory_word(reader->memory, state + reader->layout->thread_id);
    if (reader->python->runtime.minor >= 11)
        return id == (uint64_t)tid;
    pid_t fields[PTHREAD_BYTES / sizeof(pid_t)];
    if (!memory_read(reader->memory, id, fields, sizeof fields))
        return false;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i] == tid)
            return true;
    return false;
}

/* A program may embed Python on a thread other than its first. */
static bool is_of_another_thread(const Reader *reader, uint64_t state)
{
    int tids[MOST_STATES];
    size_t count = proc_list(reader->memory->pid, "task", tids, COUNT_OF(tids));
    for (size_t i = 0; i < count; i++)
        if (is_state_of(reader, state, tids[i]))
            return true;
    return false;
}

static uint64_t find_state(const Reader *reader, pid_t tid)
{
    const Layout *layout = reader->layout;
    Memory *memory = reader->memory;
    uint64_t oldest = 0;
    int left = MOST_STATES;
    for (uint64_t interpreter =
             memory_word(memory, reader->python->runtime.runtime + layout->runtime_interpreters);
         interpreter && left-- > 0;
         interpreter = memory_word(memory, interpreter + layout->interpreter_next))
        for (uint64_t state = memory_word(memory, interpreter + layout->interpreter_threads);
             state && left-- > 0; state = memory_word(memory, state + layout->thread_next)) {
            if (is_state_of(reader, state, tid))
                return state;
            oldest = state;
        }
    /* After a fork, and in a container, the main thread's state has another id. */
    return tid == memory->pid && oldest && !is_of_another_thread(reader, oldest) ? oldest : 0;
}

/* A frame that is being set up has no caller. From 3.11 a true outermost frame shows that C called
 * it. */
static bool may_be_outermost(const Reader *reader, uint64_t frame, uint8_t owner)
{
    int minor = reader->python->runtime.minor;
    if (minor == 11)
        return memory_word(reader->memory, frame + ENTRY_FLAG) & 1;
    return minor < 11 || owner >= FIRST_C_OWNER;
}

static bool follow_frames(Reader *reader, uint64_t state)
{
    const Layout *layout = reader->layout;
    Memory *memory = reader->memory;
    int minor = reader->python->runtime.minor;
    uint64_t frame = memory_word(memory, state + layout->thread_frame);
    if (frame && (minor == 11 || minor == 12))
        frame = memory_word(memory, frame + layout->cframe_frame);
    reader->count = 0;
    uint64_t earlier = 0;
    bool ends_in_generator = false; /* which has lost its link to its caller, as when it yields */
    for (int depth = 0; frame && depth < MOST_DEPTH; depth++) {
        /* The stale link of a frame that is being set up can close a loop. Brent's test finds it.
         */
        if (frame == earlier)
            return false;
        earlier = depth & (depth - 1) ? earlier : frame;
        uint8_t owner = 0;
        if (minor >= 11 && !memory_read(memory, frame + layout->frame_owner, &owner, 1))
            return false;
        if (owner < FIRST_C_OWNER) {
            ends_in_generator = owner == GENERATOR_OWNER;
            /* From 3.14 the lowest bits are tags. */
            uint64_t code = memory_word(memory, frame + layout->frame_code) & ~UINT64_C(7);
            reader->codes[reader->count] = (struct iovec){(void *)(uintptr_t)code, CODE_BYTES};
            reader->instructions[reader->count++] =
                memory_word(memory, frame + layout->frame_instruction);
        }
        uint64_t caller = memory_word(memory, frame + layout->frame_previous);
        if (!caller && !may_be_outermost(reader, frame, owner))
            return false;
        frame = caller;
    }
    return frame || !ends_in_generator;
}

static void drop_middle_frames(Reader *reader)
{
    if (reader->count <= KEPT_FRAMES)
        return;
    size_t from = reader->count - KEPT_OUTER_FRAMES, to = KEPT_FRAMES - KEPT_OUTER_FRAMES;
    memmove(&reader->codes[to], &reader->codes[from], KEPT_OUTER_FRAMES * sizeof(struct iovec));
    memmove(&reader->instructions[to], &reader->instructions[from],
            KEPT_OUTER_FRAMES * sizeof(uint64_t));
    reader->count = KEPT_FRAMES;
}

static bool is_import_machinery(const Place *place)
{
    return text_starts_with(place->file->path, "<frozen importlib");
}

static bool read_frames(Reader *reader, uint64_t state)
{
    if (!follow_frames(reader, state))
        return false;
    drop_middle_frames(reader);
    return python_name_frames(reader);
}

static bool is_confirmed(Reader *reader, const Place *caller, const Place *callee,
                         size_t unconfirmed_before)
{
    uint64_t call = (uintptr_t)caller * UINT64_C(0x9e3779b97f4a7c15) + (uintptr_t)callee;
    uint64_t *known = &reader->python->calls[call % KNOWN_CALLS];
    for (size_t i = 0; *known != call && i < unconfirmed_before; i++)
        if (reader->unconfirmed[i] == call)
            *known = call;
    if (*known != call)
        reader->unconfirmed[reader->unconfirmed_count++] = call;
    return *known == call;
}

/* Gives the frames outside the outermost unconfirmed call. Returns whether that is all of them. */
static bool keep_confirmed(Reader *reader, Frames *frames)
{
    size_t first = 0, unconfirmed_before = reader->unconfirmed_count;
    for (size_t i = 0; i < reader->count; i++) {
        const Place *caller = i + 1 < reader->count ? reader->frames[i + 1].place : NULL;
        if (!is_confirmed(reader, caller, reader->frames[i].place, unconfirmed_before))
            first = i + 1;
    }
    frames->count = 0;
    for (size_t i = first; i < reader->count; i++)
        /* importlib puts six frames between each module and the one that it imports. */
        if (i == first || !is_import_machinery(reader->frames[i].place))
            frames->items[frames->count++] = reader->frames[i];
    return first == 0;
}

bool python_frames(Python *python, Code *code, Memory *memory, pid_t tid, uint64_t *state,
                   Frames *frames)
{
    frames->count = 0;
    if (!python->runtime.minor)
        return true;
    if (!python->codes) {
        python->codes = arena_alloc(&python->arena, KNOWN_CODES, sizeof(KnownCode));
        python->calls = arena_alloc(&python->arena, KNOWN_CALLS, sizeof(uint64_t));
    }
    Reader reader;
    reader.python = python;
    reader.layout = &python->runtime.layout;
    reader.code = code;
    reader.memory = memory;
    reader.unconfirmed_count = 0;
    bool had_frames = *state;
    for (int tries = 0; tries < TRIES; tries++) {
        *state = *state ? *state : find_state(&reader, tid);
        if (!*state)
            return true;
        bool may_be_empty = !had_frames || tries == TRIES - 1;
        bool sound = read_frames(&reader, *state) && (reader.count || may_be_empty);
        /* A thread that C code started has a new state each time that it enters Python. */
        if (!sound || !reader.count)
            *state = 0;
        if (sound && keep_confirmed(&reader, frames))
            return true;
        memory_begin(memory, memory->pid);
    }
    return frames->count > 0;
}

void python_free(Python *python)
{
    arena_free(&python->arena);
    *python = (Python){0};
}
