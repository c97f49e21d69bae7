#include "base/text.h"
#include "model/process/process.h"

const char *site_name(Arena *arena, const Site *site)
{
    if (!site || !site->library)
        return "";
    const char *where =
        arena_printf(arena, "%s+0x%llx", site->library->label, (unsigned long long)site->offset);
    if (site->function)
        where = site->file && library_is(site->library, LIBRARY_PROGRAM)
                    ? site->function
                    : arena_printf(arena, "%s in %s", site->function, site->library->label);
    return site->file
               ? arena_printf(arena, "%s (%s:%d)", where, text_basename(site->file), site->line)
               : where;
}
