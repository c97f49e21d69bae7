#include "model/process/pinned.h"

static bool same_site(const Site *a, const Site *b)
{
    return a == b || (a && b && a->library == b->library && a->offset == b->offset);
}

/* The shim keeps a total for each stack and size. */
PinnedSites pinned_by_site(Arena *arena, const Process *process)
{
    PinnedSites sites = {0};
    ARRAY_EACH (each, &process->trace->pinned) {
        const TracePinned *pinned = *each;
        const Site *site = pinned->stack ? &process->sites[pinned->stack->index] : NULL;
        site = site && site->library ? site : NULL;
        PinnedSite *total = NULL;
        ARRAY_EACH (other, &sites)
            total = same_site(other->site, site) ? other : total;
        if (!total)
            *(total = ARRAY_PUSH(arena, &sites)) = (PinnedSite){site, .least_bytes = pinned->bytes};
        figure_add(&total->allocations, pinned->allocations);
        figure_add(&total->frees, pinned->frees);
        figure_add(&total->ns, pinned->ns);
        total->least_bytes = smaller(total->least_bytes, pinned->bytes);
        total->most_bytes = larger(total->most_bytes, pinned->bytes);
    }
    return sites;
}

/* The spans show the order of the first calls: an allocation has a size, and a free has none. */
bool pinned_is_reallocated(const Process *process)
{
    bool freed = false;
    ARRAY_EACH (span, &process->trace->spans) {
        if (!span_is(*span, ROLE_PINNED) || (*span)->entry->api != API_DRIVER)
            continue;
        if (freed && (*span)->amount)
            return true;
        freed |= strstr((*span)->entry->name, "Free") || strstr((*span)->entry->name, "Unregister");
    }
    return false;
}
