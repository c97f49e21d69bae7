/* Whether a seccomp filter would punish one of the shim's system calls. The shim runs the filter
 * itself, before the kernel has it, for each call that system.h has listed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* `program` is the address of a sock_fprog. False if it cannot be read, since the kernel will then
 * refuse it. A filter that only makes a call fail does not punish it. */
bool seccomp_punishes_shim(uintptr_t program);
