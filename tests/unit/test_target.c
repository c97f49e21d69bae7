#include "elf/target.h"
#include "unit/unit.h"

static Arena arena;

static Targets targets_of(const char *list)
{
    Targets targets = {0};
    for (char *rest = *list ? arena_strdup(&arena, list) : NULL; rest;) {
        Target target;
        Error error;
        assert_true(target_parse(strsep(&rest, " "), &target, &error));
        targets_add(&arena, &targets, target);
    }
    return targets;
}

static FatbinGroup group_of(const char *cubins, const char *ptx, int64_t count)
{
    return (FatbinGroup){.cubins = targets_of(cubins), .ptx = targets_of(ptx), .count = count};
}

static void reads_targets_as_people_type_them(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"sm_90", "sm_90"}, {"90", "sm_90"},    {"9.0", "sm_90"},  {"compute_90", "sm_90"},
        {"SM90", "sm_90"},  {"sm-90", "sm_90"}, {"cc80", "sm_80"}, {"sm_90a", "sm_90a"},
        {"9.0A", "sm_90a"}, {"10.3", "sm_103"}, {"120", "sm_120"}, {"100f", "sm_100f"},
        {"h100", "sm_90"},  {"V100", "sm_70"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(target_name(&arena, targets_of(cases[i][0]).items[0]), cases[i][1]);
}

static void refuses_other_text(void **state)
{
    (void)state;
    static const char *const cases[] = {
        "",    "sm_",    "9",      "sm_9",   "900",  "9.00", "9.",
        "-90", "sm_90x", "sm_80a", "gfx90a", "0x5a", "090",  "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Target target;
        Error error;
        assert_false(target_parse(cases[i], &target, &error));
        assert_non_null(strstr(error.message, "is not a GPU architecture"));
    }
}

static void keeps_targets_sorted_and_distinct(void **state)
{
    (void)state;
    Targets targets = targets_of("100 90a 80 90 80");
    Strings names = target_names(&arena, &targets);
    static const char *const expected[] = {"sm_80", "sm_90", "sm_90a", "sm_100"};
    assert_int_equal(names.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_string_equal(names.items[i], expected[i]);
    assert_string_equal(target_gencode(&arena, targets.items[2]),
                        "-gencode arch=compute_90a,code=sm_90a");
}

static void judges_a_fat_binary(void **state)
{
    (void)state;
    static const struct {
        const char *cubins, *ptx;
        int gpu;
        Fit fit;
    } cases[] = {
        {"80", "", 80, FIT_RUNS},     {"80", "", 89, FIT_RUNS},   {"86", "", 80, FIT_FAILS},
        {"80", "", 90, FIT_FAILS},    {"80", "80", 90, FIT_JIT},  {"", "90", 90, FIT_JIT},
        {"", "90", 80, FIT_FAILS},    {"90a", "", 90, FIT_RUNS},  {"100a", "", 103, FIT_FAILS},
        {"", "90a", 100, FIT_FAILS},  {"", "90a", 90, FIT_JIT},   {"", "100f", 103, FIT_JIT},
        {"", "100f", 120, FIT_FAILS}, {"100", "", 103, FIT_RUNS}, {"100", "", 101, FIT_FAILS},
        {"100", "", 110, FIT_FAILS},  {"", "", 90, FIT_NO_CODE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        FatbinGroup group = group_of(cases[i].cubins, cases[i].ptx, 1);
        if (fatbin_fit(&group, cases[i].gpu) != cases[i].fit)
            fail_msg("cubins '%s' and PTX '%s' on %d", cases[i].cubins, cases[i].ptx, cases[i].gpu);
    }
}

static void judges_a_file_by_each_fat_binary(void **state)
{
    (void)state;
    DeviceCode code = {0};
    *ARRAY_PUSH(&arena, &code.groups) = group_of("90", "", 5);
    *ARRAY_PUSH(&arena, &code.groups) = group_of("80", "80", 2);
    *ARRAY_PUSH(&arena, &code.groups) = group_of("70", "", 1);
    code.groups.items[2].empty = true;
    DeviceFit fit = device_code_fit(&code, 90);
    assert_true(fit.fit == FIT_JIT && fit.runs == 5 && fit.jit == 2 && fit.fails == 0);
    fit = device_code_fit(&code, 80);
    assert_true(fit.fit == FIT_RUNS && fit.runs == 2 && fit.fails == 5);
    assert_int_equal(device_code_fit(&code, 70).fit, FIT_FAILS);
    code.problem = "the rest is unreadable";
    assert_int_equal(device_code_fit(&code, 70).fit, FIT_NO_CODE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_targets_as_people_type_them), cmocka_unit_test(refuses_other_text),
        cmocka_unit_test(keeps_targets_sorted_and_distinct), cmocka_unit_test(judges_a_fat_binary),
        cmocka_unit_test(judges_a_file_by_each_fat_binary),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
