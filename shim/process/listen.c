/* Marks the moment at which a program begins to listen: a server that then idles is ready. */
#include "process/calls.h"
#include "process/spans.h"
#include "record/recorder.h"

enum {
    MOST_MARKS = 64
};

static Action enter_listen(Call *call)
{
    static unsigned marks;
    Thread *thread = marks < MOST_MARKS && spans_note_start(call) ? recorder_enter() : NULL;
    if (thread) {
        marks++;
        recorder_mark(thread, MARK_LISTEN);
        thread->wants_flush = true;
        recorder_leave(thread);
    }
    return JUMP_TO_TARGET;
}

const Handler listen_handler = {enter_listen, NULL};
