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
    bool shim_has_masked; /* the shim applied the allow-list; an older one recorded every text whole
                           */
    Trace *trace;         /* an older file, decoded when first needed */
    bool changed;
} Masking;

/* Whether argv[0] is a plain name for the program, and so no secret: python for python3.12, sh for
 * dash, or a path. */
static bool is_program_name(const Masking *masking, const char *word)
{
    const char *name = text_basename(word), *exe = text_basename(masking->exe);
    name += *name == '-';
    return !word[allowed_title_bytes(word)] &&
           (strstr(exe, name) || *word == '/' || text_starts_with(word, "./"));
}

static const char *hide_argument(Masking *masking, const TextPlace *place, const char *word)
{
    int64_t allowed = place->number_after;
    masking->shim_has_masked = allowed > 0;
    if (masking->shim_has_masked)
        return allowed == 1 ? word : argument_cut(&masking->scratch, word, (size_t)allowed - 2);
    if (place->earlier)
        return argument_cut(&masking->scratch, word, allowed_bytes(&masking->scan, word));
    masking->scan = arguments_begin(masking->exe);
    return place->mode == MODE_LAUNCHER || is_program_name(masking, word) ? word : masking->exe;
}

static const Trace *trace_of(Masking *masking)
{
    Error ignored;
    if (!masking->trace) {
        masking->trace = ARENA_NEW(&masking->scratch, Trace);
        trace_decode(&masking->scratch, "", masking->file, masking->trace, &ignored);
    }
    return masking->trace;
}

static bool own_exec_worked(Masking *masking, const char *path)
{
    const Trace *trace = trace_of(masking);
    return known(trace->exec_ns) && text_equal(path, pairs_get(&trace->facts, "exec_path"));
}

static bool child_exec_worked(Masking *masking, const char *path)
{
    int64_t pid = 0;
    ARRAY_EACH (each, &trace_of(masking)->spans) {
        const Span *span = *each;
        int status = (int)span->status;
        if (span_is(span, ROLE_SPAWN) && text_equal(span->text, path))
            pid = span->result;
        else if (pid && span_is(span, ROLE_WAIT) && span->result == pid)
            return !WIFEXITED(status) || WEXITSTATUS(status) < FIRST_EXEC_FAILURE;
    }
    return pid != 0;
}

/* The path of a failed exec is hidden, since it may be a whole command line that was mistaken for a
 * program's name. */
static const char *hide_exec(Masking *masking, const TextPlace *place, const char *path)
{
    bool (*worked)(Masking *, const char *) =
        place->type == RECORD_CHILD ? child_exec_worked : own_exec_worked;
    return masking->shim_has_masked || (!path[allowed_title_bytes(path)] && worked(masking, path))
               ? path
               : "";
}

static const char *hide_fact(Masking *masking, const TextPlace *place, const char *value)
{
    if (text_equal(place->name, "exe"))
        masking->exe = arena_strdup(&masking->scratch, value);
    if (text_equal(place->name, "exec_path") || text_equal(place->name, "exec_drops_shim"))
        return hide_exec(masking, place, value);
    bool is_pattern =
        text_equal(place->name, "until") && strncasecmp(value, "output", strlen("output")) == 0;
    return is_pattern && !text_equal(value, masking->until) ? "output:" ARGUMENT_HIDDEN : value;
}

static const char *hide(Masking *masking, const TextPlace *place, const char *text)
{
    switch (place->type) {
    case RECORD_ARGUMENT:
        return hide_argument(masking, place, text);
    case RECORD_FACT:
        return hide_fact(masking, place, text);
    case RECORD_CHILD:
        return hide_exec(masking, place, text);
    case RECORD_SAMPLED_PROGRAM:
        return place->index == 1 ? arena_strndup(&masking->scratch, text, allowed_title_bytes(text))
                                 : text;
    default:
        return text;
    }
}

static const char *rewrite(void *context, const TextPlace *place, const char *text)
{
    Masking *masking = context;
    const char *hidden = hide(masking, place, text);
    masking->changed |= hidden != text && !text_equal(hidden, text);
    return hidden;
}

Bytes discreet_copy(Arena *arena, Bytes file, const char *until, bool *changed)
{
    Masking masking = {.file = file, .until = until, .exe = ""};
    Bytes copy = records_rewrite(arena, file, rewrite, &masking);
    arena_free(&masking.scratch);
    if (changed)
        *changed |= masking.changed;
    return copy;
}
