/* What the parts of the HTML renderer share. All text passes through html_text(), so that it stays
 * text. The document's arena owns the memory. */
#pragma once

#include <stdio.h>

#include "document/document.h"

typedef struct {
    const Document *document;
    Arena *arena;
    FILE *out;
} Page;

/* Safe in an element and in a quoted attribute. NULL prints nothing. */
void html_text(const Page *page, const char *text);
/* <tag class="...">text</tag>; the class may be NULL. */
void html_element(const Page *page, const char *tag, const char *class_name, const char *text);
/* Safe inside a script element. */
void html_json(const Page *page, const json_t *value);
void html_bar(const Page *page, const Bar *bar);
void html_cell(const Page *page, ColumnKind kind, const char *text);
/* Prints up to the table's first row. `titles` may be NULL. */
void html_begin_table(const Page *page, const Column *titles, size_t count, const char *class_name);
void html_end_table(const Page *page);
/* Ends the section that is open, and begins another. */
void html_section(const Page *page, const char *heading);
extern const char html_needs_scripts[];
/* A place for a script to draw in. The text `stand_in` shows where scripts do not run. */
void html_figure(const Page *page, const char *name, const char *stand_in);

void html_blocks(const Page *page, size_t first, size_t end);
/* The flame graph, trees and tables of each timeline. */
void html_inventory(const Page *page);
