/* The one choice of the program that a command is about. subject.c gives the rules. */
#pragma once

#include "model/tree/tree.h"

/* Chooses among the nodes that have a file, and marks those of other runs in the directory as
 * `earlier`. With a `launch_pid`, the run is the one in which `firstcall run` started that pid.
 * Sets `other_runs` to the number of other runs. NULL only if no node has a file. */
Node *subject_choose(ProcessTree *tree, int64_t launch_pid, int64_t *other_runs);
/* For a subject that was named: marks as `earlier` all that are not of its command. */
void subject_mark_other_runs(ProcessTree *tree, const Node *subject);

/* A command that was stopped at the output, port or file of --until runs on for a moment, and may
 * start another program by chance of timing. This chooses again without such programs, and returns
 * `subject` itself for any other run. The subject and its ancestors must be open. */
Node *subject_before_sign(ProcessTree *tree, Node *subject);
/* Whether the node began so near that sign that either may have come first. */
bool subject_began_near_sign(const Node *node);
