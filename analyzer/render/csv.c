/* One rectangular table for a spreadsheet, cut from the document's JSON so that figures are raw.
 * The first column says what kind of row it is. An empty cell is unknown, or does not apply. */
#include "base/text.h"
#include "render/csv_layouts.h"
#include "render/render.h"

typedef struct Scope {
    const json_t *object;
    const struct Scope *outer;
} Scope;

typedef struct {
    FILE *out;
    const char *kind;
    Strings *keys; /* for each column, the keys that lead to its value; none for an empty cell */
    size_t column_count;
} Rows;

static Strings split(Arena *arena, const char *text, const char *separator)
{
    Strings parts = {0};
    for (char *rest = arena_strdup(arena, text); rest && *rest;)
        *ARRAY_PUSH(arena, &parts) = strsep(&rest, separator);
    return parts;
}

static bool starts_formula(const char *text)
{
    text += strspn(text, " \"");
    return *text && strchr("=+-@", *text);
}

/* An apostrophe keeps a spreadsheet from running text as a formula. One goes after a semicolon too,
 * since in many locales a cell begins there. */
static void print_text(FILE *out, const char *text)
{
    Arena scratch = {0};
    text = text_printable(&scratch, text);
    const char *quote = strpbrk(text, ",;\" ") ? "\"" : "";
    fputs(quote, out);
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == ';') && starts_formula(at))
            fputc('\'', out);
        if (*at == '"')
            fputc('"', out);
        fputc(*at, out);
    }
    fputs(quote, out);
    arena_free(&scratch);
}

static void print_list(FILE *out, const json_t *array)
{
    Arena scratch = {0};
    Strings words = {0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        if (json_is_string(item))
            *ARRAY_PUSH(&scratch, &words) = json_string_value(item);
        else if (json_is_integer(item))
            *ARRAY_PUSH(&scratch, &words) =
                arena_printf(&scratch, "%" JSON_INTEGER_FORMAT, json_integer_value(item));
    }
    print_text(out, text_join(&scratch, &words, " "));
    arena_free(&scratch);
}

static void print_value(FILE *out, const json_t *value)
{
    if (json_is_string(value))
        print_text(out, json_string_value(value));
    else if (json_is_integer(value))
        fprintf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        fprintf(out, "%.6g", json_real_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", out);
    else if (json_is_array(value))
        print_list(out, value);
}

static const json_t *look_up(const Scope *scope, const Strings *keys)
{
    if (!keys->count)
        return NULL;
    while (scope->outer && !json_object_get(scope->object, keys->items[0]))
        scope = scope->outer;
    const json_t *value = scope->object;
    ARRAY_EACH (key, keys)
        value = json_object_get(value, *key);
    return value;
}

static void print_rows(const Rows *rows, const json_t *value, const Scope *outer, Strings path)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        print_rows(rows, json_array_get(value, i), outer, path);
    if (!json_is_object(value))
        return;
    Scope scope = {value, outer};
    if (path.count) {
        print_rows(rows, json_object_get(value, path.items[0]), &scope,
                   (Strings){path.items + 1, path.count - 1, 0});
        return;
    }
    fputs(rows->kind, rows->out);
    for (size_t i = 0; i < rows->column_count; i++) {
        fputc(',', rows->out);
        print_value(rows->out, look_up(&scope, &rows->keys[i]));
    }
    fputc('\n', rows->out);
}

/* The index of the field's column, which is added if it is new. */
static size_t column_of(Arena *arena, Strings *columns, const char *field)
{
    const char *name = arena_strndup(arena, field, strcspn(field, "="));
    ARRAY_EACH (column, columns)
        if (text_equal(*column, name))
            return (size_t)(column - columns->items);
    *ARRAY_PUSH(arena, columns) = name;
    return columns->count - 1;
}

static void print_section(const Document *document, const CsvSection *section, Strings *columns,
                          FILE *out)
{
    Arena *arena = document->arena;
    Rows rows = {out, section->kind, arena_alloc(arena, columns->count, sizeof(Strings)),
                 columns->count};
    Strings fields = split(arena, section->fields, " ");
    ARRAY_EACH (field, &fields) {
        const char *equals = strchr(*field, '=');
        rows.keys[column_of(arena, columns, *field)] =
            split(arena, equals ? equals + 1 : *field, ".");
    }
    print_rows(&rows, document->json, NULL, split(arena, section->path, "."));
}

void render_csv(const Document *document, FILE *out)
{
    Arena *arena = document->arena;
    const CsvSection *sections = csv_layout(document);
    Strings columns = {0};
    for (const CsvSection *section = sections; section && section->kind; section++) {
        Strings fields = split(arena, section->fields, " ");
        ARRAY_EACH (field, &fields)
            column_of(arena, &columns, *field);
    }
    fprintf(out, "kind,%s\n", text_join(arena, &columns, ","));
    for (const CsvSection *section = sections; section && section->kind; section++)
        print_section(document, section, &columns, out);
}
