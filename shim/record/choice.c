#include "record/choice.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/system.h"
#include "base/text.h"

static const char *in_environment(const void *unused, const char *name)
{
    (void)unused;
    return process_variable(name);
}

Placement choice_placement(void)
{
    return ranks_place(in_environment, NULL);
}

/* `*` stands for any text, slashes included, and `?` for one letter. */
static bool matches(const char *pattern, const char *end, const char *text)
{
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        if (pattern < end && *pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (pattern < end && (*pattern == '?' || *pattern == *text)) {
            pattern++, text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    while (pattern < end && *pattern == '*')
        pattern++;
    return pattern == end;
}

static bool is_separator(char letter)
{
    return letter == ',' || letter == ':' || letter == ' ' || letter == '\n';
}

/* A pattern with a slash is for the program's whole path. Any other is for its name, or for the
 * name that it was called by, since python is a link to python3.11. */
static bool names_program(const char *list)
{
    const char *path = process_executable();
    const char *called = process.arguments[0] ? text_basename(process.arguments[0]) : "";
    while (*list) {
        const char *end = list;
        bool has_slash = false;
        for (; *end && !is_separator(*end); end++)
            has_slash |= *end == '/';
        if (end > list &&
            (has_slash ? matches(list, end, path)
                       : matches(list, end, text_basename(path)) || matches(list, end, called)))
            return true;
        list = end + (*end != '\0');
    }
    return false;
}

/* Every process of a job must draw the same lot. */
static bool job_is_drawn(const Placement *place, uint64_t one_in)
{
    const char *id = place->batch_id ? place->batch_id : place->launch_id;
    int64_t lot = id                ? text_hash(id, text_length(id))
                  : place->launcher ? 0
                                    : clock_now_ns() ^ system_pid();
    return ((uint64_t)lot * 0x9e3779b97f4a7c15U >> 32) % one_in == 0;
}

bool choice_takes_process(const Placement *place)
{
    const char *include = process_variable("FIRSTCALL_INCLUDE");
    const char *exclude = process_variable("FIRSTCALL_EXCLUDE");
    const char *ranks = process_variable("FIRSTCALL_RANKS");
    const char *sample = process_variable("FIRSTCALL_SAMPLE");
    if ((include && *include && !names_program(include)) || (exclude && names_program(exclude)) ||
        (sample && text_number(sample) && !job_is_drawn(place, text_number(sample))))
        return false;
    RanksAnswer answer =
        ranks && *ranks && place->launcher ? ranks_list_holds(ranks, place->rank) : RANKS_HOLDS;
    if (answer == RANKS_MALFORMED && place->rank == 0)
        system_complain("only rank 0 is recorded: FIRSTCALL_RANKS takes a list such as 0-7,16 or "
                        "0-:64, not ",
                        ranks, NULL);
    return answer == RANKS_HOLDS || (answer == RANKS_MALFORMED && place->rank == 0);
}
