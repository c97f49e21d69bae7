#include "render/render.h"

void render_csv(const Document *document, FILE *out)
{
    fprintf(out, "csv is not implemented for %s\n", document->command);
}
