/* What firstcall knows of other software, as read from causes.yaml and from the site's own file.
 * docs/causes.md describes the format. An entry holds only patterns, words and variables: nothing
 * in it is ever run. The arena that it was read into owns a table. */
#pragma once

#include "base/error.h"
#include "findings/finding.h"

typedef enum {
#define PROPERTY(constant, key) PROPERTY_##constant,
#include "findings/known/properties.def"
#undef PROPERTY
    PROPERTY_COUNT
} Property;

/* A condition holds if any value of the property fits any of the shell patterns. */
typedef struct {
    Property property;
    Strings patterns;
} Condition;

typedef ARRAY(Condition) AllOf;
typedef ARRAY(AllOf) AnyOf;

/* An empty `when` always holds, and an empty `unless` never. */
typedef struct {
    AnyOf when, unless;
} Test;

typedef struct {
    Test test;
    const char *words; /* or NULL */
    Strings links;
    ARRAY(Setting) settings;
    const char *cache_variable; /* or NULL */
    bool has_actor, replaces, saves_nothing;
    Actor actor;
} Advice;

typedef ARRAY(Advice) Advices;

typedef struct {
    const char *id, *owner, *summary, *evidence; /* `owner` may be NULL */
    Test test;
    Advices cures; /* the first whose test holds is given */
} KnownCause;

typedef struct {
    ARRAY(KnownCause) causes; /* a moment goes to the first that fits it */
    Advices advice;           /* each whose test holds is attached to a finding, in order */
} KnownTable;

const char *property_key(Property property);
/* The property whose key is the first `length` bytes, or PROPERTY_COUNT. */
Property property_named(const char *key, size_t length);

/* In read.c. `name` is for messages, which begin with it and the line. */
bool known_parse(Arena *arena, const char *name, const uint8_t *text, size_t size,
                 KnownTable *table, Error *error);

/* The file that came with firstcall. */
const char *known_shipped_path(Arena *arena);
/* NULL if the site has none. */
const char *known_site_path(Arena *arena);
bool known_read(Arena *arena, const char *path, KnownTable *table, Error *error);
/* Both files as one table, read at the first call. A file with a mistake is left out, and a notice
 * says so. */
const KnownTable *known_table(void);
