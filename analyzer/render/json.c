#include "render/render.h"

void render_json(const Document *document, FILE *out)
{
    json_dumpf(document->json, out, JSON_INDENT(2) | JSON_PRESERVE_ORDER | JSON_REAL_PRECISION(6));
    fputc('\n', out);
}
