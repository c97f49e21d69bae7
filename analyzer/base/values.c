#include "base/values.h"

#include "base/text.h"

json_t *value_figure(int64_t figure)
{
    return known(figure) ? json_integer(figure) : json_null();
}

json_t *value_text(const char *text)
{
    if (!text)
        return json_null();
    Arena scratch = {0};
    json_t *value = json_string(text_utf8(&scratch, text));
    arena_free(&scratch);
    return value;
}

json_t *value_texts(const Strings *texts)
{
    json_t *array = json_array();
    ARRAY_EACH (text, texts)
        json_array_append_new(array, value_text(*text));
    return array;
}

/* A command's number rises only if one of its keys is removed or changes its meaning. */
static int schema_of(const char *command)
{
    return text_equal(command, "report") || text_equal(command, "try") ? 2 : 1;
}

json_t *value_root(const char *command)
{
    return json_pack("{s:i, s:s, s:s}", "schema", schema_of(command), "command", command, "version",
                     FIRSTCALL_VERSION);
}

json_t *set_array(json_t *object, const char *key)
{
    json_t *array = json_array();
    set_value(object, key, array);
    return array;
}

json_t *set_object(json_t *object, const char *key)
{
    json_t *child = json_object();
    set_value(object, key, child);
    return child;
}

json_t *append_object(json_t *array)
{
    json_t *child = json_object();
    json_array_append_new(array, child);
    return child;
}
