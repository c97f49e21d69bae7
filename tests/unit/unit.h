/* What every unit test includes: cmocka, after the headers that it needs. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

/* cmocka's skip(), with the reason. */
#define SKIP(reason) (printf("# %s is skipped: %s\n", __func__, reason), skip())
