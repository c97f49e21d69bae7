/* A YAML document, read with libyaml, and the checks of its shape. Every failure names the file and
 * the line. Text that is taken from it lives in the arena. */
#pragma once

#include <stdint.h>
#include <yaml.h>

#include "base/array.h"
#include "base/error.h"

typedef struct {
    Arena *arena;
    const char *name;
    Error *error;
    yaml_document_t yaml;
} YamlFile;

typedef const yaml_node_t YamlNode;
typedef ARRAY(YamlNode *) YamlNodes;

enum {
    YAML_MOST_ITEMS = 200 /* of any one list or mapping */
};

/* After success, yaml_file_close() must follow. `*root` is NULL for a file with nothing in it. */
bool yaml_file_open(YamlFile *file, const uint8_t *text, size_t size, YamlNode **root);
void yaml_file_close(YamlFile *file);

/* Sets the error, and returns false. */
__attribute__((format(printf, 3, 4))) bool yaml_mistake(const YamlFile *file, YamlNode *node,
                                                        const char *format, ...);

/* A list's items; none for NULL or an empty value; and otherwise the node itself. */
bool yaml_items(YamlFile *file, YamlNode *node, YamlNodes *items);
/* A mapping's keys and values. A key that is there twice is a mistake. */
bool yaml_pairs(YamlFile *file, YamlNode *node, YamlNodes *keys, YamlNodes *values);
/* The value of each of `count` keys, or NULL. Any other key is a mistake. */
bool yaml_fields(YamlFile *file, YamlNode *node, const char *const *keys, size_t count,
                 YamlNode **values);
/* Text on one line, trimmed, and not empty. A NULL node leaves `text` as it is. */
bool yaml_text(const YamlFile *file, YamlNode *node, const char **text);
/* The same for yes or no. */
bool yaml_flag(const YamlFile *file, YamlNode *node, bool *flag);
/* Whether nothing, `~` or `null` stands there. */
bool yaml_is_empty(YamlNode *node);
