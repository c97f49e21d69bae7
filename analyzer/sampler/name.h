/* A name that a program looks up need not be a file's. Programs try whatever they were given, such
 * as a token or a URL with a password, and the sampler must not ask a slow file server which it is.
 */
#pragma once

#include "sampler/watch.h"

/* Cuts the name, in place, where a secret may begin: at a URL's colon, at a command line's first
 * space, or at the value of one of the process's arguments, unless that is written as a path. */
void name_hide_secrets(WatchedProcess *process, char *name, size_t size);
