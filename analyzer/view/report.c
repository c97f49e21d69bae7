#include "view/report.h"

#include "base/text.h"
#include "base/values.h"
#include "model/process/module.h"
#include "model/process/names.h"
#include "view/notes.h"
#include "view/timeline.h"
#include "view/wait.h"
#include "view/words.h"

static void add_fact(Arena *arena, Strings *facts, const char *label, const char *value)
{
    if (value && *value)
        *ARRAY_PUSH(arena, facts) = arena_printf(arena, "%s%s", label, value);
}

static void view_context(Document *document, const Run *run)
{
    Arena *arena = document->arena;
    const Process *process = run->subject;
    const Trace *trace = process->trace;
    Strings facts = {0};
    add_fact(arena, &facts, "",
             arena_printf(arena, "pid %lld on %s", (long long)trace->pid, process->host));
    add_fact(arena, &facts, "rank ",
             known(process->rank) ? text_count(arena, process->rank) : NULL);
    add_fact(arena, &facts, "glibc ", process_fact(process, "glibc"));
    add_fact(arena, &facts, "Python ", process->python.version);
    if (trace->devices.count)
        add_fact(arena, &facts,
                 trace->devices.count > 1 ? arena_printf(arena, "%zu x ", trace->devices.count)
                                          : "",
                 trace->devices.items[0]->name);
    add_fact(arena, &facts, "CUDA driver ", process_driver_version(arena, process));
    add_fact(arena, &facts, "runtime ", process_runtime_version(arena, process));
    add_fact(arena, &facts, "module loading ", process_loading_mode(process));
    document_add(document, BLOCK_HEADING, "About this run");
    document_add(document, BLOCK_NOTE, "%s", words_command(arena, process));
    document_add(document, BLOCK_NOTE, "%s.", text_join(arena, &facts, ", "));
    if (trace->mode != MODE_LAUNCHER) {
        const char *whole = words_whole_run(arena, process);
        document_add(document, BLOCK_NOTE, "%s%s%s",
                     trace->mode == MODE_AUDIT ? "Recorded in audit mode. " : "",
                     view_wait_bounds(arena, run->wait),
                     whole ? arena_printf(arena, " The whole run took %s.", whole) : "");
    }
    ARRAY_EACH (note, &process->method_notes)
        document_add(document, BLOCK_NOTE, "%s", *note);
}

/* The subject, and then every other process that has a file. */
static json_t *process_item(const void *context, size_t index)
{
    const ProcessTree *tree = context;
    const Node *node = index ? tree->nodes.items[index - 1] : tree->subject;
    Arena scratch = {0};
    const Process *process =
        index && node == tree->subject ? NULL : tree_open(&scratch, tree, node);
    json_t *item = process ? view_process_json(&scratch, process) : NULL;
    arena_free(&scratch);
    return item;
}

void view_report(Document *document, const Run *run, const Findings *findings,
                 ReportOptions options)
{
    const Wait *wait = run->wait;
    Verdict verdict = verdict_of(wait, NULL, findings);
    const char *answer = view_wait_lead(document->arena, wait, NULL, &verdict);
    document->json = value_root(document->command);
    set_text(document->json, "summary", answer);
    document_add(document, BLOCK_LEAD, "%s", answer);
    view_wait_reply(document, wait, &verdict, findings);
    view_caveats(document, wait, &run->subject->notes);
    view_caveats(document, wait, &wait->notes);
    view_caveats(document, wait, &run->notes);
    document_add(document, BLOCK_HEADING, "The start, by phase");
    view_wait_budget(document, wait, &verdict);
    view_wait_detail(document, wait, options.rows);
    view_detail(document, wait, options.rows);
    view_context(document, run);
    view_run_timelines(document, run);
    set_value(document->json, "notes", value_texts(&run->notes));
    json_t *notes = json_object_get(document->json, "notes");
    ARRAY_EACH (note, &wait->notes)
        json_array_append_new(notes, value_text(*note));
    set_array(document->json, "processes");
    document->lazy = (LazyArray){"processes", run->tree.nodes.count + 1, &run->tree, process_item};
}
