/* A thread of the launcher that watches for the end of the wait: it notes the output, port or file
 * of --until in the launcher's file, and ends the command for --stop-after-startup. */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "launch/launch.h"
#include "launch/own_files.h"
#include "launch/sign.h"
#include "launch/stop.h"

typedef struct {
    const Launch *launch;
    OwnFiles files;
    Sign sign;
    Stop stop;
    FILE *file;
    pthread_t thread;
    sem_t command_ended;
    bool started, sighted, has_warned;
} Monitor;

/* Before the program starts. Sets `streams` to those that it must get, if they differ. */
bool monitor_prepare(Monitor *monitor, const Launch *launch, const int **streams, Error *error);
/* `file` is NULL if there is no recording, or if the program did not start. */
void monitor_start(Monitor *monitor, OwnFiles files, FILE *file);
/* After the program has ended. False if some of its output was lost on the way. */
bool monitor_finish(Monitor *monitor);
