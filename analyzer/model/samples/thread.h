/* The steps from a thread's samples to its observations, which are in order and do not overlap. */
#pragma once

#include "model/samples/sampled.h"

/* One launcher's samples, and what has been made of each thread so far, by its index. */
typedef struct {
    Arena *arena;
    const Samples *samples;
    Observations **own, **followed;
} Observer;

/* What the thread itself did. */
const Observations *observations_own(Observer *observer, const SampledThread *thread);
/* The same, with each wait for another thread replaced by what that one was doing. */
const Observations *observations_followed(Observer *observer, const SampledThread *thread);
/* The first observation that ends after that time; it may be the end of the array. */
const Observation *observations_after(const Observations *observations, int64_t ns);
/* The part of an observation that lies between two times. */
Observation observation_cut(const Observation *observation, int64_t start_ns, int64_t end_ns);

/* Loops over the observations that overlap a stretch. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is being declared */
#define OBSERVATIONS_BETWEEN(each, observations, from_ns, to_ns)              \
    for (const Observation *each = observations_after(observations, from_ns); \
         (each) && (each) < (observations)->items + (observations)->count &&  \
         (each)->start_ns < (to_ns);                                          \
         (each)++)
/* NOLINTEND(bugprone-macro-parentheses) */
