#include "sampler/space.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "sampler/proc.h"

enum {
    TRUSTED_NS = 40 * MILLISECOND,
    /* Reading thousands of mappings takes milliseconds, so the gap between reads is this many times
     * the cost of one. */
    REST_FACTOR = 50
};

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static bool take_mapping(void *context, char *line)
{
    AddressSpace *space = context;
    const char *permissions = proc_word(line, 1), *device = proc_word(permissions, 2),
               *path = proc_word(device, 2);
    bool executable = strlen(permissions) > 2 && permissions[2] == 'x';
    if (!executable && *path != '/')
        return true;
    char *end;
    Mapping *mapping = ARRAY_PUSH(&space->arena, &space->mappings);
    mapping->start = strtoull(line, &end, 16);
    mapping->end = strtoull(end + 1, NULL, 16);
    mapping->offset = strtoull(proc_word(permissions, 1), NULL, 16);
    mapping->path = arena_strdup(&space->arena, path);
    mapping->checked_ns = space->read_ns;
    if (executable)
        mapping->file =
            code_native_file(space->code, device, strtoull(proc_word(device, 1), NULL, 10),
                             *path ? path : "[generated code]");
    return true;
}

void space_refresh(AddressSpace *space)
{
    int64_t now_ns = clock_now_ns(), cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    if (now_ns < space->next_read_ns)
        return;
    space_free(space);
    space->read_ns = now_ns;
    proc_each_line(space->pid, "maps", take_mapping, space);
    space->next_read_ns = now_ns + (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns) * REST_FACTOR;
}

static int by_holding(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const Mapping *mapping = element;
    return address < mapping->start ? -1 : address >= mapping->end;
}

Mapping *space_peek(const AddressSpace *space, uint64_t address)
{
    return space->mappings.count ? bsearch(&address, space->mappings.items, space->mappings.count,
                                           sizeof(Mapping), by_holding)
                                 : NULL;
}

/* After dlclose, another library may have the same addresses. */
static bool still_holds(const AddressSpace *space, Mapping *mapping)
{
    int64_t now_ns = clock_now_ns();
    bool stays = *mapping->path != '/' || (mapping->file && mapping->file->kind == CODE_RUNTIME);
    if (stays || now_ns - mapping->checked_ns < TRUSTED_NS)
        return true;
    char path[PATH_MAX];
    bool holds = proc_link(path, sizeof path, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, space->pid,
                           mapping->start, mapping->end)
                     ? text_equal(path, mapping->path)
                     : errno != ENOENT;
    mapping->checked_ns = holds ? now_ns : mapping->checked_ns;
    return holds;
}

Mapping *space_find(AddressSpace *space, uint64_t address)
{
    Mapping *mapping = space_peek(space, address);
    if (mapping && still_holds(space, mapping))
        return mapping;
    int64_t read_ns = space->read_ns;
    space_refresh(space);
    return space->read_ns == read_ns ? NULL : space_peek(space, address);
}

bool space_open(const AddressSpace *space, Mapping *mapping)
{
    if (!mapping->file || !code_open(mapping->file, space->pid))
        return false;
    const Image *image = &mapping->file->symbols.image;
    GElf_Phdr segment;
    for (int i = 0; !mapping->bias_known && gelf_getphdr(image->elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) ||
            mapping->offset >= segment.p_offset + segment.p_filesz ||
            mapping->offset + (uint64_t)getpagesize() <= segment.p_offset)
            continue;
        mapping->bias = mapping->start - mapping->offset + segment.p_offset - segment.p_vaddr;
        mapping->bias_known = true;
    }
    return mapping->bias_known;
}

Place *space_place(const AddressSpace *space, Mapping *mapping, uint64_t address)
{
    if (!mapping || !mapping->file)
        return NULL;
    return code_native_place(space->code, mapping->file,
                             space_open(space, mapping) ? address - mapping->bias : 0);
}

void space_free(AddressSpace *space)
{
    arena_free(&space->arena);
    *space = (AddressSpace){space->pid, .code = space->code};
}
