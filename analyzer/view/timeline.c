#include "view/timeline.h"

#include "view/values.h"

void view_timeline(Document *document, const Process *process, const char *label)
{
    if (!document->timelines)
        return;
    json_t *timeline = append_object(document->timelines);
    set_text(timeline, "label", label);
    set_figure(timeline, "pid", process->trace->pid);
}

void view_run_timelines(Document *document, const Run *run)
{
    view_timeline(document, run->subject, NULL);
}
