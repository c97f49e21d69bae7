#include "loader/private.h"

typedef struct {
    struct link_map public;
    void *l_real, *l_ns, *l_libname;
    Elf64_Dyn *l_info[DT_PREINIT_ARRAY];
} PrivateMap;

bool private_is_usable(struct link_map *map, const Image *image)
{
    Elf64_Dyn *const *info = ((PrivateMap *)map)->l_info;
    return info[DT_STRTAB] && info[DT_STRTAB] == image_entry(image, DT_STRTAB) &&
           info[DT_SYMTAB] == image_entry(image, DT_SYMTAB) &&
           info[DT_INIT_ARRAY] == image_entry(image, DT_INIT_ARRAY);
}

bool private_is_replaced(struct link_map *map, const Image *image, int64_t tag)
{
    return private_is_usable(map, image) &&
           ((PrivateMap *)map)->l_info[tag] != image_entry(image, tag);
}

void private_replace(struct link_map *map, Replacement *replacement, int64_t tag, uint64_t value)
{
    Elf64_Dyn **place = &((PrivateMap *)map)->l_info[tag];
    *replacement = (Replacement){{tag, {value}}, place, *place};
    *place = &replacement->entry;
}

void private_hide(struct link_map *map, Replacement *replacement, int64_t tag)
{
    private_replace(map, replacement, tag, 0);
    *replacement->place = NULL;
}

void private_restore(Replacement *replacement)
{
    if (replacement->place)
        *replacement->place = replacement->original;
    replacement->place = NULL;
}
