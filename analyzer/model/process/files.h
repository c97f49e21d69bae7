/* Adds to a process what its ELF files tell, if they are available and unchanged: function names
 * and lines for its call sites, and the facts of its costly libraries. A report works without
 * them. */
#pragma once

#include "model/process/process.h"

void files_attach(Arena *arena, Process *process);
