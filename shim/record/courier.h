/* Keeps a file server that hangs from holding the program up. Under `firstcall run`, a recording
 * that is not on the node's own disk is written to a spool that is. A courier, a process of the
 * launcher's, copies the spool to the recording as it grows: see analyzer/launch/courier.h.
 *
 *     COURIER_VARIABLE = PARENT/firstcall-OWNER-SERIAL:RECORDING
 *
 * OWNER is the pid that asked for the courier. A process that does not find the spool, as on
 * another host, has the launcher start a courier of its own, and so becomes an owner.
 *
 * A batch system kills what a task leaves behind, so an owner rings the bell as it ends. The bell
 * is a FIFO in the spool. To ring, write one's pid to it; the courier closes it when all is copied.
 */
#pragma once

#define COURIER_VARIABLE "FIRSTCALL_COURIER"
#define COURIER_SPOOL_PREFIX "firstcall-"
#define COURIER_BELL "/bell"
/* In the spool while it takes no new file. A container looks for it in any recording. */
#define COURIER_FULL "/.firstcall-spool-full"

enum {
    COURIER_PATIENCE_SECONDS = 10
};

/* Before any of the program's code runs: finds the process's spool, if it is to have one. */
void courier_start(void);
/* NULL if the process writes straight to the recording. */
const char *courier_spool(void);
/* After the process's last record. */
void courier_finish(void);
