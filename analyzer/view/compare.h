/* A comparison: the verdict, whether ld.so is to blame, and where the difference went. */
#pragma once

#include "compare/comparison.h"
#include "render/document.h"
#include "rules/finding.h"

/* `findings` are those of the slower side that the other side lacks. */
void view_comparison(Document *document, const Comparison *comparison, const Findings *findings);
