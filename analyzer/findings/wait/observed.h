/* What the rules that read samples share. A rule gives a key, such as a function or a file, to each
 * part of the wait that samples saw (a SeenPart). The parts with the same key form a Bucket, which
 * may become a finding. Buckets live in the review's scratch arena, and text in its main one. */
#pragma once

#include "base/map.h"
#include "findings/review.h"
#include "model/samples/sampled.h"

/* A part of a moment of the wait. `seen` is the moment itself, or what samples saw within it. */
typedef struct {
    const Moment *moment, *seen;
    int64_t ns;
} SeenPart;

typedef struct {
    ARRAY(SeenPart) seen_parts;
    const Moment *longest; /* of those seen */
    int64_t ns;
} Bucket;

typedef ARRAY(Bucket *) Buckets;

/* What the bucket of a seen moment is called; NULL to leave it out. */
typedef const char *BucketKey(Arena *scratch, const Moment *seen);

/* What no finding has taken yet, largest bucket first. It looks into the spans of the phases that
 * `is_opened` accepts, which may be NULL. */
Buckets buckets_gather(Review *review, BucketKey *key, bool (*is_opened)(Phase));
/* The same within one stage of the wait, without looking into spans. */
Buckets buckets_of_stage(Review *review, BucketKey *key, const Stage *stage);
/* NULL if the bucket is too small for a finding. */
Finding *bucket_finding(Review *review, const Bucket *bucket, FindingId id);
bool bucket_is_most_of(const Bucket *part, const Bucket *whole);
const char *bucket_owner_key(Arena *scratch, const Moment *seen);
/* The innermost frame that most of the bucket's time lies under, or NULL. */
const SampledStack *bucket_stack(Review *review, const Bucket *bucket);
/* "fill (libtables.so)", "Model.load (transformers)" */
const char *observed_frame(Review *review, const SampledStack *frame);
/* Adds a sentence on the calls that led to the frame, and the line of the user's script. */
void observed_say_callers(Review *review, Finding *finding, const SampledStack *frame);
/* Adds a sentence on the span or the other program that the bucket lay in, if it did. */
void observed_say_place(Review *review, Finding *finding, const Bucket *bucket);
