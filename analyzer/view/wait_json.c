/* The `wait` key of a report. report.schema.json describes it. */
#include "base/values.h"
#include "view/wait.h"

static void set_shares(json_t *object, const char *key, const Shares *shares);

static void add_share(json_t *list, const Share *share)
{
    json_t *object = append_object(list);
    set_text(object, "phase", phase_words[share->phase].key);
    set_text(object, "owner_kind", owner_kind_key(share->owner.kind));
    set_text(object, "owner", share->owner.kind ? share->owner.name : NULL);
    set_text(object, "library", share->owner.library);
    set_figure(object, "ns", share->ns);
    set_flag(object, "estimated", share->estimated_ns > 0);
    set_figure(object, "estimated_ns", share->estimated_ns);
    set_figure(object, "queued_ns", share->queued_ns);
    if (share->parts)
        set_shares(object, "parts", &share->parts->shares);
}

static void set_shares(json_t *object, const char *key, const Shares *shares)
{
    json_t *list = set_array(object, key);
    ARRAY_EACH (share, shares)
        add_share(list, share);
}

void view_wait_json(Document *document, const Wait *wait)
{
    json_t *object = set_object(document->json, "wait");
    set_figure(object, "total_ns", wait->total_ns);
    set_text(object, "from", wait->window.from == FROM_EXEC ? "exec" : "launch");
    set_text(object, "until", wait->window.text);
    set_text(object, "ends_at", window_end_key(wait->end.kind));
    set_text(object, "sign", steady_sign_key(wait->steady.sign));
    set_flag(object, "stopped", known(wait->stopped_ns));
    set_figure(object, "queued_ns", wait->tally.queued_ns);
    set_figure(object, "pid", wait->subject->trace->pid);
    set_figure(object, "unexplained_ns", wait->tally.unexplained_ns);
    set_shares(object, "shares", &wait->tally.shares);
    json_t *programs = set_array(object, "programs");
    ARRAY_EACH (group, &wait->programs) {
        json_t *program = append_object(programs);
        set_text(program, "name", group->name);
        set_text(program, "phase", phase_words[group->relation].key);
        set_text(program, "started_by", group->started_by);
        set_figure(program, "count", group->count);
        set_figure(program, "lifetime_ns", group->lifetime_ns);
        set_figure(program, "waited_ns", group->waited_ns);
    }
    json_t *after = set_object(object, "after");
    set_figure(after, "total_ns", wait->run_end_ns - wait->end_ns);
    set_shares(after, "shares", &wait->later.shares);
}
