/* Turns the YAML of a file of known causes into a table. */
#include "base/text.h"
#include "findings/known/document.h"
#include "findings/known/vocabulary.h"

enum {
    MOST_PATTERNS = 20000 /* in a file, whose aliases could multiply them */
};

/* Advice has the keys before ID. A cause has all but the first. */
typedef enum {
    REPLACE,
    WHEN,
    UNLESS,
    ADVICE,
    LINK,
    SET,
    CACHE,
    WHO,
    SAVES_NOTHING,
    ID,
    OWNER,
    SUMMARY,
    EVIDENCE,
    KEY_COUNT
} Key;

static const char *const keys[KEY_COUNT] = {
    "replace", "when",          "unless", "advice", "link",    "set",     "cache",
    "who",     "saves_nothing", "id",     "owner",  "summary", "evidence"};

typedef struct {
    YamlFile file;
    size_t pattern_count;
} Reader;

static bool is_fine(const Reader *reader, YamlNode *node, const char *problem)
{
    return !problem || yaml_mistake(&reader->file, node, "%s", problem);
}

static bool read_patterns(Reader *reader, YamlNode *node, Condition *condition)
{
    Arena *arena = reader->file.arena;
    YamlNodes items;
    if (!yaml_items(&reader->file, node, &items))
        return false;
    ARRAY_EACH (item, &items) {
        const char **pattern = ARRAY_PUSH(arena, &condition->patterns);
        if (++reader->pattern_count > MOST_PATTERNS)
            return yaml_mistake(&reader->file, *item, "a file may have at most %d patterns",
                                MOST_PATTERNS);
        if (!yaml_text(&reader->file, *item, pattern) ||
            !is_fine(reader, *item, vocabulary_check_pattern(arena, condition->property, *pattern)))
            return false;
    }
    return items.count || is_fine(reader, node, "a value is missing here");
}

static bool read_all_of(Reader *reader, YamlNode *node, AllOf *all)
{
    const char *names[PROPERTY_COUNT];
    YamlNode *values[PROPERTY_COUNT];
    for (Property property = 0; property < PROPERTY_COUNT; property++)
        names[property] = property_key(property);
    if (!yaml_fields(&reader->file, node, names, PROPERTY_COUNT, values))
        return false;
    for (Property property = 0; property < PROPERTY_COUNT; property++) {
        if (!values[property])
            continue;
        Condition *condition = ARRAY_PUSH(reader->file.arena, all);
        condition->property = property;
        if (!read_patterns(reader, values[property], condition))
            return false;
    }
    return all->count || is_fine(reader, node, "a condition is missing here");
}

static bool read_any_of(Reader *reader, YamlNode *node, AnyOf *any)
{
    YamlNodes items;
    if (!yaml_items(&reader->file, node, &items))
        return false;
    ARRAY_EACH (item, &items)
        if (!read_all_of(reader, *item, ARRAY_PUSH(reader->file.arena, any)))
            return false;
    return !node || items.count || is_fine(reader, node, "a condition is missing here");
}

static bool read_test(Reader *reader, YamlNode *const *fields, Test *test)
{
    return read_any_of(reader, fields[WHEN], &test->when) &&
           read_any_of(reader, fields[UNLESS], &test->unless);
}

static bool read_words(const Reader *reader, YamlNode *node, const char **words)
{
    return !node || (yaml_text(&reader->file, node, words) &&
                     is_fine(reader, node, vocabulary_check_words(reader->file.arena, *words)));
}

static bool read_variable(const Reader *reader, YamlNode *node, const char **name)
{
    return !node || (yaml_text(&reader->file, node, name) &&
                     is_fine(reader, node, vocabulary_check_variable(reader->file.arena, *name)));
}

static bool read_settings(Reader *reader, YamlNode *node, Advice *advice)
{
    YamlNodes names = {0}, values = {0};
    if (node && !yaml_pairs(&reader->file, node, &names, &values))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        Setting *setting = ARRAY_PUSH(reader->file.arena, &advice->settings);
        if (!read_variable(reader, names.items[i], &setting->name) ||
            !(yaml_is_empty(values.items[i]) ||
              yaml_text(&reader->file, values.items[i], &setting->value)))
            return false;
    }
    return true;
}

static bool read_links(Reader *reader, YamlNode *node, Advice *advice)
{
    YamlNodes items;
    if (!yaml_items(&reader->file, node, &items))
        return false;
    ARRAY_EACH (item, &items)
        if (!yaml_text(&reader->file, *item, ARRAY_PUSH(reader->file.arena, &advice->links)))
            return false;
    return true;
}

static bool read_actor(const Reader *reader, YamlNode *node, Advice *advice)
{
    static const char *const names[] = {
        [ACTOR_USER] = "user", [ACTOR_BUILDER] = "builder", [ACTOR_SITE] = "site"};
    const char *name = NULL;
    if (!yaml_text(&reader->file, node, &name))
        return false;
    for (Actor actor = 0; actor < COUNT_OF(names); actor++)
        if (text_equal(name, names[actor])) {
            advice->has_actor = true;
            advice->actor = actor;
        }
    return !name || advice->has_actor || is_fine(reader, node, "expected user, builder or site");
}

