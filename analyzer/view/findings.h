/* Findings as every command shows them. */
#pragma once

#include "document/document.h"
#include "findings/finding.h"

/* Adds a numbered item for each finding, and the document's `findings` key. `leading` is the
 * one that the answer names, or NULL. Up to three are on the first screen, and all that is added
 * afterwards is detail. */
void view_findings(Document *document, const Findings *findings, const Finding *leading);
