/* Times lazy binding, in audit mode. ld.so tells an auditor when it has bound a symbol, but not
 * when it began to look. A library's PLT reaches ld.so through the third word of its GOT, so that
 * word is pointed at a stub, which reads the clock and jumps on. A bound call never passes there
 * again. */
#pragma once

#include "loader/load.h"

/* While ld.so relocates the library: its GOT is then set up, and still writable. */
void binding_watch(Library *library);
/* ld.so has bound a PLT slot of `from` at its first call. Takes no lock, unless it writes a mark.
 */
void binding_made(Library *from, const Library *to);
/* Call it for each start-up library. */
void binding_note_start_up_library(void);
