/* The table of where a stretch of time went, by phase. */
#pragma once

#include "document/document.h"
#include "model/tally.h"

/* The rows add up to the tally. If `clears_loader`, ld.so's phases are one row that says so. */
void view_tally(Document *document, const Tally *tally, bool clears_loader);
