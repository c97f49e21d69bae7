#include "cli/output.h"

#include <errno.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"

static const Format formats[] = {
    {"text", NULL, false, render_text},
    {"json", NULL, false, render_json},
    {"markdown", NULL, false, render_markdown},
    {"csv", "report compare try inspect", false, render_csv},
    {"html", "report compare try", true, render_html},
    {"trace", "report compare", true, render_trace},
};

bool output_choose(Arena *arena, const Arguments *arguments, Output *output, Error *error)
{
    const char *name = arguments_get(arguments, "format");
    const char *path = arguments_get(arguments, "output");
    output->path = text_equal(path, "-") ? NULL : path;
    if (output->path && !file_check_writable(arena, output->path, error))
        return false;
    Strings offered = {0};
    for (const Format *format = formats; format < formats + COUNT_OF(formats); format++) {
        if (format->commands && !strstr(format->commands, arguments->command->name))
            continue;
        output->format = format;
        if (!name || strcasecmp(name, format->name) == 0)
            return true;
        *ARRAY_PUSH(arena, &offered) = format->name;
    }
    return FAIL(error, "%s has no format '%s'; it has %s", arguments->command->name, name,
                text_join(arena, &offered, ", "));
}

Document output_document(Arena *arena, const Arguments *arguments, const Output *output)
{
    return (Document){arena, .command = arguments->command->name,
                      .timelines = output->format->draws_timelines ? json_array() : NULL,
                      .whole_timelines = output->format->print == render_trace};
}

static bool print(const Output *output, const Document *document, Error *error)
{
    if (!output->path) {
        output->format->print(document, stdout);
        return (fflush(stdout) == 0 && !ferror(stdout)) ||
               FAIL(error, "cannot write to standard output: %s", strerror(errno));
    }
    NewFile file;
    if (!file_begin(document->arena, output->path, &file, error))
        return false;
    output->format->print(document, file.stream);
    return file_commit(&file, error);
}

bool output_write(const Output *output, Document *document, Error *error)
{
    bool written = print(output, document, error);
    json_decref(document->json);
    json_decref(document->timelines);
    document->json = document->timelines = NULL;
    return written;
}
