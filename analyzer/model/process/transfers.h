/* Copies and other blocking driver calls, and what they waited for. It owns no memory. */
#pragma once

#include "model/process/process.h"

/* The longest of the calls that came after launches for which nothing had yet waited; or NULL. */
const Span *transfers_longest_wait(const Process *process, const Call *call);
/* Whether a span is such a call of that entry. Its result is the number of those launches. */
bool transfers_follows_launches(const Span *span, const void *entry);
/* The last copy to the host that has a span, or NULL. */
const Span *transfers_last_download(const Process *process);
