/* What the two halves of the fake driver share. */
#pragma once

#include <stdbool.h>

#include "fake.h"
#include "plant.h"

/* Each returns 0, or the error that the real driver gives. */
int driver_need_init(void);
int driver_need_context(void);
int driver_load_libraries_eagerly(void);
bool driver_is_eager(void);
