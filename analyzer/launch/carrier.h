/* The process of a courier. courier.h starts it, and shim/record/courier.h says what it is for. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* In the spool while the latest copy has failed: the reason. */
#define CARRIER_PROBLEM "/problem"

/* Makes the spool, and leaves a detached process to serve it. That ends, and removes the spool,
 * once the spool's owner and all who write there have ended. */
bool carrier_start(const char *spool, const char *recording);
/* The pid in a spool's name, or 0. */
pid_t carrier_owner(const char *spool);
