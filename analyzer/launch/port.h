/* Asks the kernel, without ever connecting, whether the command listens on a TCP port. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/map.h"

/* False where the kernel lacks sock_diag(7), or a sandbox forbids it. */
bool port_can_be_watched(void);
/* Whether a descendant of this process listens on the port. `foreign` starts zeroed, and remembers
 * the sockets that turned out to be other programs'. The arena owns it. */
bool port_is_listened_on(Arena *arena, int64_t port, Map *foreign);
