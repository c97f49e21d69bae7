#include "base/mounts.h"

#include <mntent.h>
#include <stdio.h>

#include "base/path.h"
#include "base/text.h"

Mounts mounts_read(Arena *arena)
{
    Mounts mounts = {0};
    FILE *table = setmntent("/proc/self/mounts", "re");
    if (!table)
        return mounts;
    for (const struct mntent *entry; (entry = getmntent(table));)
        *ARRAY_PUSH(arena, &mounts) =
            (Mount){arena_strdup(arena, entry->mnt_dir), arena_strdup(arena, entry->mnt_type)};
    endmntent(table);
    return mounts;
}

const Mount *mounts_find(const Mounts *mounts, const char *path)
{
    const Mount *found = NULL;
    ARRAY_EACH (mount, mounts)
        if (path_is_within(path, mount->point) &&
            (!found || strlen(mount->point) >= strlen(found->point)))
            found = mount;
    return found;
}

bool mount_type_is_shared(const char *type)
{
    static const char *const prefixes[] = {"nfs",   "lustre", "gpfs", "beegfs",  "ceph",
                                           "panfs", "cifs",   "smb",  "afs",     "9p",
                                           "weka",  "dvs",    "fuse", "virtiofs"};
    if (!type || mount_type_is_image(type) || strstr(type, "overlay") ||
        text_equal(type, "fuseblk"))
        return false;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(type, prefixes[i]))
            return true;
    return false;
}

bool mount_type_is_image(const char *type)
{
    return type && (strstr(type, "squashf") || strstr(type, "erofs"));
}
