/* The launcher's helpers: forked copies of it that do one job beside the program. */
#pragma once

/* In a new helper. Blocks every signal, and takes another name, so that a signal that is sent to
 * firstcall by name reaches only the launcher. This overwrites the arguments of main(). */
void helper_become(const char *name);
