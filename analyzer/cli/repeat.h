/* The options that `compare --exec` and `try` share. */
#pragma once

#include "cli/window.h"
#include "compare/comparison.h"
#include "repeat/session.h"

/* clang-format off */
#define OPTION_PATIENCE \
    {"patience", 0, "TIME", "with --stop-after-startup: also stop if nothing new loads for TIME"}
#define OPTIONS_REPEAT(usual_limit) \
    {"runs", 'n', "N", "run each side at most N times, after a warm-up (default: 1000)"}, \
    {"time-limit", 't', "TIME", "stop after TIME, such as 90s or 5m (default: " usual_limit ")"}, \
    {"cold", 0, NULL, "evict the program's files before each run, and give it a fresh JIT cache"}, \
    {"stop-after-startup", 's', NULL, "end each run, and all it started, once start-up is over"}, \
    OPTION_PATIENCE, \
    {"no-sample", 0, NULL, "do not sample the command's processes"}, \
    {"mode", 'm', "MODE", "audit or preload (default: audit, where it is safe)"}, \
    {"keep", 'k', "DIR", "keep the recordings in DIR; for a job, one that all its nodes share"}
/* clang-format on */

/* Gives 0 if --patience was not given. */
bool repeat_read_patience(const Arguments *arguments, int64_t *ns, Error *error);
bool repeat_read_options(const Arguments *arguments, RepeatOptions *options, Error *error);
/* The first of those options that was given, or NULL. */
const char *repeat_any_option(const Arguments *arguments);
/* Reads "10%" or "200ms". NULL gives no threshold. */
bool repeat_read_threshold(const char *text, Threshold *threshold, Error *error);
/* Says on stderr how often a command may run, and what follows from that. */
void repeat_announce(const char *how_often, const RepeatOptions *options);
