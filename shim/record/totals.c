#include "record/totals.h"

#include "base/text.h"
#include "record/context.h"
#include "record/library.h"
#include "record/module.h"
#include "record/recorder.h"
#include "record/sampling.h"
#include "record/span.h"
#include "record/writer.h"

enum {
    SLOW_CALL_NS = 100000,
    SLOW_CALLS_WRITTEN = 16, /* of each entry point after start-up, and then only new records */
    FIRST_INTERVAL_NS = 250000000
};

static LARGE Usage usages[FORMAT_ENTRIES];
static uint16_t usage_count;
static int64_t due_ns, interval_ns;

static Usage *usage_for(const Entry *entry, Role role)
{
    for (uint16_t id = 1; id <= usage_count; id++)
        if (usages[id].entry == entry)
            return &usages[id];
    if (usage_count + 1 == FORMAT_ENTRIES)
        return NULL;
    usage_count++;
    bool blocking = role >= ROLE_UPLOAD && role <= ROLE_FREE && !text_find(entry->name, "Async");
    usages[usage_count] =
        (Usage){.entry = entry, .id = usage_count, .role = (uint8_t)role, .waits = blocking};
    return &usages[usage_count];
}

Usage *totals_usage(Hook *hook, Role role)
{
    return hook->usage ? hook->usage : (hook->usage = usage_for(hook->entry, role));
}

Thread *totals_prepare(Call *call, Role role)
{
    Thread *thread = recorder_enter();
    if (!thread)
        return NULL;
    span_abandon_stale(thread, call);
    Hook *hook = call->hook;
    Usage *usage = hook->usage ? hook->usage : usage_for(hook->entry, role);
    if (usage) {
        hook->tally_offset = (uintptr_t)((char *)tally_of(thread, usage) - (char *)thread);
        __atomic_store_n(&hook->usage, usage, __ATOMIC_RELEASE);
    }
    recorder_leave(thread);
    return usage ? thread : NULL;
}

uint32_t usage_announce(Usage *usage)
{
    if (!usage->announced) {
        usage->announced = true;
        writer_begin(RECORD_ENTRY);
        writer_number(usage->id);
        writer_number(usage->entry->api);
        writer_number(usage->role);
        writer_text(usage->entry->name);
        writer_end();
    }
    return usage->id;
}

bool usage_is_slow_call(const Usage *usage, int64_t duration_ns)
{
    if (duration_ns < SLOW_CALL_NS)
        return false;
    if (duration_ns > usage->longest_written + usage->longest_written / 4)
        return true;
    return (!recorder.work_began || usage->spans_written < SLOW_CALLS_WRITTEN) && writer_has_room();
}

void usage_note_span(Usage *usage, int64_t duration_ns)
{
    usage->spans_written++;
    if (duration_ns > usage->longest_written)
        usage->longest_written = duration_ns;
}

static void write_call_totals(Usage *usage, int64_t now_ns)
{
    uint64_t sums[CALL_TOTAL_COUNT] = {[CALLS_UNTIMED_NS] = 1};
    Thread *thread;
    for (uint32_t id = 1; (thread = thread_by_id(id)); id++) {
        const uint64_t *totals = tally_of(thread, usage)->totals;
        sums[CALLS_UNTIMED_NS] += sampling_untimed_ns(tally_of(thread, usage), now_ns);
        for (int i = 0; i < CALL_TOTAL_COUNT; i++)
            if (i != CALLS_LONGEST_NS)
                sums[i] += totals[i];
            else if (totals[i] > sums[i])
                sums[i] = totals[i];
    }
    /* A call is counted when it begins and timed when it ends: either is a change. */
    uint64_t progress = sums[CALLS_MADE] + sums[CALLS_TIMED] + (usage->first_ns != 0);
    if (progress == usage->count_written)
        return;
    usage->count_written = progress;
    usage_announce(usage);
    writer_begin(RECORD_CALL_TOTALS);
    writer_number(usage->id);
    writer_number((uint64_t)usage->first_ns);
    for (int i = 0; i < CALL_TOTAL_COUNT; i++)
        writer_number(sums[i]);
    writer_end();
}

uint64_t totals_driver_launches(void)
{
    uint64_t launches = 0;
    Thread *thread;
    for (const Usage *usage = usages + 1; usage <= usages + usage_count; usage++)
        if (usage->role == ROLE_LAUNCH && usage->entry->api == API_DRIVER)
            for (uint32_t id = 1; (thread = thread_by_id(id)); id++)
                launches += tally_of(thread, usage)->totals[CALLS_MADE];
    return launches;
}

bool totals_are_due(int64_t now_ns)
{
    return now_ns >= due_ns;
}

void totals_write(Thread *thread)
{
    for (uint16_t id = 1; id <= usage_count; id++)
        write_call_totals(&usages[id], thread->entered_ns);
    library_write_totals();
    EACH_MODULE (module)
        if (module->write_totals)
            module->write_totals();
    if (!writer_has_room())
        WARN_ONCE("The recording reached its size limit. After that, only first calls, new longest "
                  "calls and totals were kept.");
    recorder_mark(thread, MARK_TOTALS);
    if (totals_are_due(thread->entered_ns)) {
        interval_ns = interval_ns ? 2 * interval_ns : FIRST_INTERVAL_NS;
        due_ns = thread->entered_ns + interval_ns;
    }
}

void totals_forget(void)
{
    for (Usage *usage = usages + 1; usage <= usages + usage_count; usage++)
        *usage = (Usage){
            .entry = usage->entry, .id = usage->id, .role = usage->role, .waits = usage->waits};
    due_ns = interval_ns = 0;
    EACH_MODULE (module)
        if (module->forget)
            module->forget();
}
