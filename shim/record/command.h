/* What a recording may say of the process's command line: see allowed.h. */
#pragma once

#include <stddef.h>

/* The first `kept` bytes of the word may be recorded, and the first `allowed` passed on. */
typedef void ArgumentTaker(const char *word, size_t kept, size_t allowed);

/* Hands over each word, within the format's limits. */
void command_collect(ArgumentTaker *take);
