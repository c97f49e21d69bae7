#include "job/selection.h"

#include <fnmatch.h>

#include "base/text.h"

bool selection_check_ranks(const char *option, const char *list, Error *error)
{
    return !list || ranks_list_holds(list, 0) != RANKS_MALFORMED ||
           FAIL(error, "%s takes ranks such as 3, 0-7,16 or 0-:64 (every 64th), not '%s'", option,
                list);
}

/* Numbers in brackets are read as in Slurm's lists of hosts, and anything else as by a shell. */
static bool host_matches(Arena *scratch, const char *pattern, const char *host)
{
    size_t before = strcspn(pattern, "[*?"), through = before + strcspn(pattern + before, "]");
    const char *numbers = arena_strndup(scratch, pattern + before, through - before);
    if (pattern[before] != '[' || !pattern[through] ||
        ranks_list_holds(numbers, 0) == RANKS_MALFORMED)
        return fnmatch(pattern, host, FNM_CASEFOLD) == 0;
    if (strncasecmp(pattern, host, before) != 0)
        return false;
    host += before;
    int64_t number = ranks_read_number(&host);
    return ranks_list_holds(numbers, number) == RANKS_HOLDS &&
           host_matches(scratch, pattern + through + 1, host);
}

static size_t pattern_length(const char *list)
{
    size_t length = 0;
    for (bool in_brackets = false; list[length] && (in_brackets || !strchr(", ", list[length]));
         length++)
        in_brackets = list[length] == '[' || (in_brackets && list[length] != ']');
    return length;
}

static bool takes_host(const char *list, const char *host)
{
    Arena scratch = {0};
    const char *short_name = arena_strndup(&scratch, host, strcspn(host, "."));
    bool taken = false;
    while (!taken && *(list += strspn(list, ", "))) {
        const char *pattern = arena_strndup(&scratch, list, pattern_length(list));
        taken =
            host_matches(&scratch, pattern, host) || host_matches(&scratch, pattern, short_name);
        list += strlen(pattern);
    }
    arena_free(&scratch);
    return taken;
}

bool selection_takes_job(const Selection *selection, const Summary *summary)
{
    return !selection->job || summary_is_of_job(summary, selection->job);
}

bool selection_takes_rank(const Selection *selection, int64_t rank)
{
    return !selection->ranks || ranks_list_holds(selection->ranks, rank) == RANKS_HOLDS;
}

bool selection_takes(const Selection *selection, const Summary *summary)
{
    return selection_takes_job(selection, summary) &&
           (!selection->pid || selection->pid == summary->node.pid) &&
           selection_takes_rank(selection, summary->place.rank) &&
           (!selection->hosts || takes_host(selection->hosts, summary->node.host));
}
