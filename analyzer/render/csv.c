/* One rectangular table for a spreadsheet, cut from the document's JSON so that figures are raw.
 * The first column says what kind of row it is. An empty cell is unknown, or does not apply. */
#include "base/text.h"
#include "render/csv_layouts.h"
#include "render/render.h"

#define WHOLE SIZE_MAX

typedef struct {
    const char *key;
    bool in_brackets;
} Step;

typedef ARRAY(Step) Steps;

typedef struct Scope {
    const json_t *object;
    const struct Scope *outer;
} Scope;

typedef struct {
    FILE *out;
    const char *kind;
    Steps *columns; /* the way to each column's value; no steps for an empty cell */
    size_t column_count;
} Rows;

static Strings split(Arena *arena, const char *text, const char *separator)
{
    Strings parts = {0};
    for (char *rest = arena_strdup(arena, text); rest && *rest;)
        *ARRAY_PUSH(arena, &parts) = strsep(&rest, separator);
    return parts;
}

static Steps parse_steps(Arena *arena, const char *text)
{
    Strings keys = split(arena, text, ".");
    Steps steps = {0};
    ARRAY_EACH (key, &keys) {
        bool in_brackets = **key == '[';
        const char *name = *key + in_brackets;
        *ARRAY_PUSH(arena, &steps) =
            (Step){arena_strndup(arena, name, strcspn(name, "]")), in_brackets};
    }
    return steps;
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

/* `place` is the row's among parallel arrays, or WHOLE. */
static const json_t *look_up(const Scope *row, const Step *steps, size_t count, size_t place)
{
    if (!count)
        return NULL;
    const Scope *scope = row;
    while (scope->outer && !json_object_get(scope->object, steps->key))
        scope = scope->outer;
    const json_t *value = scope->object;
    for (const Step *step = steps; step < steps + count; step++) {
        if (step->in_brackets) {
            const json_t *index = look_up(row, &(Step){step->key, false}, 1, place);
            value = json_array_get(value, (size_t)json_integer_value(index));
        } else {
            value = json_object_get(value, step->key);
        }
    }
    return place != WHOLE && json_is_array(value) ? json_array_get(value, place) : value;
}

static void print_row(const Rows *rows, const Scope *scope, size_t place)
{
    fputs(rows->kind, rows->out);
    for (const Steps *steps = rows->columns; steps < rows->columns + rows->column_count; steps++) {
        fputc(',', rows->out);
        print_value(rows->out, look_up(scope, steps->items, steps->count, place));
    }
    fputc('\n', rows->out);
}

static void print_rows(const Rows *rows, const json_t *value, const Scope *outer, const Step *path,
                       size_t count)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        print_rows(rows, json_array_get(value, i), outer, path, count);
    if (!json_is_object(value))
        return;
    Scope scope = {value, outer};
    const json_t *inner = count ? json_object_get(value, path->key) : NULL;
    if (!count)
        print_row(rows, &scope, WHOLE);
    else if (!path->in_brackets)
        print_rows(rows, inner, &scope, path + 1, count - 1);
    else
        for (size_t place = 0; place < json_array_size(inner); place++)
            print_row(rows, &scope, place);
}

static void print_section(const Document *document, const CsvSection *section,
                          const Strings *columns, FILE *out)
{
    Arena *arena = document->arena;
    Rows rows = {out, section->kind, arena_alloc(arena, columns->count, sizeof(Steps)),
                 columns->count};
    Strings fields = split(arena, section->fields, " ");
    ARRAY_EACH (field, &fields) {
        const char *equals = strchr(*field, '=');
        const char *name = arena_strndup(arena, *field, strcspn(*field, "="));
        for (size_t i = 0; i < columns->count; i++)
            if (text_equal(columns->items[i], name))
                rows.columns[i] = parse_steps(arena, equals ? equals + 1 : name);
    }
    Steps path = parse_steps(arena, section->path);
    const LazyArray *lazy = &document->lazy;
    if (!path.count || !text_equal(path.items->key, lazy->key)) {
        print_rows(&rows, document->json, NULL, path.items, path.count);
        return;
    }
    for (size_t i = 0; i < lazy->count; i++) {
        json_t *item = lazy->item(lazy->context, i);
        print_rows(&rows, item, &(Scope){document->json, NULL}, path.items + 1, path.count - 1);
        json_decref(item);
    }
}

void render_csv(const Document *document, FILE *out)
{
    Arena *arena = document->arena;
    const CsvLayout *layout = csv_layout(document);
    Strings columns = split(arena, layout ? layout->columns : "", " ");
    fprintf(out, "kind,%s\n", text_join(arena, &columns, ","));
    for (const CsvSection *section = layout ? layout->sections : NULL; section && section->kind;
         section++)
        print_section(document, section, &columns, out);
}
