#include "view/findings.h"

#include "base/text.h"
#include "view/values.h"

static const struct {
    const char *key, *words;
} actors[] = {
    [ACTOR_USER] = {"user", "for the user"},
    [ACTOR_BUILDER] = {"builder", "for whoever builds it"},
    [ACTOR_SITE] = {"site", "for the site"},
};

static void add_item(Document *document, const Finding *finding)
{
    const char *cost = "";
    if (known(finding->cost_ns))
        cost = arena_printf(document->arena, " (%s%s)", finding->estimated ? "about " : "",
                            text_duration(document->arena, finding->cost_ns));
    document_add(document, BLOCK_ITEM, "%s%s: %s Fix, %s: %s", finding->id, cost, finding->evidence,
                 actors[finding->actor].words, finding->advice);
    if (finding->command)
        document_add(document, BLOCK_CODE, "%s", finding->command);
}

void view_findings(Document *document, const Findings *findings)
{
    json_t *list = set_array(document->json, "findings");
    ARRAY_EACH (finding, findings) {
        add_item(document, finding);
        json_t *object = append_object(list);
        set_text(object, "id", finding->id);
        set_text(object, "library", finding->library);
        set_figure(object, "cost_ns", finding->cost_ns);
        set_flag(object, "estimated", finding->estimated);
        set_text(object, "evidence", finding->evidence);
        set_text(object, "advice", finding->advice);
        set_text(object, "command", finding->command);
        set_text(object, "actor", actors[finding->actor].key);
    }
}
