#include "view/notes.h"

#include "base/text.h"

enum {
    MOST_BEFORE_TABLE = 3, /* further caveats get what room the table and the findings leave */
    NOTABLE_PERCENT = 10
};

static bool is_notable(const Wait *wait, int64_t ns)
{
    return figure_share(ns, 100, wait->total_ns) >= NOTABLE_PERCENT;
}

static bool much_is_unexplained(const Wait *wait)
{
    return is_notable(wait, wait->tally.unexplained_ns);
}

static bool may_hide_a_child(const Wait *wait)
{
    int64_t ns = wait->tally.unexplained_ns + tally_phase_ns(&wait->tally, PHASE_BLOCKED);
    ARRAY_EACH (group, &wait->programs)
        ns += group->first->file ? 0 : group->waited_ns;
    return is_notable(wait, ns);
}

/* A server is always ended from outside, so an unfinished recording matters only if the program
 * showed no steady work and firstcall did not stop it. */
static bool never_reached_work(const Wait *wait)
{
    return !wait->steady.sign && !known(wait->stopped_ns);
}

/* Notes that are true of many sound runs. They are recognised by their text, since the shim writes
 * some of them and old recordings contain them. Any other note is a caveat. */
static const struct {
    const char *words;
    bool (*matters)(const Wait *); /* NULL if it never does */
} routine[] = {
    {"A library was opened more than", NULL},
    {"the rest are not listed one by one", NULL},
    {"home directories are stand-ins", NULL},
    {"has a Python interpreter, but was not seen", much_is_unexplained},
    {" went unrecorded: ", may_hide_a_child},
    {"; counts may be older still", never_reached_work},
};

static bool matters(const Wait *wait, const char *note)
{
    for (size_t i = 0; i < COUNT_OF(routine); i++)
        if (strstr(note, routine[i].words))
            return wait && routine[i].matters && routine[i].matters(wait);
    return true;
}

/* The wait's own notes say that its end is not the one that was asked for, or why time is
 * unexplained, so they belong with the answer. */
static bool changes_the_answer(const Wait *wait, const char *note)
{
    for (size_t i = 0; wait && i < wait->notes.count; i++)
        if (text_ends_with(note, wait->notes.items[i]))
            return true;
    return false;
}

void view_caveats(Document *document, const Wait *wait, const Strings *notes)
{
    size_t count = 0;
    ARRAY_EACH (block, &document->blocks)
        count += block->priority == PRIORITY_CAVEAT;
    ARRAY_EACH (note, notes) {
        document->priority = changes_the_answer(wait, *note) ? PRIORITY_ANSWER
                             : !matters(wait, *note)         ? PRIORITY_DETAIL
                             : count++ < MOST_BEFORE_TABLE   ? PRIORITY_CAVEAT
                                                             : PRIORITY_CONTEXT;
        document_add(document, BLOCK_NOTE, "%s", *note);
    }
    document->priority = PRIORITY_DETAIL;
}
