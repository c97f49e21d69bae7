/* The parts of each timeline: its flame graph, imports, libraries, their tree, and its calls. */
#include "base/text.h"
#include "render/fields.h"
#include "render/html.h"

typedef enum {
    FIELD_TEXT,
    FIELD_PATH,
    FIELD_COUNT,
    FIELD_TIME
} FieldKind;

typedef struct {
    const char *title, *key;
    FieldKind kind;
    const char *estimated_key; /* the flag that marks it as an estimate, or NULL */
} Field;

static const Field library_fields[] = {
    {"library", "name", FIELD_TEXT, NULL},
    {"total", "startup_ns", FIELD_TIME, "estimated"},
    {"search", "search_ns", FIELD_TIME, NULL},
    {"map", "map_ns", FIELD_TIME, NULL},
    {"relocate", "relocate_ns", FIELD_TIME, NULL},
    {"constructors", "init_ns", FIELD_TIME, NULL},
    {"GPU code", "device_code_ns", FIELD_TIME, "device_code_estimated"},
    {"other", "other_ns", FIELD_TIME, "other_estimated"},
    {"after", "later_ns", FIELD_TIME, NULL},
    {"failed probes", "failed_probes", FIELD_COUNT, NULL},
    {"asked for by", "requester", FIELD_TEXT, NULL},
    {"found by", "found_by", FIELD_TEXT, NULL},
    {"file system", "filesystem", FIELD_TEXT, NULL},
    {"path", "path", FIELD_PATH, NULL},
    {0},
};

static const Field call_fields[] = {
    {"call", "name", FIELD_TEXT, NULL},
    {"count", "count", FIELD_COUNT, NULL},
    {"failed", "errors", FIELD_COUNT, NULL},
    {"first", "first_ns", FIELD_TIME, NULL},
    {"later, mean", "later_ns", FIELD_TIME, NULL},
    {"longest", "max_ns", FIELD_TIME, NULL},
    {"total", "total_ns", FIELD_TIME, "estimated"},
    {"first called from", "site", FIELD_TEXT, NULL},
    {0},
};

static const Field kernel_fields[] = {
    {"kernel", "name", FIELD_TEXT, NULL},     {"launches", "count", FIELD_COUNT, NULL},
    {"first", "first_ns", FIELD_TIME, NULL},  {"later, mean", "later_ns", FIELD_TIME, NULL},
    {"library", "library", FIELD_TEXT, NULL}, {0},
};

static const char *time_text(Arena *arena, int64_t ns, bool estimated)
{
    return arena_printf(arena, "%s%s", estimated && ns > 0 ? "~" : "", text_duration(arena, ns));
}

static void print_field(const Page *page, const Field *field, const json_t *row)
{
    int64_t figure = field_figure(row, field->key);
    bool estimated = field->estimated_key && field_flag(row, field->estimated_key);
    if (field->kind <= FIELD_PATH)
        html_element(page, "td", field->kind == FIELD_PATH ? "path" : NULL,
                     field_text(row, field->key));
    else
        html_cell(page, COLUMN_NUMBER,
                  field->kind == FIELD_COUNT ? text_count(page->arena, figure)
                                             : time_text(page->arena, figure, estimated));
}

static void print_rows(const Page *page, const Field *fields, const json_t *timeline,
                       const char *key)
{
    const json_t *rows = json_object_get(timeline, key), *row;
    if (!json_array_size(rows))
        return;
    ARRAY(Column) titles = {0};
    for (const Field *field = fields; field->key; field++)
        *ARRAY_PUSH(page->arena, &titles) =
            (Column){field->title, field->kind <= FIELD_PATH ? COLUMN_TEXT : COLUMN_NUMBER};
    html_begin_table(page, titles.items, titles.count, key);
    size_t i;
    json_array_foreach (rows, i, row) {
        fputs("<tr>", page->out);
        for (const Field *field = fields; field->key; field++)
            print_field(page, field, row);
        fputs("</tr>\n", page->out);
    }
    html_end_table(page);
    int64_t count = field_figure(timeline, arena_printf(page->arena, "%s_count", key));
    if (count > (int64_t)json_array_size(rows))
        html_element(page, "p", "note",
                     arena_printf(page->arena,
                                  "These are the costliest of %s %s. --format json has them all.",
                                  text_count(page->arena, count), key));
}

