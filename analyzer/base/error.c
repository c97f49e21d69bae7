#include "base/error.h"

#include <stdio.h>

#include "base/text.h"

void error_set(Error *error, const char *format, ...)
{
    Error fresh; /* an argument may be the message that is being replaced */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}

void notice(const char *format, ...)
{
    Arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&arena, format, arguments);
    va_end(arguments);
    fprintf(stderr, "firstcall: %s\n", text_printable(&arena, text));
    arena_free(&arena);
}
