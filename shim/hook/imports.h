/* Points a library's references to the intercepted functions at hooks.
 *
 * The shim exports none of those names: that would make weak references and dlsym probes succeed
 * where CUDA or MPI is absent, and would mix up two runtimes in one process. Rewriting what ld.so
 * has resolved leaves every look-up to ld.so. */
#pragma once

#include "loader/library.h"

/* The library must be relocated. Needs the recorder's lock. */
void imports_hook(Library *library);
