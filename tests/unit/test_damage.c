/* A recording that is cut or has flipped bits gives a partial report or a clear error. */
#include <glob.h>

#include "fuzz/reader.h"
#include "unit/unit.h"

enum {
    ROOM_BYTES = 64 * 1024,
    ROUNDS = 400
};

static const char *const recordings[] = {"three-calls-preload", "three-calls-audit",
                                         "big-dynamic-1"};

/* The process's own file, and then the launcher's if it is wanted. */
static size_t load(const char *name, bool with_launcher, uint8_t *data)
{
    Arena arena = {0};
    glob_t files;
    assert_int_equal(
        glob(arena_printf(&arena, "tests/fixtures/v1/%s/*.fcr", name), 0, NULL, &files), 0);
    assert_int_equal(files.gl_pathc, 2);
    size_t size = 0;
    for (size_t i = 0; i <= (size_t)with_launcher; i++) {
        Bytes bytes;
        Error error;
        assert_true(file_read(&arena, files.gl_pathv[i], ROOM_BYTES / 2, &bytes, &error));
        memcpy(data + size, bytes.data, bytes.size);
        size += bytes.size;
    }
    globfree(&files);
    arena_free(&arena);
    return size;
}

typedef struct {
    bool reported, complete, damaged;
    size_t libraries;
} Seen;

/* From a copy of the exact size, so that a sanitizer sees any read past the end. */
static Seen read_copy(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    Error error = {""};
    uint8_t *copy = malloc(size ? size : 1);
    const Process *process = reader_read(&arena, (Bytes){memcpy(copy, data, size), size}, &error);
    Seen seen = {0};
    if (process)
        seen = (Seen){true, process->complete, process->trace->damage, process->libraries.count};
    else
        assert_non_null(strstr(error.message, "test.fcr"));
    free(copy);
    arena_free(&arena);
    return seen;
}

static size_t end_of_first_record(const uint8_t *data, size_t size)
{
    Frame frame = {0};
    assert_true(reader_next_frame((Bytes){data, size}, &frame));
    return frame.end;
}

static void a_cut_at_any_byte_keeps_what_came_before(void **state)
{
    (void)state;
    static uint8_t data[ROOM_BYTES];
    size_t size = load("three-calls-audit", false, data), libraries = 0;
    size_t first_end = end_of_first_record(data, size);
    for (size_t cut = 0; cut <= size; cut++) {
        Seen seen = read_copy(data, cut);
        assert_int_equal(seen.reported, cut >= first_end);
        assert_int_equal(seen.complete, cut == size);
        assert_true(seen.libraries >= libraries);
        libraries = seen.libraries;
    }
    assert_true(libraries > 3);
}

static void a_flipped_bit_is_noticed(void **state)
{
    (void)state;
    static uint8_t data[ROOM_BYTES];
    unsigned seed = 1;
    for (size_t i = 0; i < COUNT_OF(recordings); i++) {
        size_t size = load(recordings[i], false, data), first_end = end_of_first_record(data, size);
        for (size_t round = 0; round < ROUNDS; round++) {
            size_t at = round < first_end ? round : (size_t)rand_r(&seed) % size;
            uint8_t bit = (uint8_t)(1U << rand_r(&seed) % 8);
            data[at] ^= bit;
            Seen seen = read_copy(data, size);
            data[at] ^= bit;
            assert_int_equal(seen.reported, at >= first_end);
            assert_false(seen.complete);
            assert_int_equal(seen.damaged, seen.reported);
        }
    }
}

static size_t spoil_one_record(uint8_t *data, size_t size, unsigned *seed)
{
    Frame frame;
    uint8_t payload[FORMAT_RECORD_BYTES + 16];
    assert_true(reader_pick_frame((Bytes){data, size}, seed, &frame));
    memcpy(payload, data + frame.payload, frame.length);
    size_t length = frame.length;
    if (length && rand_r(seed) % 2)
        payload[(size_t)rand_r(seed) % length] ^= (uint8_t)(1U << rand_r(seed) % 8);
    else
        length = reader_plant_number(payload, length, seed);
    return reader_replace(data, size, ROOM_BYTES, frame, (Bytes){payload, length});
}

/* reader_read() checks that each report adds up. */
static void wrong_figures_under_right_checksums_still_give_a_report(void **state)
{
    (void)state;
    static uint8_t whole[ROOM_BYTES], data[ROOM_BYTES];
    unsigned seed = 2, unnoticed = 0;
    for (size_t i = 0; i < COUNT_OF(recordings); i++) {
        size_t whole_size = load(recordings[i], true, whole);
        for (size_t round = 0; round < ROUNDS; round++) {
            size_t size = whole_size;
            memcpy(data, whole, size);
            for (size_t changes = 0; changes <= round % 4; changes++)
                size = spoil_one_record(data, size, &seed);
            unnoticed += read_copy(data, size).complete;
        }
    }
    /* Otherwise the changes did not get past the decoder. */
    assert_true(unnoticed > ROUNDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_at_any_byte_keeps_what_came_before),
        cmocka_unit_test(a_flipped_bit_is_noticed),
        cmocka_unit_test(wrong_figures_under_right_checksums_still_give_a_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
