#include "recording/discreet.h"

#include <strings.h>
#include <sys/wait.h>

#include "base/text.h"
#include "recording/arguments.h"
#include "recording/records.h"

enum {
    FIRST_EXEC_FAILURE = 126 /* shells and libraries exit with this or more when an exec fails */
};

typedef struct {
    Arena scratch;
    Bytes file;
    const char *until, *exe;
    ArgumentScan scan;
    bool is_vetted; /* the shim applied the allow-list; an older one recorded every text whole */
    Trace *trace;   /* of such a file, once it is needed */
    bool changed;
} Hiding;

/* python for python3.12, sh for dash, or a path. */
static bool is_program_name(const Hiding *hiding, const char *word)
{
    const char *name = text_basename(word), *exe = text_basename(hiding->exe);
    name += *name == '-';
    return !word[allowed_title_bytes(word)] &&
           (strstr(exe, name) || *word == '/' || text_starts_with(word, "./"));
}

static const char *hide_argument(Hiding *hiding, const TextPlace *place, const char *word)
{
    int64_t allowed = place->number_after;
    hiding->is_vetted = allowed > 0;
    if (hiding->is_vetted)
        return allowed == 1 ? word : argument_cut(&hiding->scratch, word, (size_t)allowed - 2);
    if (place->earlier)
        return argument_cut(&hiding->scratch, word, allowed_bytes(&hiding->scan, word));
    hiding->scan = arguments_begin(hiding->exe);
    return place->mode == MODE_LAUNCHER || is_program_name(hiding, word) ? word : hiding->exe;
}

static const Trace *trace_of(Hiding *hiding)
{
    Error ignored;
    if (!hiding->trace) {
        hiding->trace = ARENA_NEW(&hiding->scratch, Trace);
        trace_decode(&hiding->scratch, "", hiding->file, hiding->trace, &ignored);
    }
    return hiding->trace;
}

static bool own_exec_worked(Hiding *hiding, const char *path)
{
    const Trace *trace = trace_of(hiding);
    return known(trace->exec_ns) && text_equal(path, pairs_get(&trace->facts, "exec_path"));
}

static bool childs_exec_worked(Hiding *hiding, const char *path)
{
    int64_t pid = 0;
    ARRAY_EACH (each, &trace_of(hiding)->spans) {
        const Span *span = *each;
        int status = (int)span->status;
        if (span_is(span, ROLE_SPAWN) && text_equal(span->text, path))
            pid = span->result;
        else if (pid && span_is(span, ROLE_WAIT) && span->result == pid)
            return !WIFEXITED(status) || WEXITSTATUS(status) < FIRST_EXEC_FAILURE;
    }
    return pid != 0;
}

/* A whole command line that was taken for a program's name ends up in a failed exec. */
static const char *hide_exec(Hiding *hiding, const TextPlace *place, const char *path)
{
    bool (*worked)(Hiding *, const char *) =
        place->type == RECORD_CHILD ? childs_exec_worked : own_exec_worked;
    return hiding->is_vetted || (!path[allowed_title_bytes(path)] && worked(hiding, path)) ? path
                                                                                           : "";
}

static const char *hide_fact(Hiding *hiding, const TextPlace *place, const char *value)
{
    if (text_equal(place->name, "exe"))
        hiding->exe = arena_strdup(&hiding->scratch, value);
    if (text_equal(place->name, "exec_path") || text_equal(place->name, "exec_drops_shim"))
        return hide_exec(hiding, place, value);
    bool is_pattern =
        text_equal(place->name, "until") && strncasecmp(value, "output", strlen("output")) == 0;
    return is_pattern && !text_equal(value, hiding->until) ? "output:" ARGUMENT_HIDDEN : value;
}

static const char *hide(Hiding *hiding, const TextPlace *place, const char *text)
{
    switch (place->type) {
    case RECORD_ARGUMENT:
        return hide_argument(hiding, place, text);
    case RECORD_FACT:
        return hide_fact(hiding, place, text);
    case RECORD_CHILD:
        return hide_exec(hiding, place, text);
    case RECORD_SAMPLED_PROGRAM:
        return place->index == 1 ? arena_strndup(&hiding->scratch, text, allowed_title_bytes(text))
                                 : text;
    default:
        return text;
    }
}

static const char *rewrite(void *context, const TextPlace *place, const char *text)
{
    Hiding *hiding = context;
    const char *hidden = hide(hiding, place, text);
    hiding->changed |= hidden != text && !text_equal(hidden, text);
    return hidden;
}

Bytes discreet_copy(Arena *arena, Bytes file, const char *until, bool *changed)
{
    Hiding hiding = {.file = file, .until = until, .exe = ""};
    Bytes copy = records_rewrite(arena, file, rewrite, &hiding);
    arena_free(&hiding.scratch);
    if (changed)
        *changed |= hiding.changed;
    return copy;
}
