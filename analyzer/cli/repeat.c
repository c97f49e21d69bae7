#include "cli/repeat.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "launch/launch.h"

enum {
    LARGEST_PERCENT = 1000000
};

#define LONGEST_NS (SECOND * 3600 * 24 * 365)

/* Returns what follows a number that is not negative, less any spaces; NULL if there is none. */
static const char *read_number(const char *text, double *number)
{
    char *end;
    text += strspn(text, " +");
    *number = strtod(text, &end);
    return end != text && (isdigit((unsigned char)*text) || *text == '.') ? end + strspn(end, " ")
                                                                          : NULL;
}

/* A bare number is taken as `bare_ns` each, unless that is 0. Returns UNKNOWN for nonsense. */
static int64_t read_duration(const char *text, int64_t bare_ns)
{
    static const struct {
        const char *name;
        int64_t ns;
    } units[] = {{"ns", 1},           {"us", MICROSECOND},  {"\u00b5s", MICROSECOND},
                 {"ms", MILLISECOND}, {"s", SECOND},        {"sec", SECOND},
                 {"m", 60 * SECOND},  {"min", 60 * SECOND}, {"h", 3600 * SECOND}};
    double number;
    const char *unit = read_number(text, &number);
    int64_t each_ns = !unit || *unit ? 0 : number == 0 ? 1 : bare_ns;
    for (size_t i = 0; unit && i < COUNT_OF(units); i++)
        each_ns = strcasecmp(unit, units[i].name) == 0 ? units[i].ns : each_ns;
    double ns = number * (double)each_ns;
    return each_ns && ns <= (double)LONGEST_NS ? llround(ns) : UNKNOWN;
}

/* As Slurm and PBS write them: [DAYS-]HOURS:MINUTES:SECONDS, or MINUTES:SECONDS. */
static int64_t read_clock_time(const char *text)
{
    static const int64_t weights[] = {SECOND, 60 * SECOND, 3600 * SECOND, 24 * (3600 * SECOND)};
    long fields[COUNT_OF(weights)];
    size_t count = 0;
    bool has_days = false;
    for (char *end;; text = end + 1) {
        if (count == COUNT_OF(fields) || !isdigit((unsigned char)*text))
            return UNKNOWN;
        fields[count++] = strtol(text, &end, 10);
        has_days |= count == 1 && *end == '-';
        if (!*end)
            break;
        if (*end != ':' && !(count == 1 && has_days))
            return UNKNOWN;
    }
    int64_t ns = 0;
    for (size_t i = 0; i < count; i++)
        figure_add(&ns, figure_share(fields[count - 1 - i], weights[i], 1));
    return has_days == (count == COUNT_OF(fields)) && ns <= LONGEST_NS ? ns : UNKNOWN;
}

static bool read_time(const Arguments *arguments, const char *name, int64_t *ns, Error *error)
{
    const char *text = arguments_get(arguments, name);
    *ns = !text ? UNKNOWN : strchr(text, ':') ? read_clock_time(text) : read_duration(text, SECOND);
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

bool repeat_read_options(const Arguments *arguments, RepeatOptions *options, Error *error)
{
    *options = (RepeatOptions){.cold = arguments_get(arguments, "cold"),
                               .stop_after_startup = arguments_get(arguments, "stop-after-startup"),
                               .keep = arguments_get(arguments, "keep")};
    if (arguments_get(arguments, "patience") && !options->stop_after_startup)
        return FAIL(error, "--patience is of use only with --stop-after-startup");
    return read_runs(arguments_get(arguments, "runs"), &options->most_rounds, error) &&
           read_time(arguments, "time-limit", &options->limit_ns, error) &&
           read_time(arguments, "patience", &options->patience_ns, error) &&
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
    const char *unit = read_number(text, &number);
    if (unit && strcmp(unit, "%") == 0 && number <= LARGEST_PERCENT)
        threshold->parts_per_million = llround(number * 10000);
    else
        threshold->ns = read_duration(text, 0);
    return known(threshold->ns) ||
           FAIL(error, "--fail-above takes a share such as 10%% or a time such as 200ms, not '%s'",
                text);
}

void repeat_announce(const char *what, const RepeatOptions *options)
{
    notice("%s will run several times, with no input and its output hidden, %s", what,
           options->stop_after_startup
               ? "and be sent SIGTERM after start-up"
               : "each time to its end (--stop-after-startup cuts a long job short)");
}
