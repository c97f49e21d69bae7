/* The files and lines that a bash is executing, which stand in place of its native frames. They
 * give an owner to the time that it spends in loops and builtins, where it starts no child. */
#pragma once

#include "bash.h"
#include "sampler/proc.h"
#include "sampler/space.h"

/* Leaves `bash` zeroed unless the program is one. */
void shell_find(Space *space, const char *exe, Bash *bash);
/* False, and no frames, if it is in no file or was just changing them. */
bool shell_frames(Bash *bash, Code *code, Memory *memory, Frames *frames);
