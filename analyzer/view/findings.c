#include "view/findings.h"

#include <ctype.h>

#include "base/text.h"
#include "base/values.h"

static const struct {
    const char *key, *words;
} actors[] = {
    [ACTOR_USER] = {"user", "Fix"},
    [ACTOR_BUILDER] = {"builder", "Fix, in the code or its build"},
    [ACTOR_SITE] = {"site", "Fix, by the site's staff"},
};

static const char *cost_of(Arena *arena, const Finding *finding)
{
    if (!known(finding->cost_ns))
        return NULL;
    const char *own = arena_printf(arena, "%s%s", finding->estimated ? "about " : "",
                                   text_duration(arena, finding->cost_ns));
    if (!finding->shared_with)
        return own;
    const char *shared =
        arena_printf(arena, "%s counted under %s", text_duration(arena, finding->shared_ns),
                     finding_name(finding->shared_with));
    return finding->cost_ns ? arena_printf(arena, "%s, and %s", own, shared) : shared;
}

/* The advice follows a colon. A word with more capitals than its first is a name. */
static const char *after_colon(Arena *arena, const char *sentence)
{
    char *text = arena_strdup(arena, sentence);
    if (*text && !isupper((unsigned char)text[1]))
        *text = (char)tolower((unsigned char)*text);
    return text;
}

static void add_item(Document *document, const Finding *finding)
{
    Arena *arena = document->arena;
    document_item(document,
                  (Item){.name = finding_name(finding->id),
                         .cost = cost_of(arena, finding),
                         .evidence = finding->evidence,
                         .lead_in = actors[finding->actor].words,
                         .advice = finding->advice ? after_colon(arena, finding->advice) : NULL,
                         .estimated = finding->estimated});
    if (finding->command)
        document_add(document, BLOCK_CODE, "%s", finding->command);
}

/* Findings are shown in this order, and within each kind the costliest first. */
typedef enum {
    PLACE_LEADING,
    PLACE_LINE_TO_PASTE,
    PLACE_ADVICE,
    PLACE_NO_CURE,
    PLACE_PRICE /* of a package that the program works with: the stages have said it all */
} Place;

static Place place_of(const Finding *finding, const Finding *leading)
{
    return finding == leading                                               ? PLACE_LEADING
           : finding->saves_nothing && finding->id == FINDING_PYTHON_IMPORT ? PLACE_PRICE
           : finding->command                                               ? PLACE_LINE_TO_PASTE
           : finding->advice                                                ? PLACE_ADVICE
                                                                            : PLACE_NO_CURE;
}

static void add_items(Document *document, const Findings *findings, const Finding *leading)
{
    static const Priority priorities[] = {PRIORITY_ANSWER, PRIORITY_SECOND_FINDING,
                                          PRIORITY_THIRD_FINDING};
    Priority before = document->priority;
    size_t count = 0;
    for (Place place = 0; place <= PLACE_PRICE; place++) {
        ARRAY_EACH (finding, findings) {
            if (place_of(finding, leading) != place)
                continue;
            bool is_price = place_of(finding, NULL) == PLACE_PRICE;
            document->priority =
                is_price || count >= COUNT_OF(priorities) ? PRIORITY_DETAIL : priorities[count++];
            add_item(document, finding);
        }
    }
    document->priority = before;
}

void view_findings(Document *document, const Findings *findings, const Finding *leading)
{
    add_items(document, findings, leading);
    json_t *list = set_array(document->json, "findings");
    ARRAY_EACH (finding, findings) {
        json_t *object = append_object(list);
        set_text(object, "id", finding_name(finding->id));
        set_text(object, "cause", finding->cause);
        Owner owner = finding_owner(finding);
        set_text(object, "owner_kind", owner_kind_key(owner.kind));
        set_text(object, "owner", owner.name);
        set_text(object, "library", finding->library);
        set_figure(object, "cost_ns", finding->cost_ns);
        set_flag(object, "estimated", finding->estimated);
        set_text(object, "shared_with", finding_name(finding->shared_with));
        set_figure(object, "shared_ns", finding->shared_with ? finding->shared_ns : UNKNOWN);
        set_text(object, "where", finding->where);
        set_figure(object, "rank", finding->others_in ? finding->rank : UNKNOWN);
        set_text(object, "evidence", finding->evidence);
        set_text(object, "advice", finding->advice ? finding->advice : "");
        set_text(object, "command", finding->command);
        set_text(object, "actor", actors[finding->actor].key);
    }
}
