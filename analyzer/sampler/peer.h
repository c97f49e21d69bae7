/* Who is at the other end of a socket, from /proc alone. Each function sets the target's cause, and
 * its peer or path, with text in the arena. */
#pragma once

#include <sys/socket.h>

#include "recording/samples.h"

void peer_of_address(Arena *arena, const struct sockaddr_storage *address, SampledTarget *target);
void peer_of_socket(Arena *arena, pid_t pid, int descriptor, uint64_t inode, SampledTarget *target);
