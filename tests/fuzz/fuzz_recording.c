/* Whatever the bytes, there is a report whose budgets add up, or an error. Most mutations change
 * one record and keep its checksum right, so that they reach the model, the rules and the views. */
#include "reader.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    Frame frame;
    int way = rand_r(&seed) % 16;
    if (way == 0 || !reader_pick_frame((Bytes){data, size}, &seed, &frame))
        return LLVMFuzzerMutate(data, size, room);
    if (way == 1) {
        memmove(data + frame.start, data + frame.end, size - frame.end);
        return size - (frame.end - frame.start);
    }
    uint8_t payload[FORMAT_RECORD_BYTES + 64];
    memcpy(payload, data + frame.payload, frame.length);
    size_t length = way < 8 ? LLVMFuzzerMutate(payload, frame.length, frame.length + 64)
                            : reader_plant_number(payload, frame.length, &seed);
    /* As a second record of its type, after the first. */
    size_t bytes = frame.end - frame.start;
    if (way % 6 == 2 && size + bytes <= room) {
        memmove(data + frame.end, data + frame.start, size - frame.start);
        size += bytes;
    }
    return reader_replace(data, size, room, frame, (Bytes){payload, length});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    Error error = {""};
    reader_read(&arena, (Bytes){data, size}, &error);
    arena_free(&arena);
    return 0;
}
