/* The steps of process_build(), one file each, in the order that they run. */
#pragma once

#include "model/process/process.h"

void build_libraries(Arena *arena, Process *process);
void build_directories(Arena *arena, Process *process);
void build_calls(Arena *arena, Process *process);
/* Finds the first CUDA call and the end of start-up. */
void build_milestones(Process *process);
void build_span_phases(Arena *arena, Process *process);
/* The library that a span's own time is charged to, or NULL. */
const Library *span_charged_library(const Process *process, const Span *span);
void build_timeline(Arena *arena, Process *process);
/* Moves what eager loading hid in context creation to the libraries that it loaded. */
void build_eager(Arena *arena, Process *process);
void build_unpacking(Arena *arena, Process *process);
void build_notes(Arena *arena, Process *process, const Origin *origin);
