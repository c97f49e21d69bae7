/* The short reply: what fits on a screen, and how names and figures are printed there. */
#include "base/text.h"
#include "document/names.h"
#include "render/render.h"
#include "unit/unit.h"
#include "view/findings.h"
#include "view/words.h"

enum {
    SEEDS = 200
};

static const char *printed(const Document *document, void (*print)(const Document *, FILE *))
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    Document brief = render_brief(document, print);
    print(&brief, out);
    fclose(out);
    const char *kept = arena_strdup(document->arena, text);
    free(text);
    return kept;
}

/* As a terminal of 100 columns folds it. */
static size_t lines_of(const char *text)
{
    size_t lines = 0;
    for (const char *end; (end = strchr(text, '\n')); text = end + 1)
        lines += end == text ? 1 : ((size_t)(end - text) + 99) / 100;
    return lines;
}

static const char *words(Arena *arena, const char *word, int count)
{
    Strings all = {0};
    while (count--)
        *ARRAY_PUSH(arena, &all) = word;
    return text_join(arena, &all, " ");
}

static int below(unsigned *seed, int limit)
{
    return rand_r(seed) % limit;
}

static void any_reply_fits_and_keeps_its_answer_and_warnings(void **state)
{
    (void)state;
    for (unsigned first = 1; first <= SEEDS; first++) {
        unsigned seed = first;
        Arena arena = {0};
        Document document = {&arena, "report", .more = words(&arena, "more", below(&seed, 90) + 1)};
        document_add(&document, BLOCK_LEAD, "Answer %s",
                     words(&arena, "long", below(&seed, first % 2 ? 900 : 20)));
        int warnings = below(&seed, 5);
        for (int i = 0; i < warnings; i++)
            document_add(&document, BLOCK_PARAGRAPH, "Warning%d %s", i,
                         words(&arena, "careful", below(&seed, 60)));
        const char *line = arena_printf(&arena, "paste %s", words(&arena, "x", below(&seed, 900)));
        document_item(&document,
                      (Item){"first", .evidence = words(&arena, "so", below(&seed, 99))});
        document_add(&document, BLOCK_CODE, "%s", line);
        for (int i = below(&seed, 40); i > 0; i--) {
            document.priority = (Priority)(below(&seed, PRIORITY_DETAIL) + 1);
            document_add(&document, BLOCK_NOTE, "%s.", words(&arena, "note", below(&seed, 80)));
        }
        const char *text = printed(&document, render_text);
        assert_in_range(lines_of(text), 1, 30);
        assert_true(text_starts_with(text, "Answer"));
        assert_non_null(strstr(text, "1. first"));
        for (int i = 0; i < warnings; i++)
            assert_non_null(strstr(text, arena_printf(&arena, "Warning%d", i)));
        assert_true(strstr(text, line) || (!strstr(text, "paste x") && strstr(text, "too long")));
        assert_true(!strstr(text, "[...]") || strstr(text, "\nMore: "));
        arena_free(&arena);
    }
}

static void a_number_stays_with_its_unit(void **state)
{
    (void)state;
    for (int count = 0; count < 60; count++) {
        Arena arena = {0};
        Document document = {&arena, .command = "report"};
        document_add(&document, BLOCK_LEAD, "%s took 7.23 s. It read (410 MB) in 185 ms, twice.",
                     words(&arena, "a", count));
        const char *text = printed(&document, render_text);
        assert_true(strstr(text, "7.23 s.") && strstr(text, "410 MB") && strstr(text, "185 ms"));
        arena_free(&arena);
    }
}

static void a_name_in_a_table_stays_whole(void **state)
{
    (void)state;
    static const Column columns[] = {{"took", COLUMN_NUMBER}, {"", COLUMN_TEXT}};
    Arena arena = {0};
    Document document = {&arena, .command = "report"};
    const char *name = "solver::";
    for (int i = 0; i < 4; i++)
        name = arena_printf(&arena, "%s%s", name, name);
    DOCUMENT_ROW(&document, document_table(&document, columns, 2), "1 s", name);
    assert_non_null(strstr(printed(&document, render_text), name));
    arena_free(&arena);
}

