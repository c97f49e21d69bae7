/* Reading back the JSON that a view wrote. A field that is absent or null reads as UNKNOWN, NULL or
 * false. The JSON keeps owning the text. */
#pragma once

#include <jansson.h>

#include "base/figure.h"

static inline int64_t field_figure(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : UNKNOWN;
}

static inline const char *field_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline bool field_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}
