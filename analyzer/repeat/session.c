#include "repeat/session.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#define MINUTE (60 * SECOND)

enum {
    USUAL_COLUMNS = 80
};

/* SIGCHLD, the last, only gets its default action: if it were ignored there would be no status. */
static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGCHLD};
static struct sigaction old_actions[COUNT_OF(handled)];
static sigset_t old_mask;
static volatile sig_atomic_t interruption, current_child;

static void on_interrupt(int number)
{
    int saved = errno;
    interruption = number;
    if (current_child > 0)
        kill(current_child, SIGTERM);
    errno = saved;
}

static void catch_signals(void)
{
    sigprocmask(SIG_BLOCK, NULL, &old_mask);
    for (size_t i = 0; i < COUNT_OF(handled); i++) {
        struct sigaction action = {.sa_handler = handled[i] == SIGCHLD ? SIG_DFL : on_interrupt,
                                   .sa_flags = SA_RESTART};
        sigaction(handled[i], NULL, &old_actions[i]);
        if (old_actions[i].sa_handler != SIG_IGN || handled[i] == SIGCHLD)
            sigaction(handled[i], &action, NULL);
    }
}

void session_restore_signals(void)
{
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaction(handled[i], &old_actions[i], NULL);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
}

bool session_is_interrupted(void)
{
    return interruption;
}

pid_t session_fork(void)
{
    sigset_t all;
    sigfillset(&all);
    fflush(NULL);
    sigprocmask(SIG_BLOCK, &all, NULL);
    pid_t child = interruption ? -1 : fork();
    current_child = child;
    if (child != 0)
        sigprocmask(SIG_SETMASK, &old_mask, NULL);
    return child;
}

int64_t session_wait(pid_t child)
{
    /* Until the child is reaped its pid cannot be reused, so the handler may still signal it. */
    siginfo_t ended;
    while (waitid(P_PID, (id_t)child, &ended, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
    current_child = 0;
    struct rusage usage = {0};
    wait4(child, NULL, 0, &usage);
    return usage.ru_inblock;
}

static bool is_empty_directory(const char *path)
{
    DIR *directory = opendir(path);
    if (!directory)
        return false;
    bool empty = true;
    for (const struct dirent *entry; empty && (entry = readdir(directory));)
        empty = text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..");
    closedir(directory);
    return empty;
}

static bool make_scratch(Session *session, Error *error)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char resolved[PATH_MAX];
    char *path = realpath(parent, resolved)
                     ? arena_printf(session->arena, "%s/firstcall-XXXXXX", resolved)
                     : NULL;
    session->scratch = path ? mkdtemp(path) : NULL;
    return session->scratch ||
           FAIL(error, "cannot make a scratch directory in %s: %s; set TMPDIR to another place",
                parent, strerror(errno));
}

bool session_begin(Arena *arena, const RepeatOptions *options, Session *session, Error *error)
{
    *session =
        (Session){arena, *options, .deadline_ns = INT64_MAX,
                  .shows_progress = isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb")};
    if (known(options->limit_ns))
        session->deadline_ns = clock_now_ns() + options->limit_ns;
    if (options->keep && !file_make_directories(arena, options->keep, error))
        return false;
    if (options->keep && !is_empty_directory(options->keep))
        return FAIL(error, "--keep needs a new or empty directory, and %s is not", options->keep);
    catch_signals();
    if (!make_scratch(session, error)) {
        session_restore_signals();
        return false;
    }
    session->recordings = options->keep ? options->keep : session->scratch;
    session->warm_ups = arena_printf(arena, "%s/warm-ups", session->recordings);
    return true;
}

void session_end(Session *session)
{
    session_progress(session, "%s", "");
    file_remove_tree(session->warm_ups);
    file_remove_tree(session->scratch);
    session_restore_signals();
    if (!interruption)
        return;
    raise(interruption);
    _exit(128 + interruption);
}

void session_progress(const Session *session, const char *format, ...)
{
    if (!session->shows_progress)
        return;
    Arena scratch = {0};
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    va_list arguments;
    va_start(arguments, format);
    const char *line = text_printable(&scratch, arena_vprintf(&scratch, format, arguments));
    va_end(arguments);
    fprintf(stderr, "\r\033[K%.*s", (window.ws_col ? window.ws_col : USUAL_COLUMNS) - 1, line);
    arena_free(&scratch);
}

void session_progress_left(const Session *session, int64_t left_ns, const char *text)
{
    static int64_t next_notice_ns;
    int64_t now_ns = clock_now_ns();
    left_ns = larger(smaller(left_ns, session->deadline_ns - now_ns), 0);
    bool is_long = left_ns > 2 * MINUTE;
    int64_t unit_ns = is_long ? MINUTE : SECOND;
    long long left = (left_ns + unit_ns - 1) / unit_ns;
    session_progress(session, "up to %lld %s left; %s", left, is_long ? "min" : "s", text);
    if (session->shows_progress || !is_long || now_ns < next_notice_ns)
        return;
    notice("up to %lld min left", left);
    next_notice_ns = now_ns + MINUTE;
}
