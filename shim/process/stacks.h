/* Gives each new thread back the stack that firstcall takes: the hooks' frames, and the static TLS
 * that the launcher adds for an auditor, which glibc carves from the same memory. */
#pragma once

#include "record/library.h"

/* For each library: looks for libc's functions for the attributes of threads. */
void stacks_find(const Library *library);
