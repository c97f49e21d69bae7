#include "sampler/shell.h"

#include <limits.h>

#include "base/text.h"

static bool read_memory(void *memory, uint64_t address, void *bytes, size_t size)
{
    return memory_read(memory, address, bytes, size);
}

static void search_file(CodeFile *file)
{
    const Image *image = &file->symbols.image;
    Elf_Data *table = image_symbols(image);
    GElf_Sym symbol;
    for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
        const char *name = symbol.st_shndx ? image_string(image, symbol.st_name) : NULL;
        for (int wanted = 0; wanted < BASH_SYMBOL_COUNT; wanted++)
            if (text_equal(name, bash_symbols[wanted]))
                file->bash_symbols[wanted] = symbol.st_value;
    }
    file->searched_for_bash = true;
}

void shell_find(AddressSpace *space, const char *exe, Bash *bash)
{
    ARRAY_EACH (mapping, &space->mappings) {
        CodeFile *file = mapping->file;
        if (!file || !text_equal(file->path, exe) || !strstr(text_basename(exe), "sh") ||
            !space_open(space, mapping))
            continue;
        if (!file->searched_for_bash)
            search_file(file);
        Bash found = {.read = read_memory};
        for (int i = 0; i < BASH_SYMBOL_COUNT; i++) {
            if (!file->bash_symbols[i])
                return;
            found.symbols[i] = file->bash_symbols[i] + mapping->bias;
        }
        *bash = found;
        return;
    }
}

static bool matches(const BashFrame *a, const BashFrame *b)
{
    return a->file == b->file && a->function == b->function;
}

/* Bash frees a frame's texts when the call returns, and the memory may then hold anything, such as
 * a variable's value. So no text is kept unless a second reading finds the same. */
bool shell_frames(Bash *bash, Code *code, Memory *memory, Frames *frames)
{
    enum {
        FILE_BYTES = 1024,
        FUNCTION_BYTES = 128
    };
    static char files[BASH_MOST_FRAMES][FILE_BYTES], functions[BASH_MOST_FRAMES][FUNCTION_BYTES];
    BashFrame first[BASH_MOST_FRAMES], second[BASH_MOST_FRAMES];
    bash->context = memory;
    int count = bash_read_frames(bash, first);
    for (int i = 0; i < count; i++) {
        memory_text(memory, first[i].file, files[i], FILE_BYTES);
        memory_text(memory, first[i].function, functions[i], FUNCTION_BYTES);
    }
    memory_begin(memory, memory->pid);
    int later_count = count ? bash_read_frames(bash, second) : 0, kept = 0;
    /* The outer frames outlast the inner ones. */
    for (int i = count - 1, j = later_count - 1; i >= 0 && j >= 0; i--, j--, kept++)
        if (!matches(&first[i], &second[j]) || !*files[i] ||
            !bash_text_is(bash, second[j].file, files[i]) ||
            !bash_text_is(bash, second[j].function, functions[i]))
            break;
    for (int i = count - kept; i < count; i++)
        frames->items[frames->count++] = (Frame){
            code_shell_place(code, files[i], first[i].function ? functions[i] : BASH_TOP_LEVEL),
            first[i].line};
    return kept > 0;
}
