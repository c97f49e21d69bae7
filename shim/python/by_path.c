#include "python/by_path.h"

#include "python/functions.h"
#include "python/natives.h"
#include "python/steps.h"
#include "record/recorder.h"

enum {
    METH_FASTCALL = 0x80,
    GLOBALS_ARGUMENT = 1
};

static Action enter(Call *call)
{
    PyObject *globals = recorder.stopped ? NULL : api_argument(call, GLOBALS_ARGUMENT);
    const char *path = api_text(api_item(globals, "__file__"));
    call->subject = path ? (void *)functions_module_of_file(path) : NULL;
    return call->subject ? CALL_TARGET : JUMP_TO_TARGET;
}

static Action leave(Call *call)
{
    if (call->result)
        functions_hook(call->subject, api_argument(call, GLOBALS_ARGUMENT), &steps_handler);
    return RETURN_TO_CALLER;
}

void by_path_hook(void)
{
    static const Entry entry = {"exec", 0, 0};
    static const Handler handler = {enter, leave};
    Native *exec = natives_row(api_global(api_module("builtins"), entry.name));
    if (exec && exec->flags & METH_FASTCALL)
        natives_hook(&exec->function, &handler, &entry);
}
