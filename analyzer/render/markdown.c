#include "render/render.h"

void render_markdown(const Document *document, FILE *out)
{
    fprintf(out, "markdown is not implemented for %s\n", document->command);
}
