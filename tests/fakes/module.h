/* The device code of the program or library that module.c is built into. */
#pragma once

#include "fake.h"

/* The host stub of kernel number `index`, whose name is kernel_INDEX(float*). */
const void *module_stub(int index);
