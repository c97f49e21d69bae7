#include "findings/known/document.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"

#define QUOTE_HINT "put quotes around text that begins with * [ { or !, or holds ': '"

bool yaml_mistake(const YamlFile *file, YamlNode *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *what = arena_vprintf(file->arena, format, arguments);
    va_end(arguments);
    return FAIL(file->error, "%s:%zu: %s", file->name, node->start_mark.line + 1, what);
}

static bool fail_to_parse(const YamlFile *file, const yaml_parser_t *parser, const uint8_t *text,
                          size_t size)
{
    const char *problem = parser->problem ? parser->problem : "cannot be read";
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 1;
        for (size_t i = 0; i < parser->problem_offset && i < size; i++)
            line += text[i] == '\n';
        return FAIL(file->error, "%s:%zu: %s; save the file as UTF-8", file->name, line, problem);
    }
    size_t line = parser->problem_mark.line + 1, begun = parser->context_mark.line + 1;
    return FAIL(file->error, "%s:%zu: %s%s; indent with spaces, and " QUOTE_HINT, file->name, line,
                problem,
                parser->context && begun != line
                    ? arena_printf(file->arena, ", %s from line %zu", parser->context, begun)
                    : "");
}

static bool has_no_more(const YamlFile *file, yaml_parser_t *parser, const uint8_t *text,
                        size_t size)
{
    yaml_document_t next;
    if (!yaml_parser_load(parser, &next))
        return fail_to_parse(file, parser, text, size);
    YamlNode *root = yaml_document_get_root_node(&next);
    bool is_end = !root || yaml_is_empty(root) ||
                  yaml_mistake(file, root, "a second document begins here; remove the ---");
    yaml_document_delete(&next);
    return is_end;
}

bool yaml_file_open(YamlFile *file, const uint8_t *text, size_t size, YamlNode **root)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return FAIL(file->error, "%s: out of memory", file->name);
    yaml_parser_set_input_string(&parser, text, size);
    bool loaded =
        yaml_parser_load(&parser, &file->yaml) || fail_to_parse(file, &parser, text, size);
    bool whole = loaded && has_no_more(file, &parser, text, size);
    yaml_parser_delete(&parser);
    if (whole)
        *root = yaml_document_get_root_node(&file->yaml);
    else if (loaded)
        yaml_file_close(file);
    return whole;
}

void yaml_file_close(YamlFile *file)
{
    yaml_document_delete(&file->yaml);
}

static const char *raw_text(YamlNode *node)
{
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

bool yaml_is_empty(YamlNode *node)
{
    const char *text = raw_text(node);
    return text && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (!*text || text_equal(text, "~") || !strcasecmp(text, "null"));
}

static bool add_node(YamlFile *file, YamlNodes *nodes, int index)
{
    YamlNode *node = yaml_document_get_node(&file->yaml, index);
    *ARRAY_PUSH(file->arena, nodes) = node;
    return nodes->count <= YAML_MOST_ITEMS ||
           yaml_mistake(file, node, "a list may have at most %d items", YAML_MOST_ITEMS);
}

bool yaml_items(YamlFile *file, YamlNode *node, YamlNodes *items)
{
    *items = (YamlNodes){0};
    if (!node || yaml_is_empty(node))
        return true;
    if (node->type != YAML_SEQUENCE_NODE) {
        *ARRAY_PUSH(file->arena, items) = node;
        return true;
    }
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++)
        if (!add_node(file, items, *item))
            return false;
    return true;
}

bool yaml_pairs(YamlFile *file, YamlNode *node, YamlNodes *keys, YamlNodes *values)
{
    *keys = *values = (YamlNodes){0};
    if (node->type != YAML_MAPPING_NODE)
        return yaml_mistake(file, node, "expected lines of 'key: value' here");
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        YamlNode *key = yaml_document_get_node(&file->yaml, pair->key);
        if (!raw_text(key))
            return yaml_mistake(file, key, "a key must be a word");
        ARRAY_EACH (earlier, keys)
            if (text_equal(raw_text(*earlier), raw_text(key)))
                return yaml_mistake(file, key, "'%s' is already on line %zu", raw_text(key),
                                    (*earlier)->start_mark.line + 1);
        if (!add_node(file, keys, pair->key) || !add_node(file, values, pair->value))
            return false;
    }
    return true;
}

bool yaml_fields(YamlFile *file, YamlNode *node, const char *const *keys, size_t count,
                 YamlNode **values)
{
    YamlNodes given, contents;
    if (!yaml_pairs(file, node, &given, &contents))
        return false;
    for (size_t at = 0; at < count; at++)
        values[at] = NULL;
    for (size_t i = 0; i < given.count; i++) {
        size_t at = 0;
        while (at < count && strcasecmp(keys[at], raw_text(given.items[i])) != 0)
            at++;
        if (at == count || values[at])
            return yaml_mistake(
                file, given.items[i], "'%s' is not a key here; these are, once each: %s",
                raw_text(given.items[i]),
                text_join(file->arena, &(Strings){(const char **)keys, count, 0}, ", "));
        values[at] = contents.items[i];
    }
    return true;
}

bool yaml_text(const YamlFile *file, YamlNode *node, const char **text)
{
    if (!node)
        return true;
    if (!raw_text(node))
        return yaml_mistake(file, node, "expected text here; " QUOTE_HINT);
    char *copy = arena_strdup(file->arena, raw_text(node)), *end = copy;
    for (const char *next = copy; *next; next++)
        if (!isspace((unsigned char)*next))
            *end++ = *next;
        else if (end > copy && next[1] && !isspace((unsigned char)next[1]))
            *end++ = ' ';
    *end = '\0';
    *text = copy;
    return (*copy && !yaml_is_empty(node)) || yaml_mistake(file, node, "a value is missing here");
}

bool yaml_flag(const YamlFile *file, YamlNode *node, bool *flag)
{
    const char *text = NULL;
    if (!yaml_text(file, node, &text))
        return false;
    if (!text)
        return true;
    *flag = !strcasecmp(text, "yes") || !strcasecmp(text, "true");
    return *flag || !strcasecmp(text, "no") || !strcasecmp(text, "false") ||
           yaml_mistake(file, node, "expected yes or no, and not '%s'", text);
}
