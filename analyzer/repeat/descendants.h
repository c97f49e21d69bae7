/* The processes below this one, whatever group or session they have moved to. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

/* Signals them all but `spared`, parents first, and returns how many that were. */
size_t descendants_signal(int signal, pid_t spared);
