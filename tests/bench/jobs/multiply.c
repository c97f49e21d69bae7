/* Makes the ranks of a large job out of one real rank's file, for tests and for the benchmark.
 *
 *   multiply FILE DIR FIRST LAST SIZE RANKS_PER_HOST
 *
 * The copies differ in rank, host, pid and GPU, and each host's clock is hours off. Every duration
 * stays as it was recorded. FILE must be from Open MPI. */
#include <stdio.h>

#include "base/text.h"
#include "recording/decoder.h"
#include "recording/placement.h"
#include "recording/records.h"

enum {
    PID_FIELD = 2,
    REAL_TIME_FIELD = 6,
    FIRST_PID = 1000
};

typedef struct {
    Arena *arena;
    long long rank, size, per_host;
} Copy;

static const char *host_of(const Copy *copy)
{
    return arena_printf(copy->arena, "node%05lld", copy->rank / copy->per_host);
}

static const char *rewrite(void *context, const TextPlace *place, const char *text)
{
    const Copy *copy = context;
    if (place->type == RECORD_DEVICE && place->index == 1)
        return arena_printf(copy->arena, "%08llx%024d", copy->rank + 1, 0);
    if (place->type == RECORD_FACT && text_equal(place->name, "host"))
        return host_of(copy);
    if (place->type != RECORD_VARIABLE)
        return text;
    long long number = text_ends_with(place->name, "_LOCAL_RANK") ? copy->rank % copy->per_host
                       : text_ends_with(place->name, "_RANK")     ? copy->rank
                       : text_ends_with(place->name, "_SIZE")     ? copy->size
                                                                  : -1;
    return number < 0 ? text : arena_printf(copy->arena, "%lld", number);
}

static bool write_copy(const Copy *copy, Bytes bytes, FILE *out)
{
    Cursor rest = {bytes.data + FORMAT_MAGIC_BYTES, bytes.data + bytes.size}, first;
    uint8_t type, payload[256], *end = payload, record[sizeof payload + FORMAT_FRAME_BYTES];
    if (bytes.size <= FORMAT_MAGIC_BYTES || decode_frame(&rest, &type, &first))
        return false;
    for (int field = 0; cursor_has_more(&first); field++) {
        int64_t number = cursor_number(&first);
        if (field == PID_FIELD)
            number = FIRST_PID + copy->rank;
        if (field == REAL_TIME_FIELD)
            number += (copy->rank / copy->per_host % 7 - 3) * 3600 * SECOND;
        end = format_put_number(end, (uint64_t)number);
    }
    end = format_put_record(record, RECORD_PROCESS, payload, (size_t)(end - payload));
    fputs(FORMAT_MAGIC, out);
    fwrite(record, 1, (size_t)(end - record), out);
    fwrite(rest.at, 1, (size_t)(rest.end - rest.at), out);
    return !ferror(out);
}

static bool make_copy(Copy *copy, Bytes original, const char *top, Error *error)
{
    const char *directory = placement_shard(copy->arena, top, &(Placement){.rank = copy->rank});
    const char *path = arena_printf(copy->arena, "%s/%s.%lld.0" FORMAT_SUFFIX, directory,
                                    host_of(copy), FIRST_PID + copy->rank);
    if (!file_make_directories(copy->arena, directory, error))
        return false;
    FILE *out = fopen(path, "w");
    bool written =
        out && write_copy(copy, records_rewrite(copy->arena, original, rewrite, copy), out);
    return (out && fclose(out) == 0 && written) || FAIL(error, "cannot write %s", path);
}

int main(int argc, char **argv)
{
    Arena arena = {0};
    Bytes original;
    Error error = {"usage: multiply FILE DIR FIRST LAST SIZE RANKS_PER_HOST"};
    long long numbers[4] = {0};
    for (int i = 3; i < argc && i < 7; i++)
        numbers[i - 3] = strtoll(argv[i], NULL, 10);
    bool going = argc == 7 && numbers[3] > 0 &&
                 file_read(&arena, argv[1], TRACE_LIMIT_BYTES, &original, &error);
    for (long long rank = numbers[0]; going && rank <= numbers[1]; rank++) {
        Arena scratch = {0};
        going =
            make_copy(&(Copy){&scratch, rank, numbers[2], numbers[3]}, original, argv[2], &error);
        arena_free(&scratch);
    }
    if (!going)
        notice("%s", error.message);
    arena_free(&arena);
    return !going;
}
