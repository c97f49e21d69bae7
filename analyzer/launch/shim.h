/* Where libfirstcall.so is, and what to call it in ld.so's variables. The arena owns the paths. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* From where this command is installed, or from FIRSTCALL_SHIM. */
const char *shim_find(Arena *arena, Error *error);
/* Whether LD_PRELOAD and LD_AUDIT can hold the path. */
bool shim_path_suits_loader(const char *path);
/* The name to put in LD_PRELOAD. If ld.so can take the path, this is a form of it that 32-bit
 * children accept too, or else the path itself. Otherwise it is a link in a directory that is
 * private to the user. The link is never removed, since children may outlive the launcher. */
const char *shim_name_for_loader(Arena *arena, const char *path, Error *error);
