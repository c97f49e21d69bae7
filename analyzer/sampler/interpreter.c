#include "sampler/interpreter.h"

#include "base/text.h"
#include "sampler/published.h"

enum {
    OLDEST = 8,
    FIRST_TO_PUBLISH = 13
};

#define OBJECTS                                                                                \
    .object_type = 8, .bytes_size = 16, .bytes_data = 32, .text_length = 16, .text_state = 32, \
    .text_kind_shift = 2

/* The fields stand in Layout's order, a line to a structure. They are what offsetof() gives with
 * that version's headers. */
/* clang-format off */
static const Layout layouts[] = {
    [8] =  {32,  0, 8,    8, 24, 176,     0,  24, 32, 104, 0,      104, 112, 120, 40, 0,
            OBJECTS, .text_data = 48},
    [9] =  {32,  0, 8,    8, 24, 176,     0,  24, 32, 104, 0,      104, 112, 120, 40, 0,
            OBJECTS, .text_data = 48},
    [10] = {32,  0, 8,    8, 24, 176,     0,  24, 32, 96, 0,       104, 112, 120, 40, 0,
            OBJECTS, .text_data = 48},
    [11] = {40,  0, 16,   8, 56, 160,     8,  48, 32, 56, 69,      112, 128, 136, 72, 184,
            OBJECTS, .text_data = 48},
    [12] = {40,  0, 72,   8, 56, 144,     0,  8, 0, 56, 70,        112, 128, 136, 68, 192,
            OBJECTS, .text_data = 40},
};
/* clang-format on */

static int minor_in_name(const char *path)
{
    const char *version = strstr(text_basename(path), "python3.");
    return version ? (int)strtol(version + strlen("python3."), NULL, 10) : 0;
}

static const Interpreter *search_file(Arena *arena, const CodeFile *file)
{
    const Image *image = &file->symbols.image;
    Interpreter found = {.minor = minor_in_name(file->path)};
    Elf_Data *table = image_symbols(image);
    GElf_Sym symbol;
    for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
        const char *name = symbol.st_shndx ? image_string(image, symbol.st_name) : NULL;
        if (text_equal(name, "_PyRuntime")) {
            found.runtime = symbol.st_value;
        } else if (text_equal(name, "PyCode_Type")) {
            found.code_type = symbol.st_value;
        } else if (text_equal(name, "PyUnicode_Type")) {
            found.text_type = symbol.st_value;
        } else if (text_equal(name, "_PyEval_EvalFrameDefault")) {
            found.loop = symbol.st_value;
            found.loop_bytes = symbol.st_size;
        } else if (text_equal(name, "Py_Version") && image_at(image, symbol.st_value).size > 2) {
            found.minor = image_at(image, symbol.st_value).data[2];
        }
    }
    if (!found.runtime || !found.loop)
        return NULL;
    return memcpy(ARENA_NEW(arena, Interpreter), &found, sizeof found);
}

/* Leaves the runtime absent, and returns true, while the loader has not yet mapped its data. */
static bool describe_runtime(Memory *memory, const Interpreter *found, uint64_t bias,
                             Runtime *runtime)
{
    Runtime result = {.minor = found->minor,
                      .runtime = found->runtime + bias,
                      .code_type = found->code_type + bias,
                      .text_type = found->text_type + bias};
    uint64_t words[PUBLISHED_WORDS];
    if (found->minor < FIRST_TO_PUBLISH)
        result.layout = layouts[found->minor];
    else if (!memory_read(memory, result.runtime, words, sizeof words) ||
             !published_is_there(words))
        return true;
    else if (!published_layout(words, &result.layout))
        return false;
    *runtime = result;
    return true;
}

bool interpreter_find(AddressSpace *space, Memory *memory, const char *exe, Runtime *runtime)
{
    ARRAY_EACH (mapping, &space->mappings) {
        CodeFile *file = mapping->file;
        if (!file || (file->searched_for_interpreter && !file->interpreter) ||
            !(text_equal(file->path, exe) || strstr(file->path, "/libpython")) ||
            !space_open(space, mapping))
            continue;
        if (!file->searched_for_interpreter)
            file->interpreter = search_file(space->code->arena, file);
        file->searched_for_interpreter = true;
        const Interpreter *found = file->interpreter;
        if (!found)
            continue;
        /* A program that embeds CPython has code of its own in the same file. */
        file->kind = strstr(text_basename(file->path), "python") ? CODE_RUNTIME : file->kind;
        return found->minor >= OLDEST && describe_runtime(memory, found, mapping->bias, runtime);
    }
    return true;
}

/* Up to 3.10 the table is pairs: how many bytes of code, and a step in the line. */
static int64_t line_by_pairs(int minor, Bytes table, int64_t line, int64_t offset)
{
    for (size_t i = 0; i + 1 < table.size; i += 2) {
        int step = table.data[i + 1] < 128 ? table.data[i + 1] : table.data[i + 1] - 256;
        offset -= table.data[i];
        if (offset < 0 && minor < 10)
            break;
        line += step == -128 && minor == 10 ? 0 : step;
        if (offset < 0)
            break;
    }
    return line;
}

/* Six bits a byte, lowest first; the lowest bit of all is the sign. */
static int64_t signed_step(Bytes table, size_t at)
{
    int64_t number = 0;
    for (unsigned shift = 0; at < table.size && shift < 32; shift += 6) {
        number |= (int64_t)(table.data[at] & 63) << shift;
        if (!(table.data[at++] & 64))
            break;
    }
    return number & 1 ? -(number >> 1) : number >> 1;
}

int64_t interpreter_line(int minor, Bytes table, int64_t first_line, int64_t offset)
{
    if (minor <= 10)
        return line_by_pairs(minor, table, first_line, offset);
    /* An entry begins with a byte that has its top bit set, its form and its instructions less 1.
     */
    int64_t line = first_line;
    for (size_t i = 0; i < table.size && offset >= 0; i++) {
        int form = table.data[i] >> 3 & 15;
        if (!(table.data[i] & 128))
            continue;
        line += form == 13 || form == 14   ? signed_step(table, i + 1)
                : form == 11 || form == 12 ? form - 10
                                           : 0;
        offset -= 2 * (int64_t)((table.data[i] & 7) + 1);
    }
    return line;
}
