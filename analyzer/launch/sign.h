/* Watches for what --until output:, port: or file: names. */
#pragma once

#include <sys/stat.h>

#include "base/map.h"
#include "launch/output.h"
#include "model/wait/window.h"

typedef struct {
    Arena arena;
    const Window *window;
    Map foreign_sockets;
    Output output;
    const char *path;        /* of file:, with its tilde expanded */
    struct stat file_before; /* zeroed if that file was not there */
} Sign;

/* Before the program starts. Sets `streams` to those that it must get, if they differ. Call
 * sign_free() even if this fails. */
bool sign_prepare(Sign *sign, const Window *window, const int **streams, Error *error);
/* When the sign was first seen, or UNKNOWN. */
int64_t sign_look(Sign *sign);
void sign_free(Sign *sign);
