/* One self-contained page: page/page.html, with its {{slots}} filled in. Text and tables are
 * markup. The figures are drawn by the page's scripts, from the data that is embedded here. */
#include "render/html.h"

#include "base/text.h"
#include "page/assets.h"
#include "render/fields.h"
#include "render/render.h"

/* A figure is shown if the document's JSON has its key. */
static const struct {
    const char *key, *figure, *heading;
} figures[] = {
    {"job", "heatmap", "Ranks by phase"},
    {"causes", "differences", "Difference by cause"},
    {"remedies", "remedies", "Predicted and measured savings"},
};

const char html_needs_scripts[] =
    "To see this figure, open the file in a browser that runs scripts.";

/* The first heading after the verdict and the findings. */
static size_t end_of_opening(const Document *document)
{
    size_t end = document->blocks.count;
    for (size_t i = end; i-- > 0 && document->blocks.items[i].kind != BLOCK_ITEM;)
        end = document->blocks.items[i].kind == BLOCK_HEADING ? i : end;
    return end;
}

/* The last heading, which is the one about the run. */
static size_t start_of_closing(const Document *document, size_t first)
{
    size_t start = document->blocks.count;
    for (size_t i = first; i < document->blocks.count; i++)
        start = document->blocks.items[i].kind == BLOCK_HEADING ? i : start;
    return start;
}

static bool has_content(const json_t *value)
{
    return json_array_size(value) || json_object_size(value);
}

static const char *command_of(const json_t *timeline)
{
    const char *typed = field_text(json_object_get(timeline, "wait"), "command");
    return typed && *typed ? typed : field_text(timeline, "command");
}

/* The command that was run, or each timeline's if they differ. */
static void print_subjects(const Page *page)
{
    const json_t *timelines = page->document->timelines, *timeline;
    const char *first = command_of(json_array_get(timelines, 0));
    bool differ = false;
    size_t i;
    json_array_foreach (timelines, i, timeline)
        differ |= !text_equal(command_of(timeline), first);
    differ &= !text_equal(page->document->command, "report"); /* a job's ranks are one command */
    json_array_foreach (timelines, i, timeline) {
        const char *label = field_text(timeline, "label"), *command = command_of(timeline);
        if (differ && label)
            command = arena_printf(page->arena, "%s: %s", label, command);
        if (differ || i == 0)
            html_element(page, "p", "subject", command);
    }
}

static void print_body(const Page *page)
{
    const Document *document = page->document;
    size_t opening = end_of_opening(document), timelines = json_array_size(document->timelines);
    /* With several timelines, their details come after the document's own sections, which say
     * more. */
    size_t detail = timelines > 1 ? start_of_closing(document, opening) : opening;
    fputs("<section class=\"opening\">\n", page->out);
    print_subjects(page);
    html_blocks(page, 0, opening);
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (!has_content(json_object_get(document->json, figures[i].key)))
            continue;
        html_section(page, figures[i].heading);
        html_figure(page, figures[i].figure, html_needs_scripts);
    }
    if (timelines) {
        html_section(page, "Timeline");
        html_figure(page, "waterfall", html_needs_scripts);
    }
    html_blocks(page, opening, detail);
    html_inventory(page);
    html_blocks(page, detail, document->blocks.count);
    fputs("</section>", page->out);
}

/* A copy of the object that lacks the keys, whose list ends with NULL. */
static json_t *without(json_t *object, const char *const *keys)
{
    json_t *copy = json_copy(object);
    for (; *keys; keys++)
        json_object_del(copy, *keys);
    return copy;
}

/* What the heat map reads of a job. Of the hosts that is only their names. */
static json_t *matrix_of(const json_t *job)
{
    static const char *const keys[] = {"ranks", "wait"};
    json_t *matrix = json_object(), *names = json_array(), *host;
    size_t i;
    for (i = 0; i < COUNT_OF(keys); i++)
        json_object_set_new(matrix, keys[i],
                            without(json_object_get(job, keys[i]),
                                    (const char *[]){"startup_ns", "libraries", "packages", NULL}));
    json_array_foreach (json_object_get(job, "hosts"), i, host)
        json_array_append(names, json_object_get(host, "name"));
    json_object_set_new(matrix, "hosts", names);
    return matrix;
}

/* Leaves out what is large and that no script reads. */
static void print_data(const Page *page)
{
    const Document *document = page->document;
    json_t *data =
        without(document->json, (const char *[]){"processes", "survey", "job", "wait", NULL});
    json_t *job = json_object_get(document->json, "job"), *timelines = json_array(), *timeline;
    if (json_is_object(job))
        json_object_set_new(data, "job", matrix_of(job));
    size_t i;
    json_array_foreach (document->timelines, i, timeline)
        json_array_append_new(
            timelines, without(timeline, (const char *[]){"libraries", "tree", "imports", NULL}));
    json_object_set_new(data, "timelines", timelines);
    html_json(page, data);
    json_decref(data);
}

static void print_title(const Page *page)
{
    const char *program = field_text(json_array_get(page->document->timelines, 0), "program");
    html_text(page, arena_printf(page->arena, "firstcall %s%s%s", page->document->command,
                                 program ? ": " : "", program ? program : ""));
}

static void fill_slot(const Page *page, const char *name)
{
    if (text_equal(name, "title"))
        print_title(page);
    else if (text_equal(name, "body"))
        print_body(page);
    else if (text_equal(name, "data"))
        print_data(page);
    else if (text_equal(name, "style"))
        fputs((const char *)page_style, page->out);
    else if (text_equal(name, "script"))
        fputs((const char *)page_script, page->out);
    else if (text_equal(name, "command"))
        html_text(page, page->document->command);
    else if (text_equal(name, "version"))
        html_text(page, FIRSTCALL_VERSION);
}

void render_html(const Document *document, FILE *out)
{
    Page page = {document, document->arena, out};
    const char *rest = (const char *)page_template, *start, *end;
    while ((start = strstr(rest, "{{")) && (end = strstr(start, "}}"))) {
        fwrite(rest, 1, (size_t)(start - rest), out);
        fill_slot(&page, arena_strndup(page.arena, start + 2, (size_t)(end - start) - 2));
        rest = end + 2;
    }
    fputs(rest, out);
}
