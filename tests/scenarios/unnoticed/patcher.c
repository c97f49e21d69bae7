/* Redirects its own call to cudaFree as UCX and GOTCHA do: by writing where its relocation points.
 */
#include <link.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../fakes/fake.h"
#include "cases.h"

static uintptr_t dynamic_value(int64_t tag)
{
    const Elf64_Dyn *entry = _DYNAMIC;
    while (entry->d_tag != tag)
        entry++;
    return entry->d_un.d_val;
}

static int replacement(void *pointer)
{
    return pointer ? 0 : 42;
}

int main(void)
{
    const Elf64_Rela *relocation = (const Elf64_Rela *)dynamic_value(DT_JMPREL);
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_value(DT_SYMTAB);
    const char *strings = (const char *)dynamic_value(DT_STRTAB);
    while (strcmp(strings + symbols[ELF64_R_SYM(relocation->r_info)].st_name, "cudaFree") != 0)
        relocation++;
    uintptr_t *slot = (uintptr_t *)(_r_debug.r_map->l_addr + relocation->r_offset);
    uintptr_t page_bytes = (uintptr_t)sysconf(_SC_PAGESIZE), original = *slot;
    CHECK(!mprotect((void *)((uintptr_t)slot & -page_bytes), page_bytes, PROT_READ | PROT_WRITE));
    *slot = (uintptr_t)replacement;
    printf("patched: %d\n", cudaFree(NULL));
    *slot = original;
    printf("restored: %d\n", cudaFree(NULL));
    return 0;
}
