#include "launch/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "base/figure.h"

enum {
    ESCAPE = 27,
    LINE_BYTES = 4096,
    FOR_KEYS = O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC
};

/* True if the size has changed. */
static bool copy_size(const Terminal *terminal)
{
    struct winsize real, own;
    return ioctl(terminal->real, TIOCGWINSZ, &real) == 0 &&
           ioctl(terminal->master, TIOCGWINSZ, &own) == 0 && memcmp(&real, &own, sizeof own) != 0 &&
           ioctl(terminal->master, TIOCSWINSZ, &real) == 0;
}

int terminal_open(Terminal *terminal, int real)
{
    *terminal = (Terminal){real, .master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
    if (terminal->master < 0 || unlockpt(terminal->master) != 0 ||
        tcgetattr(real, &terminal->modes) != 0)
        return -1;
    /* A pseudo-terminal has no parity or word size to set, and glibc calls that a failure. */
    tcsetattr(terminal->master, TCSANOW, &terminal->modes);
    tcgetattr(terminal->master, &terminal->modes);
    copy_size(terminal);
    return open(ptsname(terminal->master), O_RDWR | O_NOCTTY | O_CLOEXEC);
}

static bool have_same_modes(const struct termios *a, const struct termios *b)
{
    return a->c_iflag == b->c_iflag && a->c_oflag == b->c_oflag && a->c_lflag == b->c_lflag &&
           memcmp(a->c_cc, b->c_cc, sizeof a->c_cc) == 0;
}

static void copy_modes(Terminal *terminal)
{
    struct termios modes, real;
    if (tcgetattr(terminal->master, &modes) != 0)
        return;
    terminal->modes_are_due |= !have_same_modes(&modes, &terminal->modes);
    terminal->modes = modes;
    /* A job in the background must leave the shell's terminal alone. */
    pid_t foreground = terminal->modes_are_due ? tcgetpgrp(terminal->real) : 0;
    if (!terminal->modes_are_due || (foreground > 0 && foreground != getpgrp()) ||
        tcgetattr(terminal->real, &real) != 0)
        return;
    real.c_iflag = modes.c_iflag;
    real.c_oflag = modes.c_oflag;
    real.c_lflag = modes.c_lflag;
    memcpy(real.c_cc, modes.c_cc, sizeof real.c_cc);
    tcsetattr(terminal->real, TCSANOW, &real);
    terminal->modes_are_due = false;
}

static bool has_input(int descriptor)
{
    return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, 0) != 0;
}

/* A terminal has one reader at a time, so even an empty read fails while another one is blocked.
 * The stand-in is opened only for this moment, or the relay would never see its end. */
static bool has_hungry_reader(const Terminal *terminal)
{
    char none;
    int own = open(ptsname(terminal->master), FOR_KEYS);
    if (own < 0)
        return false;
    bool found = !has_input(own) && read(own, &none, 0) < 0 && errno == EAGAIN;
    close(own);
    return found;
}

/* After su, the terminal's own name belongs to another user. */
static int open_keys(const Terminal *terminal)
{
    const char *name = ttyname(terminal->real);
    int keys = name ? open(name, FOR_KEYS) : -1;
    return keys < 0 && tcgetsid(terminal->real) >= 0 ? open("/dev/tty", FOR_KEYS) : keys;
}

/* A pager reads its keys from its own output. While it is blocked there, it gets one key or one
 * line at a time, so that what was typed ahead stays for the shell. */
static void pass_key(const Terminal *terminal)
{
    int keys = has_input(terminal->real) && has_hungry_reader(terminal) ? open_keys(terminal) : -1;
    if (keys < 0)
        return;
    char bytes[LINE_BYTES];
    bool is_line = terminal->modes.c_lflag & ICANON;
    ssize_t size = read(keys, bytes, is_line ? sizeof bytes : 1);
    if (size == 1 && !is_line && *bytes == ESCAPE)
        size += larger(read(keys, bytes + 1, sizeof bytes - 1), 0);
    if (size == 0 && is_line)
        bytes[size++] = (char)terminal->modes.c_cc[VEOF];
    close(keys);
    if (size > 0 && write(terminal->master, bytes, (size_t)size) < 0)
        notice("a key could not be passed on to the program: %s", strerror(errno));
}

void terminal_synchronize(Terminal *terminal)
{
    copy_modes(terminal);
    pass_key(terminal);
    /* The program may have asked for the size before the stand-in had it. */
    if (copy_size(terminal) && tcgetpgrp(terminal->real) == getpgrp())
        kill(0, SIGWINCH);
}

size_t terminal_undo_returns(const Terminal *terminal, char *bytes, size_t size)
{
    if (!(terminal->modes.c_oflag & OPOST) || !(terminal->modes.c_oflag & ONLCR))
        return size;
    size_t kept = 0;
    for (size_t i = 0; i < size; i++)
        if (bytes[i] != '\r' || i + 1 == size || bytes[i + 1] != '\n')
            bytes[kept++] = bytes[i];
    return kept;
}
