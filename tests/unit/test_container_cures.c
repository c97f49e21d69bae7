#include "findings/command.h"
#include "unit/unit.h"

static const char *advice_for(Arena *arena, const char *command, bool in_container)
{
    Pairs variables = {0};
    if (in_container)
        *ARRAY_PUSH(arena, &variables) = (Pair){"FIRSTCALL_CONTAINER", "APPTAINER"};
    Finding finding = {.command = command, .advice = "Do this."};
    command_finish(arena, &finding, &(CommandLine){.after = &variables});
    assert_string_equal(finding.command, command);
    return finding.advice;
}

static void a_line_with_a_containers_paths_is_to_be_run_inside(void **state)
{
    (void)state;
    Arena arena = {0};
    const char *line = "cat /usr/lib/libbig.so >/dev/null";
    assert_non_null(strstr(advice_for(&arena, line, true), "run this inside it"));
    assert_string_equal(advice_for(&arena, line, false), "Do this.");
    assert_string_equal(advice_for(&arena, "-Wl,--as-needed", true), "Do this.");
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_with_a_containers_paths_is_to_be_run_inside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
