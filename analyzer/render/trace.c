#include "render/render.h"

void render_trace(const Document *document, FILE *out)
{
    fprintf(out, "trace is not implemented for %s\n", document->command);
}
