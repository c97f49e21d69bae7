/* A program that has changed its root, its mounts or its user may no longer reach the shim's file.
 * ld.so would then complain on the stderr of every program that it starts. */
#pragma once

/* Takes the shim out of a setting of LD_PRELOAD or LD_AUDIT, in place, if it cannot be read. */
void reach_check_setting(char *setting);
