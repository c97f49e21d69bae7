#include "record/library.h"

#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "record/context.h"
#include "record/filesystem.h"
#include "record/recorder.h"
#include "record/writer.h"

enum {
    BUILD_ID_DIGITS = 128
};

static LARGE Library *libraries[FORMAT_LIBRARIES];
static Library *loaded, *last_found;
static uint32_t library_total, unloaded_count;

static void announce(Library *library)
{
    const Image *image = &library->image;
    char build_id[BUILD_ID_DIGITS + 1];
    image_build_id(image, build_id, sizeof build_id);
    library->announced_in = recorder.forks + 1;
    writer_begin(RECORD_LIBRARY);
    writer_number(library->id);
    writer_number(library->flags);
    writer_text(library->path);
    writer_text(image_soname(image));
    writer_text(build_id);
    writer_number(library->filesystem);
    writer_number(library->file_bytes);
    writer_number(image->relative_count);
    writer_number(image->relocation_count - image->relative_count);
    writer_number(image->plt_count);
    for (const Elf64_Dyn *entry = image->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && image->strings)
            writer_text(image->strings + entry->d_un.d_val);
    writer_end();
}

static Library *find_or_add(const char *path)
{
    struct stat status = {0};
    bool exists = system_stat(path, &status);
    uint64_t modified = (uint64_t)status.st_mtim.tv_sec << 30 ^ (uint64_t)status.st_mtim.tv_nsec;
    for (uint32_t id = unloaded_count ? library_total : 0; id; id--) {
        Library *library = libraries[id];
        if (!library->map && library->inode == status.st_ino && library->modified == modified &&
            text_equal(library->path, path)) {
            unloaded_count--;
            return library;
        }
    }
    Library *library = library_total + 1 < FORMAT_LIBRARIES ? memory_keep(sizeof *library) : NULL;
    if (!library || !(library->path = memory_keep_text(path, text_length(path)))) {
        WARN_ONCE(
            "The program loaded more libraries than the shim can follow; the rest are missing.");
        return NULL;
    }
    library->inode = status.st_ino;
    library->modified = modified;
    library->file_bytes = (uint64_t)status.st_size;
    library->filesystem = exists ? filesystem_note(path, status.st_dev) : 0;
    library->id = ++library_total;
    return libraries[library->id] = library;
}

static uint32_t flags_of(const Image *image)
{
    const char *soname = image_soname(image);
    bool bind_now = image_entry(image, DT_BIND_NOW) || image_value(image, DT_FLAGS) & DF_BIND_NOW ||
                    image_value(image, DT_FLAGS_1) & DF_1_NOW;
    return (text_after(soname, "ld-linux") || text_after(soname, "ld64.so") ? LIBRARY_LOADER : 0U) |
           (image_is_shim(image) ? LIBRARY_SHIM : 0U) | (bind_now ? LIBRARY_BIND_NOW : 0U);
}

Library *library_add(struct link_map *map, const Image *image, uint32_t flags)
{
    const char *name = flags & LIBRARY_PROGRAM ? process_executable() : map->l_name;
    Text path = TEXT_OVER(memory_scratch_path);
    text_add_absolute(&path, name);
    Library *library = find_or_add(path.bytes);
    if (!library)
        return NULL;
    library->image = *image;
    library->flags = flags | flags_of(image);
    library->map = map;
    library->in_other_namespace = library->prepared = false;
    library->next_loaded = loaded;
    loaded = library;
    library->totals[TOTAL_LOADS]++;
    if (!library_id(library))
        announce(library);
    return library;
}

void library_remove(Library *library)
{
    Library **link = &loaded;
    while (*link != library)
        link = &(*link)->next_loaded;
    *link = library->next_loaded;
    library->map = NULL;
    last_found = NULL;
    unloaded_count++;
}

Library *library_containing(uintptr_t address)
{
    if (last_found && image_contains(&last_found->image, address))
        return last_found;
    for (Library *library = loaded; library; library = library->next_loaded)
        if (image_contains(&library->image, address))
            return last_found = library;
    return NULL;
}

Library *library_of_map(const struct link_map *map)
{
    Library *library = loaded;
    while (library && library->map != map)
        library = library->next_loaded;
    return library;
}

Library *library_by_id(uintptr_t id)
{
    return id < FORMAT_LIBRARIES ? libraries[id] : NULL;
}

uintptr_t library_function(const char *soname, const char *name)
{
    for (const Library *library = loaded; library; library = library->next_loaded)
        if (library->prepared && !library->in_other_namespace &&
            text_equal(image_soname(&library->image), soname))
            return image_function(&library->image, name);
    return 0;
}

uint32_t library_id(const Library *library)
{
    return library && library->announced_in == recorder.forks + 1 ? library->id : 0;
}

void library_announce_inherited(void)
{
    for (uint32_t id = 1; id <= library_total; id++) {
        Library *library = libraries[id];
        memset(library->totals, 0, sizeof library->totals);
        library->totals_written = 0;
        if (library->map) {
            library->flags |= LIBRARY_INHERITED;
            announce(library);
        }
    }
}

void library_write_totals(void)
{
    for (uint32_t id = 1; id <= library_total; id++) {
        Library *library = libraries[id];
        uint64_t sum = 0;
        size_t used = 0;
        for (size_t i = 0; i < LIBRARY_TOTAL_COUNT; i++) {
            sum += library->totals[i];
            used = library->totals[i] ? i + 1 : used;
        }
        if (sum == library->totals_written || !library_id(library))
            continue;
        library->totals_written = sum;
        writer_begin(RECORD_LIBRARY_TOTALS);
        writer_number(id);
        for (size_t i = 0; i < used; i++)
            writer_number(library->totals[i]);
        writer_end();
    }
}
