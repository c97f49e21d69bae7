/* Adds to a process what its ELF files tell, where they are at hand and are the same files:
 * function names and lines for its call sites, and the facts of its costly libraries. A report
 * works without. */
#pragma once

#include "model/process/process.h"

void files_attach(Arena *arena, Process *process);
