/* Spreads against a sort, and lists of ranks against the sets that they were written from. */
#include "unit/unit.h"

#include "base/text.h"
#include "job/job.h"

static int by_value(const void *left, const void *right)
{
    return ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

static void spread_equals_that_of_the_sorted_values(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (size_t count = 1; count <= 400; count++) {
        int64_t values[400], sorted[400];
        int kinds = 1 + rand_r(&seed) % (count % 2 ? 3 : 100000);
        for (size_t i = 0; i < count; i++)
            sorted[i] = values[i] = count % 7 ? rand_r(&seed) % kinds : llabs(200 - (int64_t)i);
        qsort(sorted, count, sizeof *sorted, by_value);
        Spread spread = spread_of(values, count);
        size_t p95 = 0;
        while ((p95 + 1) * 100 < count * 95)
            p95++;
        assert_int_equal(spread.min_ns, sorted[0]);
        assert_int_equal(spread.median_ns, sorted[(count - 1) / 2]);
        assert_int_equal(spread.p95_ns, sorted[p95]);
        assert_int_equal(spread.max_ns, sorted[count - 1]);
    }
    assert_false(known(spread_of(NULL, 0).median_ns));
}

/* So a list in a report can be pasted after --rank. */
static void printed_ranks_read_back_as_the_same_set(void **state)
{
    (void)state;
    for (unsigned set = 1; set < 1 << 12; set++) {
        Arena arena = {0};
        RankNumbers ranks = {0};
        for (int rank = 0; rank < 12; rank++)
            if (set >> rank & 1)
                *ARRAY_PUSH(&arena, &ranks) = rank;
        const char *list = strchr(job_rank_words(&arena, &ranks), ' ');
        for (int rank = 0; rank < 14; rank++)
            assert_int_equal(ranks_list_holds(list, rank),
                             set >> rank & 1 ? RANKS_HOLDS : RANKS_LACKS);
        arena_free(&arena);
    }
}

static void hosts_match_as_in_slurm_and_in_a_shell(void **state)
{
    (void)state;
    static const struct {
        const char *list, *host;
        bool taken;
    } cases[] = {
        {"gpu[01-04,9]", "gpu03", true},
        {"gpu[01-04,9]", "gpu09.site.org", true},
        {"gpu[01-04]", "gpu05", false},
        {"gpu[01-04]", "gpu", false},
        {"r[1-2]n[3-4]", "r2n3", true},
        {"r[1-2]n[3-4]", "r2n30", false},
        {"a, login* b", "login2", true},
        {"node[ab]", "nodeb", true},
        {"gpu1", "gpu10", false},
        {"gpu[", "gpu1", false},
        {"GPU1.site.org", "gpu1.site.org", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (selection_takes(&(Selection){.hosts = cases[i].list},
                            &(Summary){.node.host = cases[i].host}) != cases[i].taken)
            fail_msg("%s against %s", cases[i].list, cases[i].host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spread_equals_that_of_the_sorted_values),
        cmocka_unit_test(printed_ranks_read_back_as_the_same_set),
        cmocka_unit_test(hosts_match_as_in_slurm_and_in_a_shell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
