/* Which job, ranks and hosts of a recording are wanted. A list that is NULL takes all. */
#pragma once

#include "base/error.h"
#include "job/summary.h"
#include "model/wait/window.h"

typedef struct {
    const char *job;   /* an id such as 4711, 4711.0 or 4711_3 */
    const char *ranks; /* "0-3,17" */
    const char *hosts; /* "gpu[01-04],login*" */
    int64_t pid;       /* 0 for any */
    bool may_survey;   /* a tree of jobs gives a survey, and not the latest of them */
    bool must_survey;
    Window window;
    int64_t launch_pid; /* as in a Run */
} Selection;

/* `option` is the list's name in the error message. */
bool selection_check_ranks(const char *option, const char *list, Error *error);
bool selection_takes_job(const Selection *selection, const Summary *summary);
bool selection_takes_rank(const Selection *selection, int64_t rank);
static inline bool selection_narrows(const Selection *selection)
{
    return selection->ranks || selection->hosts || selection->pid;
}

/* By job, rank, host and pid. */
bool selection_takes(const Selection *selection, const Summary *summary);
