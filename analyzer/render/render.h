/* The output formats. Each is one file that prints a Document and computes nothing. */
#pragma once

#include <stdio.h>

#include "document/document.h"

typedef struct {
    const char *name;
    const char *commands; /* the commands that offer it, or NULL for all */
    bool draws_timelines;
    void (*print)(const Document *document, FILE *out);
} Format;

/* The document with only the blocks of a short reply, unless it is wanted in full. In text they fit
 * one screen. The result shares everything else with `document`. */
Document render_brief(const Document *document, void (*print)(const Document *, FILE *));
/* How many lines its text takes on a screen of 100 columns. */
size_t render_text_lines(const Document *document);

void render_text(const Document *document, FILE *out);
void render_json(const Document *document, FILE *out);
void render_markdown(const Document *document, FILE *out);
void render_csv(const Document *document, FILE *out);
void render_html(const Document *document, FILE *out);
void render_trace(const Document *document, FILE *out);
