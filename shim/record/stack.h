/* Call sites. A static CUDA runtime lies between the program and the calls that the shim sees, so a
 * call site is a short stack, not one address. Needs the recorder's lock. */
#pragma once

#include <stdint.h>

/* Unwinds from a caller's registers, writes the stack if it is new, and returns its id, or 0. */
uint32_t stack_capture(uintptr_t return_address, uintptr_t stack_pointer, uintptr_t frame_pointer);
