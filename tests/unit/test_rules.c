/* What no test machine can set up, such as a network file system: real recordings, altered. */
#include "unit/unit.h"

#include "base/text.h"
#include "elf/demangle.h"
#include "findings/rules.h"
#include "load/run.h"

enum {
    NFS = 0x6969
};

static Arena arena;
static Run run;

static int free_arena(void **state)
{
    (void)state;
    arena_free(&arena);
    return 0;
}

static Process *load(const char *name)
{
    Error error;
    assert_true(run_load(&arena, arena_printf(&arena, "tests/fixtures/%s", name), &run, &error));
    return run.subject;
}

static const Finding *find(const Process *process, const char *id)
{
    assert_ptr_equal(process, run.subject);
    Findings findings = rules_apply(&arena, wait_build(&arena, &run.tree, run.window, &(Error){0}));
    ARRAY_EACH (finding, &findings)
        if (text_equal(finding_name(finding->id), id))
            return finding;
    return NULL;
}

static void set_fact(Process *process, const char *name, const char *value)
{
    *ARRAY_PUSH(&arena, &((Trace *)process->trace)->facts) = (Pair){name, value};
}

/* Turns the phase's time into waiting, and returns how much that is. */
static int64_t make_wait(Process *process, Phase phase, int64_t major_faults)
{
    int64_t ns = 0;
    ARRAY_EACH (piece, &process->timeline) {
        if (piece->phase != phase || piece->end_ns - piece->start_ns < MILLISECOND)
            continue;
        piece->cpu_ns = 0;
        piece->major_faults = major_faults;
        ns += piece->end_ns - piece->start_ns;
    }
    return ns;
}

static void a_jit_cache_on_nfs_costs_only_the_waiting(void **state)
{
    (void)state;
    Process *process = load("cases/ptx-jit/slow");
    set_fact(process, "jit_cache_filesystem", arena_printf(&arena, "%d", NFS));
    assert_null(find(process, "jit-cache"));
    int64_t wait_ns = make_wait(process, PHASE_JIT, 0);
    const Finding *finding = find(process, "jit-cache");
    assert_in_range(finding->cost_ns, wait_ns, wait_ns + wait_ns / 20);
    assert_non_null(strstr(finding->evidence, "is on nfs"));
    assert_string_equal(finding->remedy.cache_variable, "CUDA_CACHE_PATH");
}

static void an_older_drivers_jit_cache_is_smaller(void **state)
{
    (void)state;
    Process *process = load("cases/ptx-jit/slow");
    ARRAY_EACH (span, &process->trace->spans)
        if (span_is(*span, ROLE_MODULE))
            (*span)->amount = 200 << 20;
    assert_null(find(process, "jit-cache"));
    set_fact(process, "driver_version", "11040");
    assert_non_null(strstr(find(process, "jit-cache")->evidence, "may hold 268 MB"));
}

static void eager_loading_names_its_cause(void **state)
{
    (void)state;
    Process *process = load("cases/eager-device-code/slow");
    Pairs *variables = &((Trace *)process->trace)->variables;
    variables->count = 0;
    assert_non_null(strstr(find(process, "eager-device-code")->evidence, "CUDA 12.2"));
    set_fact(process, "module_loading", "lazy");
    assert_null(find(process, "eager-device-code"));
    *ARRAY_PUSH(&arena, variables) = (Pair){"CUDA_MODULE_DATA_LOADING", "EAGER"};
    assert_true(text_starts_with(find(process, "eager-device-code")->command,
                                 "env -u CUDA_MODULE_DATA_LOADING "));
}

static void one_fault_does_not_explain_a_long_sleep(void **state)
{
    (void)state;
    Process *process = load("v1/loader-dynamic");
    int64_t wait_ns = make_wait(process, PHASE_CONSTRUCTORS, 1);
    assert_null(find(process, "slow-storage"));
    assert_true(find(process, "slow-constructor")->cost_ns >= wait_ns);
}

static void paging_from_nfs_is_not_the_constructors_fault(void **state)
{
    (void)state;
    Process *process = load("v1/loader-dynamic");
    const Library *library = process_find_library(process, "libtables.");
    ((TraceLibrary *)library->traced)->filesystem = NFS;
    int64_t wait_ns = make_wait(process, PHASE_CONSTRUCTORS, 5);
    const Finding *finding = find(process, "slow-storage");
    assert_true(finding->cost_ns >= wait_ns);
    assert_non_null(strstr(finding->advice, "node-local disk"));
    assert_string_equal(finding->remedy.preread.items[0], library->path);
    assert_null(find(process, "slow-constructor"));
}

static void nvidias_own_ptx_is_blamed_only_on_a_gpu_too_new_for_it(void **state)
{
    (void)state;
    Process *process = load("cases/ptx-jit/slow");
    process->libraries.items[0].name = "libcudnn_graph.so.9";
    assert_null(find(process, "ptx-jit"));
    ARRAY_EACH (span, &process->trace->spans)
        if (span_is(*span, ROLE_MODULE))
            (*span)->text = "sm_70 sm_80 compute_80";
    const Finding *finding = find(process, "ptx-jit");
    assert_non_null(strstr(finding->evidence, "cubins only for sm_70, sm_80"));
    assert_int_equal(finding->actor, ACTOR_SITE);
    assert_null(finding->command);
}

static void a_stopped_process_gets_no_shorter_path_and_no_stray_context(void **state)
{
    (void)state;
    Process *process = load("v1/loader-dynamic");
    assert_null(find(process, "library-search")->command); /* its file is not at hand */
    process->libraries.items[0].elf = &(ElfFacts){.runpath = "$ORIGIN/empty/1:$ORIGIN/lib:/later"};
    assert_non_null(strstr(find(process, "library-search")->command, " '$ORIGIN/lib:/later' "));
    process->complete = false;
    assert_null(find(process, "library-search")->command);
    process = load("cases/stray-context/slow");
    process->complete = false;
    assert_null(find(process, "stray-context"));
}

static void kernels_are_named_briefly(void **state)
{
    (void)state;
    static const char *const names[][2] = {
        {"_Z9add_stageILi200EEvPf", "add_stage<...>"},
        {"_Z1kIZZ4mainENKUlvE_clEvEUlffE_EvT_", "k<...>"}, /* over a lambda within a lambda */
        {"_ZN1aclEi", "a::operator()"},
        {"_ZN1altERKS_", "a::operator<"},
        {"_ZlsIiEvR1aT_", "operator<<<...>"},
        {"_Znwm", "operator new"},
        {"_Z13operator_normv", "operator_norm"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(demangle_briefly(&arena, names[i][0]), names[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jit_cache_on_nfs_costs_only_the_waiting),
        cmocka_unit_test(an_older_drivers_jit_cache_is_smaller),
        cmocka_unit_test(eager_loading_names_its_cause),
        cmocka_unit_test(one_fault_does_not_explain_a_long_sleep),
        cmocka_unit_test(paging_from_nfs_is_not_the_constructors_fault),
        cmocka_unit_test(nvidias_own_ptx_is_blamed_only_on_a_gpu_too_new_for_it),
        cmocka_unit_test(a_stopped_process_gets_no_shorter_path_and_no_stray_context),
        cmocka_unit_test(kernels_are_named_briefly),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
