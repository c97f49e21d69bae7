#include "record/ending.h"

#include "base/text.h"
#include "record/context.h"
#include "record/recorder.h"
#include "record/span.h"
#include "record/totals.h"

Thread *ending_begin(const Call *call)
{
    Thread *thread = recorder_enter();
    if (thread) {
        span_abandon_wait(thread);
        span_abandon_stale(thread, call);
        totals_write(thread);
    }
    return thread;
}

void ending_exit(const Call *call, int status)
{
    if (recorder_is_brief_subshell()) /* its parent's file has its start, end and status */
        return;
    Thread *thread = ending_begin(call);
    if (!thread) {
        recorder_note_unseen_exit();
        return;
    }
    if (status >= 0) {
        char digits[4];
        Text text = TEXT_OVER(digits);
        text_add_number(&text, (uint64_t)status);
        context_own_fact("exit_status", digits);
    }
    recorder_mark(thread, MARK_EXIT);
    recorder.stopped = true;
    recorder_leave(thread);
}