static void names_lose_what_tools_added(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"in upload<...>: at::fill<...>::run,", "in upload: at::fill::run,"},
        {"solve.constprop.0.isra.0 and main._omp_fn.3 and f.cold.", "solve and main and f."},
        {"PMPI_Init in serve.<locals>.load", "MPI_Init in serve.load"},
        {"core::ptr::drop::h0123456789abcdef", "core::ptr::drop"},
        {"(libscipy_openblas-5f890258.so).", "(libscipy_openblas.so)."},
        {"libgfortran-040039e1-0352e75f.so.5", "libgfortran.so.5"},
        {"_C.cpython-312-x86_64-linux-gnu.so", "_C.so"},
        {"from libtorch_cuda.so+0x1f3b62 spent", "from libtorch_cuda.so spent"},
        {"in libcudart_static_0123456789abcdef0123456789abcdef01234567.",
         "in an unnamed function."},
        {"(_ZN2at6native4fillIfLi4EEEvPT_), then", "(at::native::fill), then"},
        {"/opt/libx-5f890258.so  libfftw3f.so.3.6.10 x.cold_start _Zero _Z9a", NULL},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(names_plain(&arena, cases[i][0]), cases[i][cases[i][1] != NULL]);
    arena_free(&arena);
}

static void no_gpu_and_no_interpreter_is_named_for_work_on_the_cpu(void **state)
{
    (void)state;
    Arena arena = {0};
    assert_string_equal(words_share(&arena, PHASE_JIT, &(Owner){OWNER_PACKAGE, "numba", NULL}),
                        "compiling code with numba");
    assert_string_equal(words_share(&arena, PHASE_COMPUTE,
                                    &(Owner){OWNER_FUNCTION, "Rf_eval", "/usr/lib/R/lib/libR.so"}),
                        "computing in R code");
    arena_free(&arena);
}

static Finding found(FindingId id, const char *library, const char *advice)
{
    return (Finding){id, .library = library, .cost_ns = SECOND, .evidence = "Seen.",
                     .advice = advice};
}

static void an_owner_gets_one_finding_and_only_the_leading_one_may_lack_a_cure(void **state)
{
    (void)state;
    Finding all[] = {found(FINDING_HOST_COMPUTE, "/a.so", NULL),
                     found(FINDING_CHILD_PROCESS, "/b.so", NULL),
                     found(FINDING_LIBRARY_HANDLE, "/e.so", "None: only its makers can."),
                     found(FINDING_RELOCATION, "/c.so", "Relink."),
                     found(FINDING_SLOW_CONSTRUCTOR, "/c.so", "Wait."),
                     found(FINDING_LIBRARY_SEARCH, "/f.so", "Relink."),
                     found(FINDING_PTX_JIT, "/d.so", "Run `make all` again.")};
    Arena arena = {0};
    Document document = {&arena, "report", .json = json_object()};
    view_findings(&document, &(Findings){all, COUNT_OF(all), 0}, all);
    assert_string_equal(printed(&document, render_text),
                        "1. host-compute (1.00 s): Seen.\n\n"
                        "2. relocation (1.00 s): Seen. Fix: relink.\n\n"
                        "3. ptx-jit (1.00 s): Seen. Fix: run `make all` again.\n");
    assert_non_null(strstr(printed(&document, render_markdown),
                           "3. ptx-jit (1.00 s): Seen.\n\n   Fix: run `make all` again.\n\n"
                           "   That saves up to 1.00 s.\n"));
    document.in_full = true;
    assert_non_null(strstr(printed(&document, render_text), "5. "));
    assert_non_null(strstr(printed(&document, render_html), "run <code>make all</code> again."));
    json_decref(document.json);
    arena_free(&arena);
}

int main(void)
{
    setenv("COLUMNS", "100", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_reply_fits_and_keeps_its_answer_and_warnings),
        cmocka_unit_test(a_number_stays_with_its_unit),
        cmocka_unit_test(a_name_in_a_table_stays_whole),
        cmocka_unit_test(names_lose_what_tools_added),
        cmocka_unit_test(no_gpu_and_no_interpreter_is_named_for_work_on_the_cpu),
        cmocka_unit_test(an_owner_gets_one_finding_and_only_the_leading_one_may_lack_a_cure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
