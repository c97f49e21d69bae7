/* What a bundle holds, for whoever is about to send it or has been sent it. */
#pragma once

#include "document/document.h"
#include "load/scan.h"

/* `rows` is the most that a list shows. */
void view_bundle(Document *document, const char *name, const Scan *scan, size_t rows);
