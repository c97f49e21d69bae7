#include "model/process/transfers.h"

bool transfers_follows_launches(const Span *span, const void *entry)
{
    return span->entry == entry && span->result > 0;
}

const Span *transfers_longest_wait(const Process *process, const Call *call)
{
    const Span *longest = NULL;
    ARRAY_EACH (span, &process->trace->spans)
        if (transfers_follows_launches(*span, call->entry) &&
            (!longest || (*span)->net_ns > longest->net_ns))
            longest = *span;
    return longest;
}

const Span *transfers_last_download(const Process *process)
{
    const Span *last = NULL;
    ARRAY_EACH (span, &process->trace->spans)
        if (span_is(*span, ROLE_DOWNLOAD) && (*span)->entry->api == API_DRIVER)
            last = *span;
    return last;
}
