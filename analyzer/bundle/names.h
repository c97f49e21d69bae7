/* The names that --redact hides, and their stand-ins: user1, host1, /redacted/home1, job1
 * and address1. One name always gets the same stand-in. The arena owns everything. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/map.h"

typedef enum {
    NAME_USER,
    NAME_HOST,
    NAME_HOME,
    NAME_JOB, /* these two are replaced as whole texts, and not looked for within others */
    NAME_ADDRESS,
    NAME_KIND_COUNT
} NameKind;

typedef struct {
    Arena *arena;
    Map hidden;            /* stand-ins, by name in lower case */
    ARRAY(size_t) lengths; /* of those names, longest first */
    Map whole[NAME_KIND_COUNT];
    size_t counts[NAME_KIND_COUNT];
    Map seen, done;             /* texts that were searched for homes, and that were redacted */
    Map home_parents, accounts; /* for homes.c */
} Names;

/* Learn every name before replacing any. `name` may be NULL. */
void names_learn(Names *names, NameKind kind, const char *name);
bool names_is_known(const Names *names, const char *name);

/* The text with every user, host and home in it replaced. */
const char *names_hide(Names *names, const char *text);
/* The stand-in for a whole job id or address. */
const char *names_replace(Names *names, NameKind kind, const char *text);
