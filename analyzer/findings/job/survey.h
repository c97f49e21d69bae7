/* Many jobs, ranked by the node time that their start-ups cost. A job holds all its hosts until the
 * rank that sets its pace is ready, so each figure is that rank's wait, times the hosts. The arena
 * owns everything. */
#pragma once

#include "findings/finding.h"
#include "load/load.h"

typedef struct {
    const char *name;    /* a program's or a library's path, a package, or a finding's id */
    const char *library; /* of a finding, or NULL */
    int64_t job_count, node_ns;
    size_t last_job;
    /* A finding's, from the job that it cost most. */
    int64_t most_node_ns;
    const char *directory;
    Finding example;
} SurveyEntry;

typedef ARRAY(SurveyEntry) SurveyEntries; /* costliest first */

typedef struct {
    const char *id, *directory, *exe;
    int64_t rank_count, host_count, startup_ns, wait_ns, node_ns;
    bool finished;
} SurveyJob;

typedef struct {
    int64_t node_ns;
    bool is_quick;           /* every job's verdict is that there is nothing to fix */
    size_t open_ended_count; /* jobs whose time after their last set-up work is left out */
    size_t sampled_count;    /* jobs whose hosts were counted from a sample of their ranks */
    ARRAY(SurveyJob) jobs;   /* costliest first */
    SurveyEntries programs, libraries, packages, findings;
} Survey;

Survey *survey_build(Arena *arena, const SiteJobs *site, const Selection *selection);