static void print_libraries(const Page *page, const json_t *timeline, const char *key)
{
    print_rows(page, library_fields, timeline, key);
}

static void print_branch(const Page *page, const json_t *row, int64_t whole_ns, bool opens)
{
    Bar bar = {NULL, field_figure(row, "total_ns"), field_figure(row, "estimated_ns"), whole_ns,
               .cell = NULL};
    const char *below = field_text(row, "below");
    if (opens)
        fprintf(page->out, "<details%s><summary>", field_flag(row, "open") ? " open" : "");
    else
        fputs("<div class=\"leaf\">", page->out);
    fputs("<span class=\"name\">", page->out);
    html_text(page, field_text(row, "name"));
    if (field_text(row, "tag")) {
        fputc(' ', page->out);
        html_element(page, "small", "tag", field_text(row, "tag"));
    }
    if (below)
        html_element(page, "small", NULL, arena_printf(page->arena, " %s", below));
    fputs("</span> ", page->out);
    html_element(page, "span", bar.estimated ? "number estimate" : "number",
                 time_text(page->arena, bar.part, bar.estimated));
    html_bar(page, &bar);
    fputs(opens ? "</summary>\n" : "</div>\n", page->out);
}

static void print_tree(const Page *page, const json_t *timeline, const char *key)
{
    const json_t *rows = json_object_get(timeline, key), *row;
    int64_t whole_ns = field_figure(timeline, arena_printf(page->arena, "%s_ns", key));
    size_t i;
    fprintf(page->out, "<div class=\"tree\" data-tree=\"%s\">\n", key);
    json_array_foreach (rows, i, row) {
        int64_t next_depth = or_zero(field_figure(json_array_get(rows, i + 1), "depth"));
        print_branch(page, row, whole_ns, next_depth > field_figure(row, "depth"));
        for (int64_t depth = field_figure(row, "depth"); depth > next_depth; depth--)
            fputs("</details>\n", page->out);
    }
    fputs("</div>\n", page->out);
}

static void print_flame(const Page *page, const json_t *timeline, const char *key)
{
    (void)timeline;
    html_figure(page, key, html_needs_scripts);
}

static void print_calls(const Page *page, const json_t *timeline, const char *key)
{
    html_figure(page, key, NULL);
    print_rows(page, call_fields, timeline, key);
    print_rows(page, kernel_fields, timeline, "kernels");
}

static const struct Part {
    const char *key, *heading, *note;
    void (*print)(const Page *page, const json_t *timeline, const char *key);
} parts[] = {
    {"flame", "Flame graph",
     "Stacks from the outermost call down. Width is wall time, on and off the CPU, estimated from "
     "samples. Colour is the package or library.",
     print_flame},
    {"imports", "Python imports",
     "Each module stands under the first that imported it, and its time includes all that it "
     "imported. \"Compiled\" marks one that had no usable bytecode.",
     print_tree},
    {"libraries", "Libraries",
     "Each library's part of the wait. \"Other\" is its driver, handle or MPI set-up, and loader "
     "work that could not be split. \"After\" is what it cost once the wait was over.",
     print_libraries},
    {"tree", "Who pulled in what",
     "Each library stands under the first that asked for it. Its time includes all that it pulled "
     "in, but not the CUDA driver and context, which any CUDA program pays for.",
     print_tree},
    {"calls", "First against later calls", "A call's time includes the calls within it.",
     print_calls},
};

/* With several timelines, a script turns the panes into tabs. */
static void print_part(const Page *page, const struct Part *part)
{
    const json_t *timelines = page->document->timelines, *timeline;
    size_t i, printed = 0;
    json_array_foreach (timelines, i, timeline) {
        if (!json_array_size(json_object_get(timeline, part->key)))
            continue;
        if (!printed++) {
            html_section(page, part->heading);
            html_element(page, "p", "note", part->note);
        }
        fprintf(page->out, "\n<div class=\"pane\" data-timeline=\"%zu\">", i);
        if (field_text(timeline, "label"))
            html_element(page, "h3", NULL, field_text(timeline, "label"));
        part->print(page, timeline, part->key);
        fputs("</div>\n", page->out);
    }
}

void html_inventory(const Page *page)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        print_part(page, &parts[i]);
}
