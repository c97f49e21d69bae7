#include "view/findings.h"

#include <ctype.h>

#include "base/text.h"
#include "base/values.h"

enum {
    DWARFED_TIMES = 50 /* a finding this much smaller than another is a detail */
};

static const struct {
    const char *key, *words;
} actors[] = {
    [ACTOR_USER] = {"user", "Fix"},
    [ACTOR_BUILDER] = {"builder", "Fix, in the code or its build"},
    [ACTOR_SITE] = {"site", "Fix, by the site's staff"},
};

static const char *cost_of(Arena *arena, const Finding *finding, bool leads)
{
    if (!known(finding->cost_ns))
        return NULL;
    const char *own = arena_printf(arena, "%s%s", finding->estimated ? "about " : "",
                                   text_duration(arena, finding->cost_ns));
    /* The first sentence of a report gives the part that lies in the start. */
    const char *in_start = text_duration(arena, finding->wait_ns);
    if (leads && finding->wait_ns >= finding->cost_ns / 2 && finding->wait_ns < finding->cost_ns &&
        !text_ends_with(own, in_start))
        own = arena_printf(arena, "%s, %s of it in the start", own, in_start);
    if (!finding->shared_with)
        return own;
    const char *shared =
        arena_printf(arena, "%s counted under %s", text_duration(arena, finding->shared_ns),
                     finding_name(finding->shared_with));
    return finding->cost_ns ? arena_printf(arena, "%s, and %s", own, shared) : shared;
}

/* The advice follows a colon, so its first letter is made lower case, unless the first word is a
 * name in capitals. */
static const char *after_colon(Arena *arena, const char *sentence)
{
    char *text = arena_strdup(arena, sentence);
    if (*text && !isupper((unsigned char)text[1]))
        *text = (char)tolower((unsigned char)*text);
    return text;
}

static bool is_unavoidable(const Finding *finding)
{
    return finding->advice && text_starts_with(finding->advice, "None:");
}

static const char *saving_of(Arena *arena, const Finding *finding)
{
    if (!finding->advice || is_unavoidable(finding) || finding->saves_nothing ||
        or_zero(finding->cost_ns) <= 0)
        return NULL;
    return arena_printf(arena, "That saves up to %s%s.", text_duration(arena, finding->cost_ns),
                        finding->estimated ? ", by estimate" : "");
}

/* Where a library without symbols made the call, the user's own line says more. */
static const char *evidence_of(Arena *arena, const Finding *finding)
{
    if (!finding->where || !strstr(finding->evidence, "+0x"))
        return finding->evidence;
    return arena_printf(arena, "%s Your own code led there at %s.", finding->evidence,
                        text_basename(finding->where));
}

static void add_item(Document *document, const Finding *finding, bool leads)
{
    Arena *arena = document->arena;
    document_item(document,
                  (Item){.name = finding_name(finding->id),
                         .cost = cost_of(arena, finding, leads),
                         .evidence = evidence_of(arena, finding),
                         .lead_in = actors[finding->actor].words,
                         .advice = finding->advice ? after_colon(arena, finding->advice) : NULL,
                         .estimated = finding->estimated,
                         .saving = saving_of(arena, finding)});
    if (finding->command)
        document_add(document, BLOCK_CODE, "%s", finding->command);
}

/* Findings are shown in this order, and within each kind the costliest first. */
typedef enum {
    PLACE_LEADING,
    PLACE_LINE_TO_PASTE,
    PLACE_ADVICE,
    PLACE_NO_CURE,
    PLACE_UNAVOIDABLE /* the unavoidable cost of needed software, which the stages show */
} Place;

static Place place_of(const Finding *finding, const Finding *leading)
{
    return finding == leading        ? PLACE_LEADING
           : is_unavoidable(finding) ? PLACE_UNAVOIDABLE
           : finding->command        ? PLACE_LINE_TO_PASTE
           : finding->advice         ? PLACE_ADVICE
                                     : PLACE_NO_CURE;
}

/* The finding's owner is one call, or a rank, and not the whole library that it names. */
static bool has_narrow_owner(const Finding *finding)
{
    static const FindingId ids[] = {
        FINDING_ASYNC_WAIT,     FINDING_TRANSFER_BOUND, FINDING_PINNED_CHURN,
        FINDING_PINNED_POOL,    FINDING_STRAY_CONTEXT,  FINDING_FIRST_LAUNCH,
        FINDING_LIBRARY_HANDLE, FINDING_STRAGGLER,      FINDING_LATE_RANK};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        if (finding->id == ids[i])
            return true;
    return false;
}

/* The finding is about how the software is installed. The package or library that it names is only
 * the one most affected. */
static bool blames_installation(const Finding *finding)
{
    return finding->id == FINDING_PYTHON_BYTECODE || finding->id == FINDING_SLOW_STORAGE;
}

/* Whether the finding adds nothing to one that is already shown: it has the same cure or the same
 * owner. A finding with no cost never counts as a repeat, since nothing says which of the two
 * matters more. */
static bool repeats(const Finding *finding, const Finding *shown)
{
    Owner owner = finding_owner(finding), shown_owner = finding_owner(shown);
    if (!known(finding->cost_ns) || has_narrow_owner(finding) || has_narrow_owner(shown))
        return false;
    bool has_same_cure =
        finding->advice && finding->id != shown->id && text_equal(finding->advice, shown->advice);
    return has_same_cure || (!finding->cost_ns && finding->shared_with == shown->id) ||
           (owner.kind && owner_equal(&owner, &shown_owner) &&
            blames_installation(finding) == blames_installation(shown));
}

static bool is_dwarfed(const Finding *finding, const Finding *shown)
{
    return known(finding->cost_ns) && !has_narrow_owner(finding) &&
           finding->cost_ns + finding->shared_ns < or_zero(shown->wait_ns) / DWARFED_TIMES;
}

/* Whether the finding belongs on the first screen. The stages already show time that has no cure,
 * so such a finding is shown only if the report leads with it. */
static bool belongs_on_screen(const Finding *finding, const Finding *leading)
{
    Place place = place_of(finding, NULL);
    return place != PLACE_UNAVOIDABLE &&
           (place != PLACE_NO_CURE || finding == leading || !known(finding->cost_ns));
}

static void add_items(Document *document, const Findings *findings, const Finding *leading)
{
    static const Priority priorities[] = {PRIORITY_ANSWER, PRIORITY_SECOND_FINDING,
                                          PRIORITY_THIRD_FINDING};
    const Finding *shown[COUNT_OF(priorities)];
    size_t earlier = 0, count = 0;
    ARRAY_EACH (block, &document->blocks)
        earlier += block->kind == BLOCK_ITEM && block->priority != PRIORITY_DETAIL;
    for (Place place = 0; place <= PLACE_UNAVOIDABLE; place++) {
        ARRAY_EACH (finding, findings) {
            if (place_of(finding, leading) != place)
                continue;
            bool is_shown =
                earlier + count < COUNT_OF(priorities) && belongs_on_screen(finding, leading);
            for (size_t i = 0; i < count; i++)
                is_shown &= !repeats(finding, shown[i]) && !is_dwarfed(finding, shown[i]);
            document->priority = is_shown ? priorities[earlier + count] : PRIORITY_DETAIL;
            if (is_shown)
                shown[count++] = finding;
            add_item(document, finding, finding == leading);
        }
    }
    document->priority = PRIORITY_DETAIL;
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
