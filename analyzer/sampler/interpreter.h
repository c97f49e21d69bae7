/* All that the sampler knows of CPython's private structures: where the fields lie that lead from
 * its runtime to each thread's frames. Versions 3.8 to 3.12 have a row each, and later ones publish
 * their own (published.h). Code that uses these offsets checks the type of each object that it
 * reads. */
#pragma once

#include "sampler/proc.h"
#include "sampler/space.h"

/* Addresses within the file that holds CPython. */
typedef struct Interpreter {
    uint64_t runtime, code_type, text_type, loop, loop_bytes;
    int minor; /* of its version; 0 if the file does not show it */
} Interpreter;

/* Byte offsets, by the structure that they lie in. */
typedef struct {
    uint64_t runtime_interpreters;
    uint64_t interpreter_next, interpreter_threads;
    uint64_t thread_next, thread_frame, thread_id;
    uint64_t cframe_frame; /* 3.11 and 3.12 reach the frame through another structure */
    uint64_t frame_previous, frame_code, frame_instruction, frame_owner;
    uint64_t code_file, code_name, code_lines, code_first_line, code_instructions;
    uint64_t object_type;
    uint64_t bytes_size, bytes_data;
    uint64_t text_length, text_state, text_data;
    unsigned text_kind_shift;
} Layout;

/* CPython in one process. It is absent while `minor` is 0. */
typedef struct {
    int minor;
    uint64_t runtime, code_type, text_type;
    Layout layout;
} Runtime;

/* Looks in the program and in libpython. Returns false if CPython is there and cannot be read. */
bool interpreter_find(AddressSpace *space, Memory *memory, const char *exe, Runtime *runtime);
/* The line of an instruction, given as its offset in bytes, by a code object's table of lines. */
int64_t interpreter_line(int minor, Bytes table, int64_t first_line, int64_t offset);
