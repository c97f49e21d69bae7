#include "launch/lines.h"

bool lines_match(Lines *lines, const regex_t *pattern, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        bool ends_line = bytes[i] == '\n' || bytes[i] == '\r' || !bytes[i];
        if (!ends_line)
            lines->line[lines->length++] = bytes[i];
        bool is_whole = ends_line || lines->length == LINES_LONGEST;
        /* A prompt has no end of line, so what there is so far counts too. */
        if (!is_whole && i + 1 < size)
            continue;
        lines->line[lines->length] = '\0';
        if (regexec(pattern, lines->line, 0, NULL, is_whole ? 0 : REG_NOTEOL) == 0)
            return true;
        lines->length = is_whole ? 0 : lines->length;
    }
    return false;
}
