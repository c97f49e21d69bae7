#include "model/process/names.h"

#include "base/array.h"

static const struct {
    uint32_t magic;
    bool remote;
    const char *name;
} filesystems[] = {
    {0x0000ef53, false, "ext4"},    {0x58465342, false, "xfs"},      {0x9123683e, false, "btrfs"},
    {0x2fc12fc1, false, "zfs"},     {0x01021994, false, "tmpfs"},    {0x858458f6, false, "ramfs"},
    {0x794c7630, false, "overlay"}, {0x73717368, false, "squashfs"}, {0xe0f5e1e2, false, "erofs"},
    {0xf2f52010, false, "f2fs"},    {0x65735546, false, "fuse"},     {0x00006969, true, "nfs"},
    {0x0bd00bd0, true, "lustre"},   {0x47504653, true, "gpfs"},      {0x19830326, true, "beegfs"},
    {0x00c36400, true, "ceph"},     {0xaad7aaea, true, "panfs"},     {0xff534d42, true, "cifs"},
    {0xfe534d42, true, "smb2"},     {0x5346414f, true, "afs"},       {0x01021997, true, "9p"},
    {0x18031977, true, "wekafs"},
};

const char *filesystem_name(Arena *arena, uint32_t magic)
{
    for (size_t i = 0; i < COUNT_OF(filesystems); i++)
        if (filesystems[i].magic == magic)
            return filesystems[i].name;
    return magic ? arena_printf(arena, "0x%x", magic) : NULL;
}

bool filesystem_is_remote(uint32_t magic)
{
    for (size_t i = 0; i < COUNT_OF(filesystems); i++)
        if (filesystems[i].magic == magic)
            return filesystems[i].remote;
    return false;
}

#define NAME_IN(names, index) ((size_t)(index) < COUNT_OF(names) ? (names)[index] : NULL)

const char *search_rule_name(SearchRule rule)
{
    static const char *const names[] = {
        [RULE_PATH] = "path",
        [RULE_RPATH] = "RPATH",
        [RULE_LIBRARY_PATH] = "LD_LIBRARY_PATH",
        [RULE_RUNPATH] = "RUNPATH",
        [RULE_CACHE] = "ld.so.cache",
        [RULE_DEFAULT] = "default",
    };
    return NAME_IN(names, rule);
}

const char *mode_name(Mode mode)
{
    static const char *const names[] = {
        [MODE_PRELOAD] = "preload", [MODE_AUDIT] = "audit", [MODE_LAUNCHER] = "launcher"};
    return NAME_IN(names, mode);
}

const char *api_name(Api api)
{
    static const char *const names[] = {[API_LOADER] = "loader",
                                        [API_DRIVER] = "driver",
                                        [API_RUNTIME] = "runtime",
                                        [API_LIBRARY] = "library"};
    return NAME_IN(names, api);
}
