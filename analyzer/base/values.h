/* JSON values as every view writes them: what is unknown is null, and text is valid UTF-8. Each
 * function returns a new reference. */
#pragma once

#include <jansson.h>

#include "base/array.h"
#include "base/figure.h"

json_t *value_figure(int64_t figure);
json_t *value_text(const char *text);
json_t *value_texts(const Strings *texts);
/* The top-level object of a command's output, with `schema`, `command` and `version` set. */
json_t *value_root(const char *command);

static inline void set_value(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

static inline void set_figure(json_t *object, const char *key, int64_t figure)
{
    set_value(object, key, value_figure(figure));
}

static inline void set_text(json_t *object, const char *key, const char *text)
{
    set_value(object, key, value_text(text));
}

static inline void set_flag(json_t *object, const char *key, bool flag)
{
    set_value(object, key, json_boolean(flag));
}

/* These three return the new, empty container, which its parent owns. */
json_t *set_array(json_t *object, const char *key);
json_t *set_object(json_t *object, const char *key);
json_t *append_object(json_t *array);
