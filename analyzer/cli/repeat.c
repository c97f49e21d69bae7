#include "cli/repeat.h"

#include <math.h>

#include "base/duration.h"
#include "launch/launch.h"

enum {
    LARGEST_PERCENT = 1000000
};

static bool read_time(const Arguments *arguments, const char *name, int64_t *ns, Error *error)
{
    const char *text = arguments_get(arguments, name);
    *ns = !text ? UNKNOWN : duration_read_time(text);
    return !text || *ns > 0 ||
           FAIL(error, "--%s takes a time such as 90s, 5m or 1:30:00, up to a year, not '%s'", name,
                text);
}

static bool read_runs(const char *text, size_t *runs, Error *error)
{
    char *end = "";
    long long number = text ? strtoll(text, &end, 10) : MOST_RUNS;
    *runs = (size_t)number;
    return (!*end && number >= 1 && number <= MOST_RUNS) ||
           FAIL(error, "--runs takes a number from 1 to %d, not '%s'", MOST_RUNS, text);
}

bool repeat_read_patience(const Arguments *arguments, int64_t *ns, Error *error)
{
    if (arguments_get(arguments, "patience") && !arguments_get(arguments, "stop-after-startup"))
        return FAIL(error, "--patience is of use only with --stop-after-startup");
    bool is_valid = read_time(arguments, "patience", ns, error);
    *ns = or_zero(*ns);
    return is_valid;
}

bool repeat_read_options(const Arguments *arguments, RepeatOptions *options, Error *error)
{
    *options = (RepeatOptions){.cold = arguments_get(arguments, "cold"),
                               .stop_after_startup = arguments_get(arguments, "stop-after-startup"),
                               .samples = !arguments_get(arguments, "no-sample"),
                               .keep = arguments_get(arguments, "keep")};

    return window_read(arguments, &options->window, error) &&
           read_runs(arguments_get(arguments, "runs"), &options->most_rounds, error) &&
           read_time(arguments, "time-limit", &options->limit_ns, error) &&
           repeat_read_patience(arguments, &options->patience_ns, error) &&
           launch_parse_mode(arguments_get(arguments, "mode"), &options->mode, error);
}

const char *repeat_any_option(const Arguments *arguments)
{
    static const Option options[] = {OPTIONS_REPEAT("")};
    for (const Option *option = options; option < options + COUNT_OF(options); option++)
        if (arguments_get(arguments, option->name))
            return option->name;
    return NULL;
}

bool repeat_read_threshold(const char *text, Threshold *threshold, Error *error)
{
    *threshold = (Threshold){.given = text};
    if (!text)
        return true;
    double number;
    const char *unit = duration_read_number(text, &number);
    if (unit && strcmp(unit, "%") == 0 && number <= LARGEST_PERCENT)
        threshold->parts_per_million = llround(number * 10000);
    else
        threshold->ns = duration_read(text, 0);
    return known(threshold->ns) ||
           FAIL(error, "--fail-above takes a share such as 10%% or a time such as 200ms, not '%s'",
                text);
}

void repeat_announce(const char *how_often, const RepeatOptions *options)
{
    notice("%s, until the answer is clear or the time is up (--runs and --time-limit allow fewer). "
           "Its side effects repeat: whatever it writes, sends or submits, it does each time.",
           how_often);
    notice("each run has no input and its output hidden, and %s",
           options->stop_after_startup
               ? "is sent SIGTERM after start-up"
               : "goes to its end (--stop-after-startup cuts a long job short)");
}