/* All of an Advice but its test. */
static bool read_cure(Reader *reader, YamlNode *node, YamlNode *const *fields, Advice *advice)
{
    if (!fields[ADVICE] && (fields[SET] || fields[CACHE] || !(fields[LINK] || fields[ID])))
        return is_fine(reader, node, "this entry needs 'advice'");
    return read_words(reader, fields[ADVICE], &advice->words) &&
           read_links(reader, fields[LINK], advice) && read_settings(reader, fields[SET], advice) &&
           read_variable(reader, fields[CACHE], &advice->cache_variable) &&
           read_actor(reader, fields[WHO], advice) &&
           yaml_flag(&reader->file, fields[REPLACE], &advice->replaces) &&
           yaml_flag(&reader->file, fields[SAVES_NOTHING], &advice->saves_nothing);
}

static bool read_advices(Reader *reader, YamlNode *node, Advices *advices)
{
    YamlNodes items;
    if (!yaml_items(&reader->file, node, &items))
        return false;
    ARRAY_EACH (item, &items) {
        YamlNode *fields[KEY_COUNT] = {0};
        Advice *advice = ARRAY_PUSH(reader->file.arena, advices);
        if (!yaml_fields(&reader->file, *item, keys, ID, fields) ||
            !read_test(reader, fields, &advice->test) || !read_cure(reader, *item, fields, advice))
            return false;
    }
    return true;
}

/* A cause has one cure among its own keys, or a list of them under `advice`. */
static bool read_cures(Reader *reader, YamlNode *node, YamlNode *const *fields, KnownCause *cause)
{
    if (!fields[ADVICE] || fields[ADVICE]->type != YAML_SEQUENCE_NODE)
        return read_cure(reader, node, fields, ARRAY_PUSH(reader->file.arena, &cause->cures));
    for (Key key = LINK; key < ID; key++)
        if (fields[key])
            return yaml_mistake(&reader->file, fields[key],
                                "'%s' belongs within an item of the list of advice", keys[key]);
    return read_advices(reader, fields[ADVICE], &cause->cures);
}

static bool tests_a_finding(const AnyOf *any)
{
    ARRAY_EACH (all, any)
        if (all->items[0].property <= PROPERTY_AT_FAULT)
            return true;
    return false;
}

static bool read_cause(Reader *reader, YamlNode *node, KnownTable *table)
{
    static const Key needed[] = {ID, WHEN, SUMMARY, EVIDENCE};
    YamlNode *fields[KEY_COUNT] = {0};
    KnownCause cause = {0};
    if (!yaml_fields(&reader->file, node, keys + WHEN, KEY_COUNT - WHEN, fields + WHEN))
        return false;
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!fields[needed[i]])
            return yaml_mistake(&reader->file, node, "this cause needs '%s'", keys[needed[i]]);
    if (!yaml_text(&reader->file, fields[ID], &cause.id) ||
        !read_test(reader, fields, &cause.test) ||
        !read_words(reader, fields[OWNER], &cause.owner) ||
        !read_words(reader, fields[SUMMARY], &cause.summary) ||
        !read_words(reader, fields[EVIDENCE], &cause.evidence) ||
        !read_cures(reader, node, fields, &cause))
        return false;
    if (tests_a_finding(&cause.test.when) || tests_a_finding(&cause.test.unless))
        return is_fine(reader, fields[WHEN],
                       "only advice can test a finding; move this under 'advice:'");
    ARRAY_EACH (earlier, &table->causes)
        if (text_equal(earlier->id, cause.id))
            return is_fine(reader, fields[ID], "an earlier cause has this id");
    *ARRAY_PUSH(reader->file.arena, &table->causes) = cause;
    return true;
}

static bool read_table(Reader *reader, YamlNode *root, KnownTable *table)
{
    static const char *const lists[] = {"causes", "advice"};
    YamlNode *fields[COUNT_OF(lists)];
    YamlNodes causes;
    if (!yaml_fields(&reader->file, root, lists, COUNT_OF(lists), fields) ||
        !yaml_items(&reader->file, fields[0], &causes))
        return false;
    ARRAY_EACH (cause, &causes)
        if (!read_cause(reader, *cause, table))
            return false;
    return read_advices(reader, fields[1], &table->advice);
}

bool known_parse(Arena *arena, const char *name, const uint8_t *text, size_t size,
                 KnownTable *table, Error *error)
{
    Reader reader = {.file = {.arena = arena, .name = name, .error = error}};
    YamlNode *root = NULL;
    *table = (KnownTable){0};
    if (!yaml_file_open(&reader.file, text, size, &root))
        return false;
    bool whole = !root || yaml_is_empty(root) || read_table(&reader, root, table);
    yaml_file_close(&reader.file);
    return whole;
}
