/* The options that choose a wait's window, which several commands take. */
#pragma once

#include "cli/command.h"
#include "model/wait/window.h"

/* clang-format off */
#define OPTIONS_WINDOW \
    {"from", 0, "START", "count from launch (the default) or from the program's own exec"}, \
    {"until", 0, "END", "auto (the default), gpu-work, main, exit, 30s, function:NAME, output:REGEX, port:N or file:PATH"}
/* clang-format on */

static inline bool window_read(const Arguments *arguments, Window *window, Error *error)
{
    return window_parse(arguments_get(arguments, "from"), arguments_get(arguments, "until"), window,
                        error);
}
