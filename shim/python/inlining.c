#include "python/inlining.h"

#include "python/natives.h"
#include "record/recorder.h"

enum {
    GLOBALS_WORD = 1, /* of 3.11's _PyInterpreterFrame, whose layout no longer changes */
    MOST_WATCHED = 64
};

static uintptr_t evaluator;
static PyObject *watched[MOST_WATCHED]; /* only compared, so a stale one does no harm */
static size_t watched_count;

static bool is_watched(const PyObject *globals)
{
    for (size_t i = 0; i < watched_count; i++)
        if (watched[i] == globals)
            return true;
    return false;
}

static void install(bool wanted)
{
    void *interpreter = py.PyInterpreterState_Get();
    uintptr_t usual = (uintptr_t)py._PyEval_EvalFrameDefault;
    wanted &= !recorder.stopped;
    if (py._PyInterpreterState_GetEvalFrameFunc(interpreter) == (wanted ? usual : evaluator))
        py._PyInterpreterState_SetEvalFrameFunc(interpreter, wanted ? evaluator : usual);
}

static bool caller_is_watched(void)
{
    return is_watched(py.PyEval_GetGlobals());
}

/* (thread state, frame, whether to throw). Where the frame and its caller are alike, the frame
 * leaves the evaluator as the caller needs it. */
static Action enter_frame(Call *call)
{
    bool wanted = is_watched(((PyObject *const *)call->arguments[1])[GLOBALS_WORD]);
    install(wanted);
    return wanted == caller_is_watched() ? JUMP_TO_TARGET : CALL_TARGET;
}

static Action leave_frame(Call *call)
{
    (void)call;
    install(caller_is_watched());
    return RETURN_TO_CALLER;
}

void inlining_start(void)
{
    static const Entry entry = {"_PyEval_EvalFrameDefault", 0, 0};
    static const Handler handler = {enter_frame, leave_frame};
    watched_count = 0;
    if (py.minor == PYTHON_THAT_INLINES)
        evaluator = natives_stub((uintptr_t)py._PyEval_EvalFrameDefault, &handler, &entry);
}

void inlining_watch(PyObject *globals)
{
    if (evaluator && globals && !is_watched(globals) && watched_count < MOST_WATCHED)
        watched[watched_count++] = globals;
}

void inlining_prevent(void)
{
    if (evaluator)
        install(true);
}
