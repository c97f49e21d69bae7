/* A process's spans and phases on a time axis, for the formats that draw them. The view_
 * functions do nothing unless the document has `timelines`, which owns what they add.
 *
 * A timeline is a JSON object. Its times count from the process's exec, which `offset_ns` places
 * among the others. A field that does not apply is left out.
 *
 *   label, program, command, host, pid, startup_ns, end_ns, finished, omitted_spans
 *   is_whole_run  start-up's end could not be seen, and startup_ns runs to the exit
 *   focus_ns      where its own part of the wait ends
 *   phase_labels  by key
 *   threads[]     their ids
 *   paths[]       of the libraries; `library` below is an index into it
 *   marks[]       name, at_ns
 *   spans[]       parents first: name, subject, phase, library, thread, parent, start_ns, end_ns,
 *                 facts, is_step (of loading a library; not a call)
 *   pieces[]      the budget in order of time: phase, library, start_ns, end_ns, estimated, span
 *                 (of an estimate, or of firstcall's own time), outside (of any span), mixed (brief
 *                 ones run together)
 *
 * Unless it is whole, it also has the tables libraries[], calls[] and kernels[], and the trees
 * tree[], imports[] and flame[], each in rows with a depth. The timeline of a wait's subject has
 * `wait`, whose times count from its own start:
 *
 *   offset_ns, total_ns, end_ns (of the run), finished, is_whole_run, command
 *   programs[]    parents first: name, parent, is_subject, forked, count, lifetime_ns, lives[], and
 *                 the first one's pid and command
 *   moments[]     to the end of the run: phase, owner, owner_kind, library, start_ns, end_ns, row
 *                 (in programs[]), program and relation (that it is booked to), estimated,
 *                 outside, mixed (a sum of brief ones near that time) */
#pragma once

#include "document/document.h"
#include "load/run.h"

enum {
    TIMELINE_PROCESSES = 256,      /* the most that view_run_timelines() adds */
    TIMELINE_WHOLE_MOMENTS = 6000, /* beyond these, even a whole timeline adds up brief ones */
    /* Unless whole timelines are wanted, so that a page can be mailed: */
    TIMELINE_SPANS = 2000,     /* the longest of start-up, of each of the first two timelines */
    TIMELINE_EXTRA_SPANS = 500 /* the same for any others */
};

/* The label is like "A" or "rank 3", or NULL. Its exec is lined up with the first timeline's. */
void view_timeline(Document *document, const Process *process, int64_t wait_end_ns,
                   const char *label);
/* The run's subject, with its wait. */
void view_wait_timeline(Document *document, const Run *run, const char *label);
/* The same and, where whole timelines are wanted, the other processes on the same clock. */
void view_run_timelines(Document *document, const Run *run);

/* The part of a process's life that a timeline concentrates on: up to the end of the wait. */
typedef struct {
    const Process *process;
    int64_t end_ns;
    Tally tally, later;
} Focus;

/* The parts of a timeline, each in a file of its own. */
void timeline_set_spans(json_t *timeline, const Focus *focus, size_t most_spans);
/* Gives the timeline to the sink with all its spans and pieces, a few at a time. */
void timeline_stream_spans(json_t *timeline, const Focus *focus, const TimelineSink *sink);
void timeline_set_tables(json_t *timeline, const Focus *focus, size_t most_rows);
void timeline_set_trees(json_t *timeline, const Focus *focus);
void timeline_set_wait(json_t *timeline, const Wait *wait, size_t most_moments);
void timeline_set_flame(json_t *timeline, const Wait *wait);
/* Short enough for a label. */
const char *timeline_kernel_name(Arena *arena, const TraceKernel *kernel);
