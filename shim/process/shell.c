#include "process/shell.h"

#include "base/text.h"
#include "record/bash.h"
#include "record/recorder.h"
#include "record/writer.h"

enum {
    SMALLEST_PAGE = 4096,
    KNOWN_PAGES = 32
};

static Bash bash;
static uint64_t readable_pages[KNOWN_PAGES]; /* since this place was begun */
static LARGE uint64_t hashes[FORMAT_SHELL_FRAMES];
static uint32_t frame_count, forks;

static bool is_readable(uint64_t address)
{
    uint64_t page = address / SMALLEST_PAGE, *known = &readable_pages[page % KNOWN_PAGES];
    if (page && *known != page && system_readable(address))
        *known = page;
    return page && *known == page;
}

static bool read_own_memory(void *context, uint64_t address, void *bytes, size_t size)
{
    (void)context;
    if (!is_readable(address) || !is_readable(address + size - 1))
        return false;
    if (size == 1)
        *(char *)bytes = *(const char *)address;
    else
        memcpy(bytes, (const void *)address, size);
    return true;
}

void shell_find(const Library *library)
{
    Bash found = {.read = read_own_memory};
    for (int i = 0; i < BASH_SYMBOL_COUNT; i++) {
        const Elf64_Sym *symbol = library->flags & LIBRARY_PROGRAM
                                      ? image_symbol(&library->image, bash_symbols[i])
                                      : NULL;
        if (!symbol)
            return;
        found.symbols[i] = library->image.base + symbol->st_value;
    }
    bash = found;
}

/* Writes the frame if it is new. 0 if there is no room. */
static uint32_t frame_id(uint32_t caller, const BashFrame *frame)
{
    const char *file = (const char *)frame->file;
    const char *function = frame->function ? (const char *)frame->function : BASH_TOP_LEVEL;
    uint64_t hash = ((uint64_t)caller << 32 | (uint32_t)frame->line) * 0x9e3779b97f4a7c15U ^
                    ((uint64_t)text_hash(file, text_length(file)) << 32 |
                     text_hash(function, text_length(function)));
    for (uint32_t id = frame_count; id; id--)
        if (hashes[id] == hash)
            return id;
    if (frame_count + 1 == FORMAT_SHELL_FRAMES)
        return 0;
    hashes[++frame_count] = hash;
    writer_begin(RECORD_SHELL_FRAME);
    writer_number(caller);
    writer_number((uint64_t)frame->line);
    writer_text(file);
    writer_text(function);
    writer_end();
    return frame_count;
}

/* Apart from its caller, so that other programs do not need its stack. */
__attribute__((noinline)) static void write_place(uint64_t child)
{
    if (forks != recorder.forks)
        frame_count = 0;
    forks = recorder.forks;
    memset(readable_pages, 0, sizeof readable_pages);
    BashFrame frames[BASH_MOST_FRAMES];
    uint32_t id = 0;
    for (int i = bash_read_frames(&bash, frames); i--;)
        if (!is_readable(frames[i].file) ||
            (frames[i].function && !is_readable(frames[i].function)) ||
            !(id = frame_id(id, &frames[i])))
            return;
    if (!id)
        return;
    writer_begin(RECORD_SHELL_PLACE);
    writer_number(child);
    writer_number(id);
    writer_end();
}

void shell_write_place(uint64_t child)
{
    if (bash.read && writer_has_room())
        write_place(child);
}
