/* cuBLASLt unpacks a cubin into memory just before it hands it to the driver, in code that no hook
 * sees. That takes two to three times as long as the load itself. So up to that much of the
 * program's time before such a load is estimated to be part of it. */
#include "base/text.h"
#include "model/process/build.h"

enum {
    MOST_TIMES_THE_LOAD = 3
};

static bool loads_unpacked_image(const Piece *piece)
{
    const Span *span = piece->span;
    return span_is(span, ROLE_MODULE) && span->start_ns == piece->start_ns && !span->library &&
           span->caller && text_starts_with(text_basename(span->caller->path), "libcublasLt.");
}

static void split_last(Arena *arena, Process *process, const Span *load)
{
    Piece *last = &process->timeline.items[process->timeline.count - 1];
    int64_t whole_ns = last->end_ns - last->start_ns;
    int64_t ns = smaller(whole_ns, figure_share(load->net_ns, MOST_TIMES_THE_LOAD, 1));
    if (last->phase != PHASE_PROGRAM || ns <= 0)
        return;
    Piece part = {last->end_ns - ns,
                  last->end_ns,
                  known(last->cpu_ns) ? figure_share(last->cpu_ns, ns, whole_ns) : UNKNOWN,
                  figure_share(last->major_faults, ns, whole_ns),
                  PHASE_DEVICE_CODE,
                  .estimated = true,
                  .library = process_library(process, load->caller)};
    last->end_ns -= ns;
    last->cpu_ns -= or_zero(part.cpu_ns);
    last->major_faults -= part.major_faults;
    *(ns == whole_ns ? last : ARRAY_PUSH(arena, &process->timeline)) = part;
}

void build_unpacking(Arena *arena, Process *process)
{
    if (!process_find_library(process, "libcublasLt."))
        return;
    Pieces old = process->timeline;
    process->timeline = (Pieces){0};
    ARRAY_EACH (piece, &old) {
        if (process->timeline.count && loads_unpacked_image(piece))
            split_last(arena, process, piece->span);
        *ARRAY_PUSH(arena, &process->timeline) = *piece;
    }
}
