#include "render/render.h"

void render_html(const Document *document, FILE *out)
{
    fprintf(out, "html is not implemented for %s\n", document->command);
}
