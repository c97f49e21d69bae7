#include "launch/stop.h"

#include <signal.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/text.h"
#include "launch/descendants.h"
#include "launch/witness.h"

/* A filter that outlasts its writers by this long is reading from somewhere else. */
#define DRAIN_NS (3 * SECOND)

static bool is_filter(Arena *arena, const Descendant *process)
{
    static const char *const names[] = {
        "awk",  "bzip2", "cat", "cut",  "gawk", "grep", "gzip", "logger", "lz4",  "mawk", "pbzip2",
        "pigz", "pv",    "sed", "sort", "tail", "tee",  "tr",   "ts",     "uniq", "xz",   "zstd"};
    struct stat input;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(process->name, names[i]))
            return stat(arena_printf(arena, "/proc/%d/fd/0", process->entry), &input) == 0 &&
                   S_ISFIFO(input.st_mode);
    return false;
}

/* Sends `filter_signal` to the filters and `other_signal` to the rest; 0 sends none. Returns
 * whether any process is left. */
static bool signal_all(Stop *stop, int filter_signal, int other_signal)
{
    Arena scratch = {0};
    Descendants processes = descendants_list(&scratch);
    bool any = false;
    ARRAY_EACH (process, &processes) {
        if (process->pid == stop->spared || process->has_ended ||
            text_equal(process->name, WITNESS_NAME))
            continue;
        bool filters = is_filter(&scratch, process);
        int signal = filters ? filter_signal : other_signal;
        if (kill(process->pid, signal) != 0)
            continue;
        if (signal == SIGTERM)
            kill(process->pid, SIGCONT);
        any = true;
        stop->busy_ns = filters ? stop->busy_ns : clock_now_ns();
    }
    arena_free(&scratch);
    return any;
}

void stop_begin(Stop *stop)
{
    stop->began_ns = stop->busy_ns = clock_now_ns();
    signal_all(stop, SIGCONT, SIGTERM);
}

bool stop_continue(Stop *stop)
{
    int64_t now_ns = clock_now_ns();
    bool is_late = now_ns >= stop->began_ns + DESCENDANTS_GRACE_NS;
    if (now_ns >= stop->began_ns + DESCENDANTS_GRACE_NS + DRAIN_NS) {
        signal_all(stop, SIGKILL, SIGKILL);
        return false;
    }
    bool tells_filters = !stop->filters_were_told && now_ns >= stop->busy_ns + DRAIN_NS;
    stop->filters_were_told |= tells_filters;
    return signal_all(stop, tells_filters ? SIGTERM : 0, is_late ? SIGKILL : 0);
}
