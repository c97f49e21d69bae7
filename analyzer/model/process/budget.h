/* Adds up a stretch of a process's timeline. The arena owns the result. */
#pragma once

#include "model/process/process.h"

Budget budget_between(Arena *arena, const Process *process, int64_t start_ns, int64_t end_ns);
int64_t budget_phase_ns(const Budget *budget, Phase phase);
int64_t budget_share_ns(const Budget *budget, Phase phase, const Library *library);
/* The sum over the phases that `wanted` accepts, such as phase_is_loader. */
int64_t budget_sum_ns(const Budget *budget, bool (*wanted)(Phase));
