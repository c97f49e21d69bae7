/* Keeps an auditor from stopping a program that has much static TLS.
 *
 * With an auditor, ld.so fixes the size of static TLS before it loads the start-up libraries, and
 * one that does not fit (jemalloc) fails to load. The launcher makes some room with a tunable. If
 * the libraries need more, the process is started again without the auditor. None of the program's
 * code has run by then. This holds even when nothing is being recorded.
 *
 * For the same reason the start-up libraries' other TLS is then allocated at its first use, where
 * alone it is cleared for every new thread. Much of it is another cause to start again. */
#pragma once

#include "base/image.h"
#include "record/thread.h"

void static_tls_start(unsigned audit_version);
/* For each start-up object. `thread` is NULL unless the recorder is entered. May not return. */
void static_tls_add(Thread *thread, const Image *image, bool is_program);
/* Once the start-up libraries are loaded: records their TLS, if it is large. Needs the lock. */
void static_tls_describe(void);
