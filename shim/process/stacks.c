#include "process/stacks.h"

#include <pthread.h>

#include "base/text.h"
#include "process/calls.h"

enum {
    MORE_TLS_BYTES = 8192,
    /* pthread_create has no arguments on the stack, so the copy of the attributes can lie there. */
    COPY_WORD = CALL_STACK_WORDS / 2
};

_Static_assert(sizeof(pthread_attr_t) <= (CALL_STACK_WORDS - COPY_WORD) * sizeof(uintptr_t),
               "the attributes do not fit");

static struct {
    __typeof__(pthread_attr_getstack) *pthread_attr_getstack;
    __typeof__(pthread_attr_getstacksize) *pthread_attr_getstacksize;
    __typeof__(pthread_attr_setstacksize) *pthread_attr_setstacksize;
    __typeof__(pthread_attr_destroy) *pthread_attr_destroy;
    int (*pthread_getattr_default_np)(pthread_attr_t *); /* from glibc 2.18 on */
} libc;

#define FIND(name) (libc.name = libc.name ?: (__typeof__(libc.name))image_function(image, #name))

void stacks_find(const Library *library)
{
    const Image *image = &library->image;
    if (library->in_other_namespace || (!text_equal(image_soname(image), "libc.so.6") &&
                                        !text_equal(image_soname(image), "libpthread.so.0")))
        return;
    FIND(pthread_attr_getstack);
    FIND(pthread_attr_getstacksize);
    FIND(pthread_attr_setstacksize);
    FIND(pthread_attr_destroy);
    FIND(pthread_getattr_default_np);
}

/* glibc keeps a given stack's top, which is NULL if there is none. */
static bool has_own_stack(const pthread_attr_t *attributes)
{
    void *lowest = NULL;
    size_t size = 0;
    return libc.pthread_attr_getstack(attributes, &lowest, &size) != 0 || (uintptr_t)lowest + size;
}

static pthread_attr_t *copy_in(Call *call)
{
    return (pthread_attr_t *)&call->stack_arguments[COPY_WORD];
}

/* (&thread, attributes, function, argument). The copy of given attributes shares what they own. */
static Action enter_create(Call *call)
{
    const pthread_attr_t *given = (const pthread_attr_t *)call->arguments[1];
    pthread_attr_t *copy = copy_in(call);
    if (!libc.pthread_attr_getstack || !libc.pthread_attr_getstacksize ||
        !libc.pthread_attr_setstacksize || !libc.pthread_attr_destroy)
        return JUMP_TO_TARGET;
    if (given ? has_own_stack(given)
              : !libc.pthread_getattr_default_np || libc.pthread_getattr_default_np(copy) != 0)
        return JUMP_TO_TARGET;
    if (given)
        memcpy(copy, given, sizeof *copy);
    size_t size = 0, more = MORE_TLS_BYTES + HOOK_STACK_BYTES;
    if (libc.pthread_attr_getstacksize(copy, &size) == 0 && size < SIZE_MAX - more)
        libc.pthread_attr_setstacksize(copy, size + more);
    call->note = !given;
    call->arguments[1] = (uintptr_t)copy;
    return CALL_TARGET;
}

static Action leave_create(Call *call)
{
    if (call->note)
        libc.pthread_attr_destroy(copy_in(call));
    return RETURN_TO_CALLER;
}

const Handler thread_handler = {enter_create, leave_create};
