/* This test program is its own fixture. The scenarios check the facts of files built to order. */
#include <fcntl.h>
#include <unistd.h>

#include "elf/image.h"
#include "elf/references.h"
#include "unit/unit.h"

#define SELF "/proc/self/exe"

enum {
    DAMAGE_COUNT = 400,
    HEADER_BYTES = 2048
};

static Arena arena;

static void the_headers_alone_leave_the_counts_unknown(void **state)
{
    (void)state;
    ElfFacts brief, whole;
    Error error;
    assert_true(facts_read_headers(&arena, SELF, &brief, &error));
    assert_true(facts_read(&arena, SELF, &whole, &error));
    assert_true(brief.is_program && !brief.setuid && !brief.secure);
    assert_int_equal(brief.bits, 8 * sizeof(void *));
    assert_int_equal(brief.needed.count, whole.needed.count);
    assert_false(known(brief.relocations.relative) || known(brief.exported_symbols));
    assert_true(known(whole.relocations.relative) && known(whole.exported_symbols));
}

static uint32_t next_random(uint32_t *seed)
{
    *seed = *seed * 1664525U + 1013904223U;
    return *seed >> 8;
}

/* Whether it is accepted. A refusal must name the file. */
static bool try_file(const char *path)
{
    Arena scratch = {0};
    Tree tree;
    Error error;
    bool accepted = resolve_tree(&scratch, path, &(ResolveOptions){0}, &tree, &error);
    if (accepted)
        references_find(&tree);
    else
        assert_non_null(strstr(error.message, path));
    arena_free(&scratch);
    return accepted;
}

static void damage_gets_an_answer_or_an_error(void **state)
{
    (void)state;
    Image self;
    Error error;
    GElf_Phdr dynamic;
    assert_true(image_open(SELF, &self, &error));
    if (!image_segment(&self, PT_DYNAMIC, &dynamic))
        SKIP("this program is linked statically");
    const char *folder = getenv("TMPDIR");
    char *path = arena_printf(&arena, "%s/damaged-XXXXXX", folder ? folder : "/tmp");
    int file = mkstemp(path);
    assert_int_equal(write(file, self.bytes.data, self.bytes.size), self.bytes.size);
    const size_t regions[][2] = {{0, sizeof(GElf_Ehdr)},
                                 {0, HEADER_BYTES},
                                 {dynamic.p_offset, dynamic.p_filesz},
                                 {self.header.e_shoff, self.bytes.size - self.header.e_shoff}};
    uint32_t seed = 1;
    int accepted = 0;
    for (size_t i = 0; i < DAMAGE_COUNT; i++) {
        const size_t *region = regions[i % COUNT_OF(regions)];
        size_t at = region[0] + next_random(&seed) % (region[1] - sizeof seed);
        uint32_t noise = i % 3 ? next_random(&seed) : UINT32_MAX;
        assert_int_equal(pwrite(file, &noise, sizeof noise, (off_t)at), sizeof noise);
        accepted += try_file(path);
        assert_int_equal(pwrite(file, self.bytes.data + at, sizeof noise, (off_t)at), sizeof noise);
    }
    assert_in_range(accepted, 1, DAMAGE_COUNT - 1);
    for (off_t size = (off_t)dynamic.p_offset; size > 0; size /= 2) {
        assert_int_equal(ftruncate(file, size), 0);
        assert_false(try_file(path));
    }
    close(file);
    unlink(path);
    image_close(&self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_headers_alone_leave_the_counts_unknown),
        cmocka_unit_test(damage_gets_an_answer_or_an_error),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
