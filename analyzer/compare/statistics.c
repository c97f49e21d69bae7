#include "compare/statistics.h"

#include <math.h>

enum {
    FIRST_LOOK = 6,  /* the fewest rounds that can be convincing at RISK_AT_EARLY_LOOK */
    MOST_EXACT = 60, /* runs in all whose orderings can be counted in 64 bits */
    LEAST_PAIRED = 19,
    NEGLIGIBLE_NS = 100 * MICROSECOND,
    NEGLIGIBLE_PERCENT = 2,
    /* With too few runs to know the noise, the margins are what single runs differ by. */
    FEW_SAME_NS = 500 * MICROSECOND,
    FEW_SAME_PERCENT = 3,
    FEW_CLEAR_NS = 2 * MILLISECOND,
    FEW_CLEAR_PERCENT = 15
};

/* Keeps the differences of figures from a damaged recording, and their spread, within 64 bits. */
#define LARGEST_FIGURE (INT64_MAX / 8)

static int by_value(const void *left, const void *right)
{
    return ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

static int64_t bounded(int64_t figure)
{
    return larger(smaller(figure, LARGEST_FIGURE), -LARGEST_FIGURE);
}

static void sort(Series *series)
{
    ARRAY_EACH (value, series)
        *value = bounded(*value);
    ARRAY_SORT(series, by_value);
}

static int64_t last_of(const Series *series)
{
    return series->items[series->count - 1];
}

/* The largest k for which the k-th values from each end enclose the median, or 0. */
static size_t median_rank(size_t count)
{
    double n = (double)count, tail = 0;
    for (size_t rank = 0;; rank++) {
        double k = (double)rank;
        tail += exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * M_LN2);
        if (2 * tail > RISK_IN_ALL)
            return rank;
    }
}

Estimate statistics_median(Series *series)
{
    size_t count = series->count;
    if (!count)
        return NO_ESTIMATE;
    sort(series);
    size_t rank = median_rank(count);
    return (Estimate){(series->items[(count - 1) / 2] + series->items[count / 2]) / 2,
                      rank ? series->items[rank - 1] : UNKNOWN,
                      rank ? series->items[count - rank] : UNKNOWN};
}

/* The largest k for which the k-th differences from each end enclose the shift, or 0.
 * The orderings of two series that put u pairs out of order are the coefficient of q^u in the
 * Gaussian binomial, the product of (1 - q^(n+i)) / (1 - q^i) for i from 1 to m. */
static size_t exact_shift_rank(size_t m, size_t n, double risk)
{
    int64_t ways[MOST_EXACT * MOST_EXACT / 4 + 1] = {1};
    double all = 1, tail = 0;
    for (size_t i = 1; i <= m; i++) {
        for (size_t u = m * n; u >= n + i; u--)
            ways[u] -= ways[u - n - i];
        for (size_t u = i; u <= m * n; u++)
            ways[u] += ways[u - i];
        all *= (double)(n + i) / (double)i;
    }
    size_t rank = 0;
    while (2 * (tail += (double)ways[rank]) <= risk * all)
        rank++;
    return rank;
}

/* The largest k for which the k-th of `count` differences from each end enclose the shift, or 0.
 * The normal curve has longer tails than the true one, so it errs towards wide intervals. */
static size_t normal_rank(size_t count, double variance, double risk)
{
    size_t low = 0, high = count / 2;
    while (low < high) {
        size_t rank = (low + high + 1) / 2;
        if (erfc(((double)count / 2 - (double)rank + 0.5) / sqrt(2 * variance)) <= risk)
            low = rank;
        else
            high = rank - 1;
    }
    return low;
}

/* Counts the differences between two sorted series that are at most `difference`. */
typedef size_t Counter(const Series *a, const Series *b, int64_t difference);

static size_t pairs_up_to(const Series *a, const Series *b, int64_t difference)
{
    size_t pairs = 0, within = 0;
    ARRAY_EACH (value, a) {
        while (within < b->count && b->items[within] - *value <= difference)
            within++;
        pairs += within;
    }
    return pairs;
}

/* With `a` the negative of `b`, differences are sums of two of b's values. This counts each once.
 */
static size_t sums_up_to(const Series *a, const Series *b, int64_t sum)
{
    size_t doubles = 0;
    ARRAY_EACH (value, b)
        doubles += 2 * *value <= sum;
    return (pairs_up_to(a, b, sum) + doubles) / 2;
}

