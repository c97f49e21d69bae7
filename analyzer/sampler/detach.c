#include "sampler/detach.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/text.h"
#include "sampler/proc.h"

enum {
    /* With more names than this, a copy has only the exported ones. */
    MOST_NAME_BYTES = 16 * 1024 * 1024,
    FUSE_MAGIC = 0x65735546,
    LUSTRE_MAGIC = 0x0bd00bd0,
    GPFS_MAGIC = 0x47504653,
    BEEGFS_MAGIC = 0x19830326
};

static int64_t mount_of(int descriptor)
{
    char info[256];
    proc_read(info, sizeof info, "/proc/self/fdinfo/%d", descriptor);
    return proc_labelled(info, "mnt_id:");
}

static bool holds_directory(int64_t mount, const char *path)
{
    int descriptor = open(path, O_PATH | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool holds = known(mount) && mount_of(descriptor) == mount;
    close(descriptor);
    return holds;
}

static bool may_be_removed(const char *path)
{
    char directory[PATH_MAX + 32];
    snprintf(directory, sizeof directory, "%.*s", (int)(text_basename(path) - path), path);
    return access(directory, W_OK) == 0;
}

/* Whether the command cannot notice that the file stays mapped. No job unmounts a site's file
 * servers or its own root, and the launcher's working directory is in use anyway. But NFS and FUSE
 * keep a removed file under another name for as long as it is open. */
static bool may_stay_mapped(const Image *image, pid_t pid)
{
    struct statfs disk = {0};
    fstatfs(image->descriptor, &disk);
    uint32_t type = (uint32_t)disk.f_type;
    if ((type == NFS_SUPER_MAGIC || type == FUSE_MAGIC) && may_be_removed(image->path))
        return false;
    if (type == NFS_SUPER_MAGIC || type == LUSTRE_MAGIC || type == GPFS_MAGIC ||
        type == BEEGFS_MAGIC)
        return true;
    char root[32];
    snprintf(root, sizeof root, "/proc/%d/root", pid);
    int64_t mount = mount_of(image->descriptor);
    return holds_directory(mount, root) || holds_directory(mount, ".");
}

static void copy_range(const Image *image, uint8_t *copy, uint64_t offset, uint64_t size)
{
    for (ssize_t got = 1; size && got > 0 && offset < image->bytes.size;
         offset += (uint64_t)got, size -= (uint64_t)got)
        got = pread(image->descriptor, copy + offset,
                    (size_t)smaller((int64_t)size, (int64_t)(image->bytes.size - offset)),
                    (off_t)offset);
}

static bool is_needed(const Image *image, const GElf_Shdr *section, const char *name)
{
    /* CPython's version number is in .rodata. */
    if (text_equal(name, ".rodata"))
        return strstr(text_basename(image->path), "python") != NULL;
    return section->sh_type == SHT_SYMTAB || section->sh_type == SHT_DYNSYM ||
           section->sh_type == SHT_STRTAB || section->sh_type == SHT_DYNAMIC ||
           section->sh_type == SHT_HASH || section->sh_type == SHT_GNU_HASH ||
           (name && text_starts_with(name, ".eh_frame"));
}

static bool has_too_many_names(const Image *image, const GElf_Shdr *section)
{
    GElf_Shdr names = *section;
    if (section->sh_type == SHT_SYMTAB)
        gelf_getshdr(elf_getscn(image->elf, section->sh_link), &names);
    return names.sh_type == SHT_STRTAB && !(names.sh_flags & SHF_ALLOC) &&
           names.sh_size > MOST_NAME_BYTES;
}

static void copy_tables(const Image *image, uint8_t *copy)
{
    const GElf_Ehdr *header = &image->header;
    copy_range(image, copy, 0, sizeof *header);
    copy_range(image, copy, header->e_phoff, (uint64_t)header->e_phnum * header->e_phentsize);
    copy_range(image, copy, header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize);
    GElf_Shdr section;
    for (Elf_Scn *each = NULL; (each = elf_nextscn(image->elf, each));) {
        if (!gelf_getshdr(each, &section) ||
            !is_needed(image, &section,
                       elf_strptr(image->elf, header->e_shstrndx, section.sh_name)))
            continue;
        uint64_t entry = header->e_shoff + elf_ndxscn(each) * header->e_shentsize;
        if (!has_too_many_names(image, &section))
            copy_range(image, copy, section.sh_offset, section.sh_size);
        else if (entry + header->e_shentsize <= image->bytes.size)
            memset(copy + entry, 0, header->e_shentsize);
    }
}

/* The copy takes the mapping's place, so libelf's pointers stay good. What was left out reads as
 * zeros, and takes no memory. */
static bool replace_with_copy(const Image *image)
{
    size_t size = image->bytes.size;
    uint8_t *copy = (uintptr_t)image->bytes.data % (uintptr_t)getpagesize()
                        ? MAP_FAILED /* libelf could not map it either */
                        : mmap(NULL, size, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (copy == MAP_FAILED)
        return false;
    copy_tables(image, copy);
    if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, image->bytes.data) != MAP_FAILED)
        return true;
    munmap(copy, size);
    return false;
}

bool detach_image(Image *image, pid_t pid)
{
    if (!may_stay_mapped(image, pid) && !replace_with_copy(image))
        return false;
    elf_cntl(image->elf, ELF_C_FDDONE);
    close(image->descriptor);
    image->descriptor = -1;
    return true;
}
