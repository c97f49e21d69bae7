/* The report that `run` prints on stderr. Nothing that goes wrong here may change the exit status.
 */
#pragma once

#include "recording/placement.h"

void run_report_now(const char *directory, int64_t launch_pid);
/* For one of several launchers in a job. Only rank 0's launcher prints: if `may_wait`, it gives the
 * ranks of a small job a moment to end, and otherwise it says where the recording is. */
void run_report_for_job(const char *directory, int64_t launch_pid, const Placement *place,
                        bool may_wait);
