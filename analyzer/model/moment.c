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

Moments moments_between(const Moments *moments, int64_t start_ns, int64_t end_ns)
{
    if (end_ns <= start_ns || !moments->count)
        return (Moments){0};
    size_t first = ARRAY_FIRST_ENDING_AFTER(moments, start_ns);
    size_t end = ARRAY_FIRST_ENDING_AFTER(moments, end_ns);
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
