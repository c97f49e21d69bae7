#include "record/choice.h"

#include "base/clock.h"
#include "base/debug.h"
#include "base/process.h"
#include "base/system.h"
#include "base/text.h"
#include "record/context.h"
#include "record/handover.h"
#include "record/place.h"
#include "record/settings.h"

static const char *in_environment(const void *in_container, const char *name)
{
    const char *value = process_variable(name);
    if (value || !in_container)
        return value;
    char outer[sizeof HANDOVER_OUTER + RANKS_NAME_BYTES];
    Text text = TEXT_OVER(outer);
    text_add(&text, HANDOVER_OUTER);
    text_add(&text, name);
    return process_variable(outer);
}

Placement choice_placement(void)
{
    return ranks_place(in_environment, process_variable(HANDOVER_CONTAINER));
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
bool choice_names_program(const char *list)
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
static bool job_is_drawn(const Placement *place, SampleShare share)
{
    const char *id = place->batch_id ? place->batch_id : place->launch_id;
    int64_t lot = id                ? text_hash(id, text_length(id))
                  : place->launcher ? 0
                                    : clock_now_ns() ^ system_pid();
    return ((uint64_t)lot * 0x9e3779b97f4a7c15U >> 32) % (uint64_t)share.of < (uint64_t)share.taken;
}

static const char *setting(const char *name)
{
    const char *value = process_variable(name);
    return value && *value ? value : NULL;
}

static bool leave_out(const char *reason)
{
    debug_log(process_executable(), " is not recorded: it is left out by ", reason, NULL);
    return false;
}

bool choice_takes_process(const Placement *place)
{
    const char *include = setting("FIRSTCALL_INCLUDE"), *exclude = setting("FIRSTCALL_EXCLUDE");
    const char *ranks = setting("FIRSTCALL_RANKS"), *sample = setting("FIRSTCALL_SAMPLE");
    SampleShare share = sample ? settings_sample(sample) : (SampleShare){0};
    if (include && !choice_names_program(include))
        return leave_out("FIRSTCALL_INCLUDE");
    if (exclude && choice_names_program(exclude))
        return leave_out("FIRSTCALL_EXCLUDE");
    if (share.of && !job_is_drawn(place, share))
        return leave_out("FIRSTCALL_SAMPLE");
    RanksAnswer answer =
        ranks && place->launcher ? ranks_list_holds(ranks, place->rank) : RANKS_HOLDS;
    if (answer == RANKS_MALFORMED && place->rank == 0)
        system_complain("only rank 0 is recorded: FIRSTCALL_RANKS takes a list such as 0-7,16 or "
                        "0-:64, not ",
                        ranks, NULL);
    return answer == RANKS_HOLDS || (answer == RANKS_MALFORMED && place->rank == 0) ||
           leave_out("FIRSTCALL_RANKS");
}

static void ignore(const char *hint, const char *value)
{
    char bytes[LINE_BYTES];
    Text sentence = TEXT_OVER(bytes);
    text_add(&sentence, hint);
    text_add(&sentence, ", so '");
    text_add(&sentence, value);
    text_add(&sentence, "' is ignored.");
    context_warn(bytes);
    if (place_to_complain_of())
        system_complain(bytes, NULL);
}

int64_t choice_least_ns(void)
{
    const char *least = setting("FIRSTCALL_MIN_MS"), *sample = setting("FIRSTCALL_SAMPLE");
    if (sample && !settings_sample(sample).of)
        ignore(SETTINGS_SAMPLE_HINT, sample);
    int64_t least_ns = least ? settings_min_ns(least) : 0;
    if (least_ns < 0)
        ignore(SETTINGS_MIN_MS_HINT, least);
    return least_ns;
}
