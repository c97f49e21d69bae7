#include "sampler/code.h"

#include <inttypes.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "sampler/detach.h"

/* Libraries that only do what their caller asks, so that the time is the caller's. */
static bool is_runtime(const char *path)
{
    static const char *const prefixes[] = {
        "[",         "ld-",         "ld64.",        "libc.",       "libc-",       "libm.",
        "libm-",     "libmvec",     "libdl",        "libpthread",  "librt.",      "librt-",
        "libresolv", "libnss_",     "libgcc_s",     "libstdc++",   "libc++",      "libgfortran",
        "libifcore", "libquadmath", "libgomp",      "libomp",      "libiomp",     "libffi",
        "libatomic", "libasan",     "libfirstcall", "libjemalloc", "libtcmalloc", "libevent"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(text_basename(path), prefixes[i]))
            return true;
    return strstr(path, "/lib-dynload/") != NULL;
}

CodeFile *code_native_file(Code *code, const char *device, uint64_t inode, const char *path)
{
    char key[PATH_MAX + 64];
    snprintf(key, sizeof key, "%.*s %" PRIu64 " %s", (int)strcspn(device, " "), device, inode,
             path);
    void **slot = map_at(code->arena, &code->by_key, key);
    if (!*slot) {
        CodeFile *file = *ARRAY_PUSH(code->arena, &code->native) = ARENA_NEW(code->arena, CodeFile);
        *file = (CodeFile){is_runtime(path) ? CODE_RUNTIME : CODE_NATIVE,
                           arena_strdup(code->arena, path), .package = "", .inode = inode};
        *slot = file;
    }
    return *slot;
}

/* Every process has the same vDSO, so this copies the launcher's own. The section headers mark its
 * end. */
static bool open_vdso(Symbols *symbols)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return false;
    static char copy[64 * 1024];
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    if (size > sizeof copy)
        return false;
    elf_version(EV_CURRENT);
    *symbols = (Symbols){.image = {.descriptor = -1,
                                   .elf = elf_memory(memcpy(copy, header, size), size),
                                   .header = *header,
                                   .segment_count = header->e_phnum,
                                   .bytes = {(const uint8_t *)copy, size}},
                         .debug_descriptor = -1};
    return symbols->image.elf != NULL;
}

/* Unwinding touches a page here and there. Reading ahead of each would hold up the sampler, and
 * compete with the program for a cold disk. */
static void advise(const CodeFile *file, int advice)
{
    const Image *image = &file->symbols.image;
    if (file->open && *file->path == '/')
        madvise((void *)image->bytes.data, image->bytes.size, advice);
}

/* A process in a container names a file from its own root. After a mere chroot, the kernel gives
 * the sampler the whole path instead. */
static bool open_file(CodeFile *file, pid_t pid)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "/proc/%d/root%s", pid, file->path);
    Symbols *symbols = &file->symbols;
    bool is_inside = symbols_open(path, "", symbols);
    if (!is_inside && !symbols_open(file->path, "", symbols))
        return false;
    if ((is_inside || symbols->image.status.st_ino == file->inode) &&
        detach_image(&symbols->image, pid))
        return true;
    symbols_close(symbols);
    return false;
}

bool code_open(CodeFile *file, pid_t pid)
{
    if (file->open || file->unreadable)
        return file->open;
    file->open = text_equal(file->path, "[vdso]") ? open_vdso(&file->symbols)
                                                  : *file->path == '/' && open_file(file, pid);
    file->symbols.image.path = file->path;
    advise(file, MADV_RANDOM);
    file->frames = file->open ? dwarf_getcfi_elf(file->symbols.image.elf) : NULL;
    /* If the process has ended, the file may still be readable through another process. */
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/root/.", pid);
    file->unreadable = !file->open && access(path, F_OK) == 0;
    return file->open;
}

static Place *find_place(Code *code, CodeFile *file, const char *key)
{
    void **slot = map_at(code->arena, &file->places, key);
    if (!*slot) {
        Place *place = *slot = ARENA_NEW(code->arena, Place);
        place->file = file;
    }
    return *slot;
}

static Place *named_place(Code *code, CodeFile *file, const char *function)
{
    Place *place = find_place(code, file, function);
    if (!place->named.function)
        place->named.function = arena_strdup(code->arena, function);
    return place;
}

