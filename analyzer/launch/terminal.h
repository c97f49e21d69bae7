/* A pseudo-terminal that stands in for the user's terminal, so that a program whose output is
 * relayed does not begin to buffer it. Keys still come from the real terminal, so the modes that
 * the program sets on the stand-in are copied there, and the window's size is copied back. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <termios.h>

typedef struct {
    int real, master;
    struct termios modes; /* the pseudo-terminal's, when last read */
    bool modes_are_due;   /* they have changed, and the real terminal does not have them yet */
} Terminal;

/* Returns the program's end, or -1. */
int terminal_open(Terminal *terminal, int real);
void terminal_synchronize(Terminal *terminal);
/* Both terminals would put a carriage return before each newline. This removes the ones that the
 * pseudo-terminal added, and returns the new size. */
size_t terminal_undo_returns(const Terminal *terminal, char *bytes, size_t size);
