/* The files and lines that a bash is executing, which stand in place of its native frames. They
 * give an owner to the time that it spends in loops and builtins, where it starts no child. */
#pragma once

#include "bash.h"
#include "sampler/proc.h"
#include "sampler/space.h"

/* Leaves `bash` zeroed unless the program is one. */
void shell_find(AddressSpace *space, const char *exe, Bash *bash);
/* False, with no frames, if bash is in no file or was just changing its frames. */
bool shell_frames(Bash *bash, Code *code, Memory *memory, Frames *frames);
