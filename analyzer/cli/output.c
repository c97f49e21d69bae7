#include "cli/output.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "format.h"
#include "store/source.h"

static const Format formats[] = {
    {"text", NULL, false, render_text},
    {"json", NULL, false, render_json},
    {"markdown", NULL, false, render_markdown},
    {"csv", "report compare try inspect", false, render_csv},
    {"html", "report compare try", true, render_html},
    {"trace", "report compare", true, render_trace},
};

static bool is_offered(const Format *format, const char *command)
{
    return !format->commands || strstr(format->commands, command);
}

static bool is_passed_on(const Format *format)
{
    return format->draws_timelines || format->print == render_markdown;
}

static bool has_option(const Command *command, const char *name)
{
    const Option *option = command->options;
    while (option->name && !text_equal(option->name, name))
        option++;
    return option->name != NULL;
}

/* The suggested command prints to the terminal, and keeps no second set of recordings. */
static const char *with_details(Arena *arena, const Arguments *arguments)
{
    const Command *command = arguments->command;
    Strings words = {0};
    for (const Option *option = command->options; option->name; option++) {
        if (text_equal(option->name, "format") || text_equal(option->name, "output") ||
            text_equal(option->name, "keep"))
            continue;
        ARRAY_EACH (value, arguments_all(arguments, option->name)) {
            *ARRAY_PUSH(arena, &words) = arena_printf(arena, "--%s", option->name);
            if (option->value)
                *ARRAY_PUSH(arena, &words) = *value;
        }
    }
    bool needs_dashes = command->takes_program;
    ARRAY_EACH (operand, &arguments->operands)
        needs_dashes |= **operand == '-';
    if (needs_dashes)
        *ARRAY_PUSH(arena, &words) = "--";
    ARRAY_EACH (operand, &arguments->operands)
        *ARRAY_PUSH(arena, &words) = *operand;
    return arena_printf(arena, "firstcall %s --details %s", command->name,
                        text_shell_line(arena, &words));
}

Strings output_formats(Arena *arena, const char *command)
{
    Strings names = {0};
    for (const Format *format = formats; format < formats + COUNT_OF(formats); format++)
        if (is_offered(format, command))
            *ARRAY_PUSH(arena, &names) = format->name;
    return names;
}

/* Takes a format's name, or what the name of such a file ends in. */
static const Format *find_format(const char *name)
{
    static const char *const others[][2] = {{"txt", "text"}, {"md", "markdown"}, {"htm", "html"}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcasecmp(name, others[i][0]) == 0)
            name = others[i][1];
    for (const Format *format = formats; format < formats + COUNT_OF(formats); format++)
        if (strcasecmp(name, format->name) == 0)
            return format;
    return NULL;
}

static const char *listed_formats(Arena *arena, const char *command)
{
    Strings offered = output_formats(arena, command);
    return text_join(arena, &offered, ", ");
}

/* Whether a name with this ending may well hold text: "job.log", "slurm.out", "report.4711". */
static bool suits_text(const char *ending)
{
    static const char *const endings[] = {"log", "out", "err"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (strcasecmp(ending, endings[i]) == 0)
            return true;
    return !isalpha((unsigned char)*ending);
}

/* An ending that names no format is returned as it is, so that the caller refuses it. */
static const char *format_of_file(const char *path)
{
    const char *dot = path ? strrchr(text_basename(path), '.') : NULL;
    return dot && (find_format(dot + 1) || !suits_text(dot + 1)) ? dot + 1 : formats[0].name;
}

bool output_check_path(Arena *arena, const Arguments *arguments, const char *path, Error *error)
{
    if (!file_check_writable(arena, path, error))
        return false;
    struct stat output, input;
    if (stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return true;
    if (text_ends_with(path, FORMAT_SUFFIX))
        return FAIL(error, "will not write over %s, which is part of a recording", path);
    ARRAY_EACH (operand, &arguments->operands)
        if (stat(*operand, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return FAIL(error, "will not write over %s, which is an input", path);
    return true;
}

bool output_choose(Arena *arena, const Arguments *arguments, Output *output, Error *error)
{
    const char *command = arguments->command->name, *path = arguments_get(arguments, "output");
    const char *name = arguments_get(arguments, "format");
    name = name ? name : format_of_file(path);
    *output = (Output){find_format(name), text_equal(path, "-") ? NULL : path,
                       .is_private = has_option(arguments->command, "keep-arguments"),
                       .more = with_details(arena, arguments)};
    if (!output->format || !is_offered(output->format, command))
        return FAIL(error, "%s has no format '%s'; it has %s", command, name,
                    listed_formats(arena, command));
    output->in_full =
        arguments_get(arguments, "details") || !has_option(arguments->command, "details") ||
        (output->format->print != render_text && output->format->print != render_markdown);
    if (output->is_private && is_passed_on(output->format) &&
        !arguments_get(arguments, "keep-arguments"))
        source_be_discreet(arguments_get(arguments, "until"));
    return !output->path || output_check_path(arena, arguments, output->path, error);
}

Document output_document(Arena *arena, const Arguments *arguments, const Output *output)
{
    return (Document){arena, .command = arguments->command->name, .in_full = output->in_full,
                      .timelines = output->format->draws_timelines ? json_array() : NULL,
                      .whole_timelines = output->format->print == render_trace};
}

bool output_flush(Error *error)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           FAIL(error, "cannot write to standard output: %s", strerror(errno));
}

static void make_private(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && !status.st_size)
        fchmod(descriptor, status.st_mode & S_IRWXU);
}

bool output_begin_private(Arena *arena, const char *path, NewFile *file, Error *error)
{
    mode_t mask = umask(S_IRWXG | S_IRWXO);
    bool begun = file_begin(arena, path, file, error);
    umask(mask);
    if (begun)
        make_private(fileno(file->stream));
    return begun;
}

void output_make_stdout_private(void)
{
    make_private(STDOUT_FILENO);
}

static bool print(const Output *output, const Document *document, Error *error)
{
    if (!output->path) {
        if (output->is_private && is_passed_on(output->format))
            output_make_stdout_private();
        output->format->print(document, stdout);
        return output_flush(error);
    }
    NewFile file;
    if (!(output->is_private ? output_begin_private : file_begin)(document->arena, output->path,
                                                                  &file, error))
        return false;
    output->format->print(document, file.stream);
    return file_commit(&file, error);
}

bool output_write(const Output *output, Document *document, Error *error)
{
    document->in_full |= output->in_full;
    document->more = output->more;
    Document brief = render_brief(document, output->format->print);
    bool written = print(output, &brief, error);
    json_decref(document->json);
    json_decref(document->timelines);
    document->json = document->timelines = NULL;
    return written;
}
