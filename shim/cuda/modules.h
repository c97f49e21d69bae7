/* Follows device code from the library that holds it, through the driver's modules, to its kernels.
 * These are the before() and after() of kinds.h. */
#pragma once

#include "hook/hook.h"

/* (&module, image, ...) and (&module, path, ...) */
bool modules_before_image(Call *call, const char **text);
bool modules_before_file(Call *call, const char **text);
void modules_after_load(Call *call, int64_t duration_ns);
/* (&result, module or kernel, ...) */
bool modules_before_use(Call *call, const char **text);
void modules_after_kernel(Call *call, int64_t duration_ns);
void modules_after_alias(Call *call, int64_t duration_ns);
