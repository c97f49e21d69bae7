/* The small pieces that a page is made of. */
#include "base/text.h"
#include "render/html.h"

void html_text(const Page *page, const char *text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    for (text = text_printable(page->arena, text ? text : ""); *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            fputs(entities[found - special], page->out);
        else
            fputc(*text, page->out);
    }
}

void html_element(const Page *page, const char *tag, const char *class_name, const char *text)
{
    if (class_name)
        fprintf(page->out, "<%s class=\"%s\">", tag, class_name);
    else
        fprintf(page->out, "<%s>", tag);
    html_text(page, text);
    fprintf(page->out, "</%s>", tag);
}

/* JSON has "<" only within strings, and without it nothing can end the script element. */
static int put_json(const char *text, size_t length, void *out)
{
    for (size_t i = 0; i < length; i++)
        if (text[i] == '<')
            fputs("\\u003c", out);
        else
            fputc(text[i], out);
    return 0;
}

void html_json(const Page *page, const json_t *value)
{
    json_dump_callback(value, put_json, page->out,
                       JSON_COMPACT | JSON_PRESERVE_ORDER | JSON_REAL_PRECISION(6));
}

static int per_mille(int64_t part, int64_t whole)
{
    return (int)larger(0, smaller(figure_share(or_zero(part), 1000, or_zero(whole)), 1000));
}

static void print_stretch(const Page *page, const Bar *bar, int width, const char *kind)
{
    if (width > 0)
        fprintf(page->out, "<i class=\"phase-%s%s\" style=\"width:%d.%d%%\"></i>",
                bar->phase ? bar->phase : "none", kind, width / 10, width % 10);
}

static void print_stage(const Page *page, const Bar *bar)
{
    int start = per_mille(bar->start, bar->run), end = per_mille(bar->start + bar->part, bar->run);
    fprintf(page->out,
            "<span class=\"bar stage\"><i class=\"phase-%s%s\" "
            "style=\"margin-left:%d.%d%%;width:%d.%d%%\"></i></span>",
            bar->phase ? bar->phase : "none", bar->uncounted ? " uncounted" : "", start / 10,
            start % 10, (end - start) / 10, (end - start) % 10);
}

void html_bar(const Page *page, const Bar *bar)
{
    if (bar->run) {
        print_stage(page, bar);
        return;
    }
    int width = per_mille(bar->part, bar->whole);
    int estimated = width * per_mille(bar->estimated, bar->part) / 1000;
    fputs("<span class=\"bar\">", page->out);
    print_stretch(page, bar, width - estimated, "");
    print_stretch(page, bar, estimated, " estimated");
    fputs("</span>", page->out);
}

void html_cell(const Page *page, ColumnKind kind, const char *text)
{
    if (kind == COLUMN_TEXT) {
        html_element(page, "td", NULL, text);
    } else if (kind == COLUMN_NUMBER) {
        bool is_nothing = text_equal(text, "0") || text_equal(text, "-");
        html_element(page, "td",
                     *text == '~' ? "number estimate"
                     : is_nothing ? "number nil"
                                  : "number",
                     text);
    } else {
        const Bar *bar = document_find_bar(page->document, text);
        fputs("<td class=\"bars\">", page->out);
        if (bar)
            html_bar(page, bar);
        fputs("</td>", page->out);
    }
}

void html_begin_table(const Page *page, const Column *titles, size_t count, const char *class_name)
{
    fprintf(page->out, "<div class=\"scroller\"><table class=\"%s\">\n", class_name);
    if (titles) {
        fputs("<thead><tr>", page->out);
        for (const Column *column = titles; column < titles + count; column++)
            html_element(page, *column->title ? "th" : "td",
                         column->kind == COLUMN_NUMBER ? "number" : NULL, column->title);
        fputs("</tr></thead>\n", page->out);
    }
    fputs("<tbody>\n", page->out);
}

void html_end_table(const Page *page)
{
    fputs("</tbody></table></div>\n", page->out);
}

void html_section(const Page *page, const char *heading)
{
    fputs("</section>\n<section>\n", page->out);
    html_element(page, "h2", NULL, heading);
}

void html_figure(const Page *page, const char *name, const char *stand_in)
{
    fprintf(page->out, "\n<div class=\"figure\" data-figure=\"%s\">", name);
    if (stand_in)
        html_element(page, "p", "note", stand_in);
    fputs("</div>\n", page->out);
}
