/* Stops the clock of an import while its greenlet is switched out.
 *
 * Greenlets take turns on one thread and one stack. A greenlet with open spans can leave only by
 * calling switch() or throw(), and goes on only when that call returns. So a hook on those ends its
 * Python spans before the call, and begins them again after it, marked SPAN_RESUMED. */
#pragma once

/* Does nothing unless the module, which has just been imported, is greenlet's own. */
void greenlets_hook(const char *module);
