/* Cures for the load on a file server. Only a command's first run finds the node's file system
 * cache cold, and a plain user cannot empty that cache. So such a cure is run warm, which shows
 * that it works and how many look-ups it saves, and its time for a cold node is predicted from the
 * first run. */
#pragma once

#include "try/cure.h"

/* Adds a cure from the first run, unless the repeats show most of its cost too. */
void server_add_cure(Arena *arena, Cures *cures, Cure cure, const Run *first);
/* How many fewer paths one node asks file servers for. */
int64_t server_lookups_saved(const Run *as_is, const Run *cured);
/* The most that it saves a cold node, less what it was seen to cost a warm one; 0 if that is under
 * a tenth of the wait. */
int64_t server_cold_saving_ns(const Cure *cure);
/* Makes an image of the command's typical run, in the cure's directory. */
bool server_prepare_image(Arena *arena, const Benchmark *command, Cure *cure, Error *error);
/* The words with an image's script before the program: after the launcher, in a job. */
Strings server_with_script(Arena *arena, const Strings *words, const Cure *cure,
                           const char *script);
