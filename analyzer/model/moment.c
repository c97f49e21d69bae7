#include "model/moment.h"

#include "model/tree/tree.h"

Moment moment_cut(const Moment *moment, int64_t start_ns, int64_t end_ns)
{
    Moment part = *moment;
    part.start_ns = larger(start_ns, moment->start_ns);
    part.end_ns = larger(smaller(end_ns, moment->end_ns), part.start_ns);
    if (part.queued_ns)
        part.queued_ns = figure_share(part.queued_ns, moment_ns(&part), moment_ns(moment));
    return part;
}

static size_t first_ending_after(const Moments *moments, int64_t ns)
{
    size_t low = 0;
    for (size_t high = moments->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (moments->items[middle].end_ns <= ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Moments moments_between(const Moments *moments, int64_t start_ns, int64_t end_ns)
{
    if (end_ns <= start_ns || !moments->count)
        return (Moments){0};
    size_t first = first_ending_after(moments, start_ns), end = first_ending_after(moments, end_ns);
    end += end < moments->count && moments->items[end].start_ns < end_ns;
    return (Moments){moments->items + first, end - first, 0};
}

Phase moment_phase(const Moment *moment)
{
    return moment->program ? moment->relation : moment->phase;
}

Owner moment_owner(const Moment *moment)
{
    return moment->program ? (Owner){OWNER_PROGRAM, moment->program->name, NULL} : moment->owner;
}
