/* What `firstcall image` made, and how to use it. */
#pragma once

#include "document/document.h"
#include "image/image.h"

void view_image(Document *document, const SoftwareImage *image);
