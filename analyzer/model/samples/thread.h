/* The steps from a thread's samples to its sightings, which are in order and do not overlap. */
#pragma once

#include "model/samples/sampled.h"

/* One launcher's samples, and what has been made of each thread so far, by its index. */
typedef struct {
    Arena *arena;
    const Samples *samples;
    Sightings **own, **followed;
} Sight;

/* What the thread itself did. */
const Sightings *sightings_own(Sight *sight, const SampledThread *thread);
/* The same, with each wait for another thread replaced by what that one was doing. */
const Sightings *sightings_followed(Sight *sight, const SampledThread *thread);
/* The first that ends after that time; it may be the end of the array. */
const Sighting *sightings_after(const Sightings *sightings, int64_t ns);
/* The part of a sighting that lies between two times. */
Sighting sighting_cut(const Sighting *sighting, int64_t start_ns, int64_t end_ns);

/* Loops over those that overlap a stretch. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is being declared */
#define SIGHTINGS_BETWEEN(each, sightings, from_ns, to_ns)                                         \
    for (const Sighting *each = sightings_after(sightings, from_ns);                               \
         (each) && (each) < (sightings)->items + (sightings)->count && (each)->start_ns < (to_ns); \
         (each)++)
/* NOLINTEND(bugprone-macro-parentheses) */
