/* Findings as every command shows them. */
#pragma once

#include "render/document.h"
#include "rules/finding.h"

/* Adds a numbered item for each finding, and the document's `findings` key. */
void view_findings(Document *document, const Findings *findings);