Place *code_native_place(Code *code, CodeFile *file, uint64_t address)
{
    char key[24];
    snprintf(key, sizeof key, "%" PRIx64, address);
    Place *place = find_place(code, file, key);
    place->named.address = address;
    return place;
}

Place *code_gap(Code *code)
{
    return code_native_place(code, code_native_file(code, "", 0, "[frames left out]"), 0);
}

/* The part of a path after the directory that Python searched, if that is one of its own. */
static const char *after_python_directory(const char *path, CodeKind *kind)
{
    const char *rest = NULL;
    for (const char *at = path; (at = strstr(at, "-packages/")); at++)
        rest = at + strlen("-packages/");
    *kind = CODE_PACKAGE;
    if (rest)
        return rest;
    *kind = CODE_STANDARD;
    rest = strstr(path, "/lib/python3");
    rest = rest ? rest : strstr(path, "/lib64/python3");
    rest = rest ? strchr(strstr(rest, "/python3") + 1, '/') : NULL;
    return rest ? rest + 1 : NULL;
}

/* The part of a path from the outermost directory that is a package. */
static const char *from_own_package(const char *path)
{
    const char *start = text_basename(path);
    while (*path == '/' && start > path + 1) {
        char marker[PATH_MAX + 16];
        snprintf(marker, sizeof marker, "%.*s__init__.py", (int)(start - path), path);
        if (access(marker, F_OK) != 0)
            break;
        start = (const char *)memrchr(path, '/', (size_t)(start - 1 - path)) + 1;
    }
    return start;
}

static CodeFile *new_python_file(Arena *arena, const char *path, bool outermost)
{
    CodeFile *file = ARENA_NEW(arena, CodeFile);
    file->path = arena_strdup(arena, path);
    const char *package = after_python_directory(path, &file->kind);
    if (text_starts_with(path, "<frozen ")) {
        package = path + strlen("<frozen ");
    } else if (*path == '<') {
        /* The text of `python -c`, or else code that a library generated. */
        file->kind = outermost ? CODE_SCRIPT : CODE_STANDARD;
        package = "";
    } else if (!package) {
        file->kind = CODE_SCRIPT;
        package = from_own_package(path);
    }
    file->package = arena_strndup(arena, package, strcspn(package, "/.>"));
    return file;
}

Place *code_python_place(Code *code, const char *path, const char *function, bool outermost)
{
    char key[PATH_MAX + 16];
    snprintf(key, sizeof key, "py%d %s", *path == '<' && outermost, path);
    void **slot = map_at(code->arena, &code->by_key, key);
    if (!*slot)
        *slot = new_python_file(code->arena, path, outermost);
    return named_place(code, *slot, function);
}

Place *code_shell_place(Code *code, const char *path, const char *function)
{
    char key[PATH_MAX + 16];
    snprintf(key, sizeof key, "sh %s", path);
    void **slot = map_at(code->arena, &code->by_key, key);
    if (!*slot) {
        CodeFile *file = *slot = ARENA_NEW(code->arena, CodeFile);
        *file = (CodeFile){CODE_SHELL, arena_strdup(code->arena, path), .package = ""};
    }
    return named_place(code, *slot, function);
}

void code_want_name(Code *code, Place *place)
{
    if (place->queued || place->named.function || !place->file->open)
        return;
    place->queued = true;
    *ARRAY_PUSH(code->arena, &place->file->unnamed) = &place->named;
}

static void name_places(Code *code, CodeFile *file)
{
    if (!file->unnamed.count)
        return;
    advise(file, MADV_NORMAL);
    symbols_name(code->arena, &file->symbols, file->unnamed.items, file->unnamed.count);
    advise(file, MADV_RANDOM);
    file->unnamed.count = 0;
}

void code_name(Code *code)
{
    ARRAY_EACH (file, &code->native)
        name_places(code, *file);
}

void code_close(Code *code)
{
    ARRAY_EACH (each, &code->native) {
        CodeFile *file = *each;
        if (file->open && !file->mapped) {
            name_places(code, file);
            dwarf_cfi_end(file->frames);
            symbols_close(&file->symbols);
            file->open = false;
        }
        file->mapped = false;
    }
}
