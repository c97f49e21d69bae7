/* What --redact leaves of a command line: enough to tell which program it is, and no more. The
 * arena of the Names owns the result. */
#pragma once

#include "bundle/names.h"
#include "model/process/process.h"

/* A stand-in for each of the process's arguments, or the argument with its names hidden. */
Strings arguments_hide(Names *names, const Process *process);