/* The rank-th smallest of all differences, from 1, found by bisection without listing them. */
static int64_t ranked_difference(Counter *up_to, const Series *a, const Series *b, size_t rank)
{
    int64_t low = b->items[0] - last_of(a), high = last_of(b) - a->items[0];
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (up_to(a, b, middle) >= rank)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static Estimate middle_and_ends(Counter *up_to, const Series *a, const Series *b, size_t count,
                                size_t rank)
{
    return (Estimate){(ranked_difference(up_to, a, b, (count + 1) / 2) +
                       ranked_difference(up_to, a, b, count / 2 + 1)) /
                          2,
                      rank ? ranked_difference(up_to, a, b, rank) : UNKNOWN,
                      rank ? ranked_difference(up_to, a, b, count + 1 - rank) : UNKNOWN};
}

Estimate statistics_shift(Series *a, Series *b, double risk)
{
    size_t m = a->count, n = b->count;
    if (!m || !n)
        return NO_ESTIMATE;
    sort(a);
    sort(b);
    size_t rank = m + n <= MOST_EXACT
                      ? exact_shift_rank(m, n, risk)
                      : normal_rank(m * n, (double)(m * n * (m + n + 1)) / 12, risk);
    return middle_and_ends(pairs_up_to, a, b, m * n, rank);
}

Estimate statistics_paired_shift(const Series *a, const Series *b, double risk)
{
    size_t n = a->count < b->count ? a->count : b->count, count = n * (n + 1) / 2;
    if (n < LEAST_PAIRED || n > MOST_RUNS)
        return NO_ESTIMATE;
    Series gains = {(int64_t[MOST_RUNS]){0}, n, n}, losses = {(int64_t[MOST_RUNS]){0}, n, n};
    for (size_t i = 0; i < n; i++)
        losses.items[i] = -(gains.items[i] = bounded(b->items[i]) - bounded(a->items[i]));
    sort(&gains);
    sort(&losses);
    size_t rank = normal_rank(count, (double)(count * (2 * n + 1)) / 12, risk);
    Estimate sums = middle_and_ends(sums_up_to, &losses, &gains, count, rank);
    return rank ? (Estimate){sums.value / 2, sums.low / 2, sums.high / 2} : NO_ESTIMATE;
}

/* Every run of one side must be well clear of every run of the other. */
static Judgement judge_few(const Series *a, const Series *b, int64_t base_ns)
{
    int64_t least_ns = b->items[0] - last_of(a), most_ns = last_of(b) - a->items[0];
    int64_t clear_ns = larger(larger(FEW_CLEAR_NS, figure_share(base_ns, FEW_CLEAR_PERCENT, 100)),
                              (most_ns - least_ns) / 2);
    if (least_ns > clear_ns || most_ns < -clear_ns)
        return least_ns > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
    int64_t same_ns = larger(FEW_SAME_NS, figure_share(base_ns, FEW_SAME_PERCENT, 100));
    return least_ns >= -same_ns && most_ns <= same_ns ? VERDICT_SAME : VERDICT_UNCLEAR;
}

Judgement statistics_judge(Series *a, Series *b, Estimate shift)
{
    if (!a->count || !b->count)
        return VERDICT_UNCLEAR;
    int64_t base_ns = smaller(statistics_median(a).value, statistics_median(b).value);
    if (!known(shift.low))
        return judge_few(a, b, base_ns);
    int64_t negligible_ns = statistics_negligible_ns(base_ns);
    if (shift.low >= -negligible_ns && shift.high <= negligible_ns)
        return VERDICT_SAME;
    return shift.low > 0 ? VERDICT_SLOWER : shift.high < 0 ? VERDICT_FASTER : VERDICT_UNCLEAR;
}

bool statistics_is_early_look(size_t rounds)
{
    size_t look = FIRST_LOOK;
    while (look < rounds)
        look += look / 2;
    return look == rounds;
}

int64_t statistics_negligible_ns(int64_t base_ns)
{
    return larger(NEGLIGIBLE_NS, figure_share(base_ns, NEGLIGIBLE_PERCENT, 100));
}

const char *verdict_name(Judgement verdict)
{
    static const char *const names[] = {"slower", "faster", "same", "unclear"};
    return names[verdict];
}
