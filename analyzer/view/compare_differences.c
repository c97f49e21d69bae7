#include "base/text.h"
#include "base/values.h"
#include "view/compare.h"

enum {
    SHOWN_OF_A_KIND = 6,
    LONGEST_VALUE = 28,
    BUILD_ID_DIGITS = 12
};

static const struct {
    const char *key, *prefix, *many;
} kinds[DIFFERENCE_KIND_COUNT] = {
    [DIFFERS_IN_MACHINE] = {"machine", "", "facts of the machine"},
    [DIFFERS_IN_PROGRAM] = {"program", "", "facts of the program"},
    [DIFFERS_IN_VARIABLE] = {"variable", "", "variables"},
    [DIFFERS_IN_PACKAGE] = {"package", "", "packages"},
    [DIFFERS_IN_LIBRARY] = {"library", "", "libraries"},
    [DIFFERS_IN_BUILD_ID] = {"build-id", "build of ", "builds"},
    [DIFFERS_IN_FILE_SYSTEM] = {"file-system", "file system of ", "file systems"},
};

/* A long value is cut to begin a little before the first character at which it differs from
 * `other`. */
static const char *brief(Arena *arena, DifferenceKind kind, const char *value, const char *other)
{
    if (!value || !*value)
        return value ? "(empty)" : "-";
    if (kind == DIFFERS_IN_BUILD_ID)
        return arena_strndup(arena, value, BUILD_ID_DIGITS);
    size_t length = strlen(value), common = 0;
    if (length <= LONGEST_VALUE)
        return value;
    while (other && value[common] && value[common] == other[common])
        common++;
    size_t start = common > LONGEST_VALUE / 2 ? common - LONGEST_VALUE / 2 : 0;
    if (start > length - LONGEST_VALUE || (!other && kind == DIFFERS_IN_LIBRARY))
        start = length - LONGEST_VALUE;
    return arena_printf(arena, "%s%.*s%s", start ? "..." : "", LONGEST_VALUE, value + start,
                        start + LONGEST_VALUE < length ? "..." : "");
}

static bool is_one_sided_library(const Difference *difference)
{
    return difference->kind == DIFFERS_IN_LIBRARY && (!difference->a || !difference->b);
}

static const char *libraries_only_in(Arena *arena, const Differences *differences, bool in_b)
{
    Strings names = {0};
    size_t count = 0;
    ARRAY_EACH (difference, differences)
        if (is_one_sided_library(difference) && !difference->a == in_b && count++ < SHOWN_OF_A_KIND)
            *ARRAY_PUSH(arena, &names) = difference->name;
    const char *list = text_join(arena, &names, ", ");
    return !count                ? NULL
           : count > names.count ? arena_printf(arena, "%s and %zu more", list, count - names.count)
                                 : list;
}

/* Differences that are alike, such as all the libraries of two installations, make one row. */
typedef struct {
    const Difference *first;
    const char *a, *b;
    size_t count;
} Alike;

/* Cuts off the last parts of two paths for as long as they are the same. */
static void cut_common_end(Arena *arena, Alike *alike)
{
    char *a = arena_strdup(arena, alike->a), *b = arena_strdup(arena, alike->b);
    for (char *end_a, *end_b; (end_a = strrchr(a, '/')) && (end_b = strrchr(b, '/')) &&
                              end_a != a && end_b != b && text_equal(end_a, end_b);)
        *end_a = *end_b = '\0';
    alike->a = a;
    alike->b = b;
}

static void add_row(Document *document, Table *table, const Alike *alike)
{
    Arena *arena = document->arena;
    const Difference *first = alike->first;
    DifferenceKind kind = first->kind;
    const char *name = arena_printf(arena, "%s%s", kinds[kind].prefix, first->name);
    if (alike->count > 1)
        name = arena_printf(arena, "%s and %zu more", name, alike->count - 1);
    if (!text_equal(alike->a, first->a))
        name = arena_printf(arena, "%s, under", name);
    DOCUMENT_ROW(document, table, name, brief(arena, kind, alike->a, alike->b),
                 brief(arena, kind, alike->b, alike->a));
}

static void add_rows(Document *document, Table *table, const Differences *differences,
                     DifferenceKind kind)
{
    Arena *arena = document->arena;
    ARRAY(Alike) rows = {0};
    size_t hidden = 0;
    ARRAY_EACH (each, differences) {
        if (each->kind != kind || is_one_sided_library(each))
            continue;
        Alike alike = {each, each->a, each->b, 1}, *same = NULL;
        if (kind == DIFFERS_IN_LIBRARY)
            cut_common_end(arena, &alike);
        if (kind == DIFFERS_IN_LIBRARY || kind == DIFFERS_IN_FILE_SYSTEM)
            ARRAY_EACH (row, &rows)
                same = text_equal(row->a, alike.a) && text_equal(row->b, alike.b) ? row : same;
        if (same)
            same->count++;
        else if (rows.count < SHOWN_OF_A_KIND)
            *ARRAY_PUSH(arena, &rows) = alike;
        else
            hidden++;
    }
    ARRAY_EACH (row, &rows)
        add_row(document, table, row);
    if (hidden)
        DOCUMENT_ROW(document, table, arena_printf(arena, "%zu more %s", hidden, kinds[kind].many));
}

void view_differences(Document *document, const Differences *differences)
{
    static const Column columns[] = {{"", COLUMN_TEXT}, {"A", COLUMN_TEXT}, {"B", COLUMN_TEXT}};
    json_t *list = set_array(document->json, "differences");
    ARRAY_EACH (difference, differences) {
        json_t *object = append_object(list);
        set_text(object, "kind", kinds[difference->kind].key);
        set_text(object, "name", difference->name);
        set_text(object, "a", difference->a);
        set_text(object, "b", difference->b);
    }
    if (!differences->count)
        return;
    document_add(document, BLOCK_HEADING, "What else differs");
    Table *table = document_table(document, columns, COUNT_OF(columns));
    for (DifferenceKind kind = 0; kind < DIFFERENCE_KIND_COUNT; kind++)
        add_rows(document, table, differences, kind);
    const char *in_a = libraries_only_in(document->arena, differences, false);
    const char *in_b = libraries_only_in(document->arena, differences, true);
    if (in_a || in_b)
        DOCUMENT_ROW(document, table, "loaded only by", in_a ? in_a : "-", in_b ? in_b : "-");
}
