/* The process's file in the recording. It is only ever appended to, with write(): a mapped file
 * would kill the program with SIGBUS when the disk fills. Needs the recorder's lock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Reads FIRSTCALL_OUT. Says why and returns false if there is nowhere to record. */
bool file_choose_directory(void);
/* Creates the file on first use. After a failure, which it explains once, it returns false. */
bool file_append(const void *bytes, size_t size);
/* In a forked child: lets go of the parent's file. */
void file_forget(void);
