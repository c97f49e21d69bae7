#include "sampler/published.h"

enum {
    /* Words at the head of the table, which every version shares. */
    VERSION = 1,
    FREE_THREADED = 2,
    INTERPRETERS_HEAD = 5,
    INTERPRETER_NEXT = 8,
    THREADS_HEAD = 9,

    WORD = 8,
    LONGEST_SHAPE = 16,
    FIRST_WITH_STATE_BYTE = 0x030e0000
};

typedef bool Shape(const uint64_t *at, const uint64_t *found_before);

/* size, prev, next, interp, current_frame */
static bool is_thread(const uint64_t *at, const uint64_t *found_before)
{
    (void)found_before;
    return at[1] == 0 && at[2] == WORD && at[3] == 2UL * WORD && at[4] > at[3] && at[4] < at[0];
}

/* thread_id, native_thread_id: the first two neighbours that are apart from the fields before. */
static bool is_thread_ids(const uint64_t *at, const uint64_t *thread)
{
    return at > thread + 4 && at[0] != at[-1] + WORD && at[1] == at[0] + WORD && at[1] < thread[0];
}

/* size, previous, executable, instr_ptr, localsplus, owner */
static bool is_frame(const uint64_t *at, const uint64_t *found_before)
{
    (void)found_before;
    return at[1] == WORD && at[2] == 0 && at[3] > WORD && at[5] > at[3] && at[5] < at[0];
}

/* size, filename, name, qualname, linetable, firstlineno */
static bool is_code(const uint64_t *at, const uint64_t *found_before)
{
    (void)found_before;
    return at[2] == at[1] + WORD && at[3] == at[2] + WORD && at[4] == at[3] + WORD &&
           at[4] < at[0] && at[5] < at[1];
}

/* co_code_adaptive, the last field of a code object. */
static bool is_instructions(const uint64_t *at, const uint64_t *code)
{
    return at[0] < code[0] && at[0] + WORD >= code[0];
}

/* size, ob_type */
static bool is_object(const uint64_t *at, const uint64_t *found_before)
{
    (void)found_before;
    return at[0] == at[1] + WORD && at[0] <= 4UL * WORD;
}

/* size, ob_size, ob_sval */
static bool is_bytes(const uint64_t *at, const uint64_t *object)
{
    return at[1] == object[0] && at[2] == at[1] + 2UL * WORD && at[0] == at[2] + WORD;
}

/* size, state, length, asciiobject_size */
static bool is_text(const uint64_t *at, const uint64_t *bytes)
{
    return at[2] == bytes[1] && at[1] > at[2] && at[3] > at[1] && at[0] > at[3];
}

/* The first place after `before` that has the shape. NULL if there is none, or `before` is NULL. */
static const uint64_t *find(const uint64_t *words, const uint64_t *before, Shape *has_shape)
{
    for (const uint64_t *at = before; at && ++at < words + PUBLISHED_WORDS - LONGEST_SHAPE;)
        if (has_shape(at, before))
            return at;
    return NULL;
}

bool published_layout(const uint64_t words[PUBLISHED_WORDS], Layout *layout)
{
    const uint64_t *thread = find(words, words + THREADS_HEAD, is_thread);
    const uint64_t *ids = find(words, thread, is_thread_ids);
    const uint64_t *frame = find(words, ids, is_frame);
    const uint64_t *code = find(words, frame, is_code);
    const uint64_t *instructions = find(words, code, is_instructions);
    const uint64_t *object = find(words, instructions, is_object);
    const uint64_t *bytes = find(words, object, is_bytes);
    const uint64_t *text = find(words, bytes, is_text);
    if (!text)
        return false;
    bool has_state_byte = words[FREE_THREADED] && words[VERSION] >= FIRST_WITH_STATE_BYTE;
    *layout = (Layout){.runtime_interpreters = words[INTERPRETERS_HEAD],
                       .interpreter_next = words[INTERPRETER_NEXT],
                       .interpreter_threads = words[THREADS_HEAD],
                       .thread_next = thread[2],
                       .thread_frame = thread[4],
                       .thread_id = ids[1],
                       .frame_previous = frame[1],
                       .frame_code = frame[2],
                       .frame_instruction = frame[3],
                       .frame_owner = frame[5],
                       .code_file = code[1],
                       .code_name = code[3],
                       .code_lines = code[4],
                       .code_first_line = code[5],
                       .code_instructions = instructions[0],
                       .object_type = object[1],
                       .bytes_size = bytes[1],
                       .bytes_data = bytes[2],
                       .text_length = text[2],
                       .text_state = text[1],
                       .text_data = text[3],
                       .text_kind_shift = has_state_byte ? 8 : 2};
    return true;
}
