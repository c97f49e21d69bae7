/* Whether a seccomp filter would punish one of the shim's system calls. The shim runs the filter
 * itself, before the kernel has it, for each call that system.h has listed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/image.h"

/* `program` is the address of a sock_fprog. False if it cannot be read, since the kernel will then
 * refuse it. A filter that only makes a call fail does not punish it. */
bool seccomp_punishes_shim(uintptr_t program);
/* Whether the object's code has a system call instruction of its own for seccomp or prctl, which no
 * hook would see. It passes over a segment of more than `most_bytes`, and knows only x86-64. */
bool seccomp_is_called_inline(const Image *image, size_t most_bytes);
