/* The rules about a job as a whole, one file each. Each runs on every rank that is reviewed, before
 * the rules of a single process, so that those do not count its time. For each rule one rank is
 * chosen to report: only that rank's finding gets text, and the other ranks' findings are dropped.
 * Findings live in the review's arena. */
#pragma once

#include "findings/review.h"
#include "job/job.h"

typedef void JobRule(Review *review, const Job *job, const Rank *rank);

JobRule job_rule_late_rank, job_rule_straggler, job_rule_gpu_sharing;
/* The ranks that report straggler and gpu-sharing, or NULL. Lateness.waiter reports late-rank. */
const Rank *job_worst_straggler(const Job *job);
const Rank *job_most_queued(const Job *job);
/* On a late rank, takes the time that made it late. */
void job_claim_lateness(Review *review, const Job *job, const Rank *rank);

/* What late-rank and straggler share, in behind.c. */
/* Stakes what the rank spent beyond the median one, until that time on its own clock. */
void behind_claim(Review *review, Claim *claim, const Job *job, const Rank *rank, int64_t end_ns);
/* Stakes up to `ns` of the scripts and launchers before the rank. */
void behind_claim_wrappers(Review *review, Claim *claim, int64_t ns);
/* "constructors in libfabric.so" */
const char *behind_activity(Arena *arena, const Rank *rank);
/* Names the owner, and adds to the evidence what the rank spent on it beside the median one. */
void behind_blame(Arena *arena, const Job *job, const Rank *rank, const char *who,
                  Finding *finding);
void behind_name_others(Arena *arena, const Job *job, const Rank *rank, Finding *finding);
void behind_advise(Arena *arena, const Job *job, const Rank *rank, Finding *finding);
