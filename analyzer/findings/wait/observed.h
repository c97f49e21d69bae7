/* What the rules that read samples share. A rule gives a key, such as a function or a file, to each
 * part of the wait that samples saw (a Glimpse). The parts with the same key form a Heap, which may
 * become a finding. Heaps live in the review's scratch arena, and text in its main one. */
#pragma once

#include "base/map.h"
#include "findings/review.h"
#include "model/samples/sampled.h"

/* A part of a moment of the wait. `seen` is the moment itself, or what samples saw within it. */
typedef struct {
    const Moment *moment, *seen;
    int64_t ns;
} Glimpse;

typedef struct {
    ARRAY(Glimpse) glimpses;
    const Moment *longest; /* of those seen */
    int64_t ns;
} Heap;

typedef ARRAY(Heap *) Heaps;

/* What the heap of a seen moment is called; NULL to leave it out. */
typedef const char *HeapKey(Arena *scratch, const Moment *seen);

/* What no finding has taken yet, largest heap first. It looks into the spans of the phases that
 * `is_opened` accepts, which may be NULL. */
Heaps heaps_gather(Review *review, HeapKey *key, bool (*is_opened)(Phase));
/* The same within one stage of the wait, without looking into spans. */
Heaps heaps_of_stage(Review *review, HeapKey *key, const Stage *stage);
/* NULL if the heap is too small for a finding. */
Finding *heap_finding(Review *review, const Heap *heap, FindingId id);
bool heap_is_most_of(const Heap *part, const Heap *whole);
const char *heap_owner_key(Arena *scratch, const Moment *seen);
/* The innermost frame that most of the heap's time lies under, or NULL. */
const SampledStack *heap_stack(Review *review, const Heap *heap);
/* "fill (libtables.so)", "Model.load (transformers)" */
const char *observed_frame(Review *review, const SampledStack *frame);
/* Adds a sentence on the calls that led to the frame, and the line of the user's script. */
void observed_say_callers(Review *review, Finding *finding, const SampledStack *frame);
/* Adds a sentence on the span or the other program that the heap lay in, if it did. */
void observed_say_place(Review *review, Finding *finding, const Heap *heap);
