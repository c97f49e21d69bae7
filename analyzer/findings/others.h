/* The other processes on the wait's path: children, launchers, and the ranks that the wait passed
 * to. Each is reviewed as the subject is. Lists live in the review's scratch arena. */
#pragma once

#include "findings/review.h"

typedef struct {
    const Node *node;
    int64_t ns;         /* of the path */
    int64_t program_ns; /* the sum over all listed processes of the same name */
} OtherProcess;

typedef ARRAY(OtherProcess) OtherProcesses;

/* The processes with a real share of the time that can still be claimed, the largest first. */
OtherProcesses others_find(Review *review);
/* Applies a rule of scope PROCESS to each. A finding that an earlier process has too, from the
 * index `first` on, is added to that one. */
void others_review(Review *review, const OtherProcesses *others, void (*rule)(Review *),
                   size_t first);
/* Adds to a finished finding which rank or other program its time was spent in, if any. */
void others_name(Review *review, Finding *finding);
