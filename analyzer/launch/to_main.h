/* Times a fully static program, which no shim can enter, up to `main`: one ptrace breakpoint, and
 * then the launcher detaches. At a signal, a fork or an exec before `main` it detaches too, and the
 * program goes untimed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    uint64_t from_entry; /* main's address less the entry point's; 0 for "do not trace" */
    uintptr_t address;   /* of the breakpoint, once it is set */
    long original;       /* the word that was there */
    int64_t held_ns;     /* how long the program was stopped to set it */
    int64_t main_ns;     /* on the monotonic clock, less held_ns; 0 until it gets there */
} ToMain;

/* Zeroed unless the file is a fully static program for this CPU, with a symbol for main. */
ToMain to_main_plan(const char *path);
/* In the child, just before exec. Where ptrace is forbidden the program runs untimed. */
void to_main_in_child(const ToMain *trap);
/* For each status that wait gives. True if it was a stop of the trace, and has been dealt with. */
bool to_main_handle(ToMain *trap, pid_t pid, int wait_status);
