/* Reads the headers of a device-code image that the program is handing to the driver. */
#pragma once

#include "base/text.h"

/* Returns the image's size, or 0 if that is unknown, and lists its targets: "sm_90 compute_90" for
 * a fat binary, "cubin" or "ptx" for a bare one. Reads nothing that it has not found readable. */
uint64_t fatbin_describe(uintptr_t image, Text *targets);
