#include "loader/relocation.h"

#include "base/memory.h"
#include "base/patch.h"
#include "base/process.h"
#include "base/text.h"
#include "loader/binding.h"
#include "record/recorder.h"
#include "record/span.h"

enum {
    /* A smaller table is copied sooner than a page of it is made writable. */
    LARGEST_CHEAP_COPY = 1024
};

static Action on_relocated(Call *call)
{
    Thread *thread = recorder_enter();
    if (thread) {
        if (thread->depth && span_top(thread)->kind == SPAN_SEARCH)
            span_abandon(thread);
        Stamp start = span_last_seen(thread);
        thread->loader_stamp = recorder_now(thread);
        span_add(thread, SPAN_RELOCATE, call->hook->owner, &start, &thread->loader_stamp);
        binding_watch(call->hook->owner);
        recorder_leave(thread);
    }
    return JUMP_TO_TARGET;
}

/* Next, ld.so would allocate a table for auditing the library's PLT. It does without if the PLT's
 * size is unknown. */
static Action on_relocated_unwatched(Call *call)
{
    Library *library = call->hook->owner;
    private_hide(library->map, &library->load->plt_size, DT_PLTRELSZ);
    return JUMP_TO_TARGET;
}

/* Applies the last relative relocation here, and puts the marker in its place. That is the end of
 * the table only where ld.so defers IRELATIVE entries. */
static bool mark_in_place(const Image *image, const Elf64_Rela *marker)
{
    if (!ARCH_DEFERS_IRELATIVE || !image->relative_count)
        return false;
    Elf64_Dyn *count = image_entry(image, DT_RELACOUNT);
    Elf64_Rela *last = &image->relocations[image->relative_count - 1];
    uintptr_t *word = (uintptr_t *)(image->base + last->r_offset);
    Patcher first_page = {image, .before_relocation = true}, last_page = first_page;
    bool possible = ELF64_R_TYPE(last->r_info) == ARCH_RELATIVE &&
                    image_protection(image, (uintptr_t)word) & PROT_WRITE &&
                    image_protection(image, (uintptr_t)count) & PROT_WRITE &&
                    patch_open(&first_page, &last->r_offset) &&
                    ((uintptr_t)&last->r_addend - first_page.page < process.page_size ||
                     patch_open(&last_page, &last->r_addend));
    if (possible) {
        uintptr_t value = image->base + (uintptr_t)last->r_addend;
        memcpy(word, &value, sizeof value);
        *last = *marker;
        count->d_un.d_val--;
    }
    patch_close(&first_page);
    patch_close(&last_page);
    return possible;
}

/* An address in the form that the library's own entry has: with the base added, or without. */
static uint64_t entry_value(const Image *image, const void *table)
{
    bool base_added = image_value(image, DT_SYMTAB) == (uintptr_t)image->symbols;
    return (uintptr_t)table - (base_added ? 0 : image->base);
}

/* ld.so treats the two tables as one if they touch, so the copy keeps them together. A marker among
 * lazy PLT entries would be miscounted as one, or lost. */
static void mark_in_copy(Library *library, const Elf64_Rela *marker, bool after_plt)
{
    const Image *image = &library->image;
    Load *load = library->load;
    size_t main_bytes = image->relocation_count * sizeof *marker;
    size_t plt_bytes = image->plt_count * sizeof *marker;
    load->relocations.size = main_bytes + sizeof *marker + plt_bytes;
    char *copy = load->relocations.bytes = memory_borrow(load->relocations.size);
    if (!copy)
        return;
    char *plt_copy = copy + main_bytes + (after_plt ? 0 : sizeof *marker);
    memcpy(copy, image->relocations, main_bytes);
    memcpy(plt_copy, image->plt_relocations, plt_bytes);
    memcpy(after_plt ? plt_copy + plt_bytes : copy + main_bytes, marker, sizeof *marker);
    Replacement *tables = load->relocation_tables;
    private_replace(library->map, &tables[0], DT_RELA, entry_value(image, copy));
    private_replace(library->map, &tables[1], DT_RELASZ, (uint64_t)(plt_copy - copy));
    if (!image->plt_count)
        return;
    private_replace(library->map, &tables[2], DT_JMPREL, entry_value(image, plt_copy));
    private_replace(library->map, &tables[3], DT_PLTRELSZ,
                    plt_bytes + (after_plt ? sizeof *marker : 0));
}

static void mark(Library *library, const Handler *handler, bool bind_now)
{
    static uintptr_t discarded_result;
    const Image *image = &library->image;
    if (!library->load->steerable)
        return;
    Hook *hook = hook_new(handler, (uintptr_t)hook_nothing, library);
    if (!hook)
        return;
    Elf64_Rela marker = {(uintptr_t)&discarded_result - image->base,
                         ELF64_R_INFO(0, ARCH_IRELATIVE),
                         (int64_t)(hook_address(hook) - image->base)};
    if (image->relocation_count + image->plt_count <= LARGEST_CHEAP_COPY ||
        library->flags & LIBRARY_LOADER || !mark_in_place(image, &marker))
        mark_in_copy(library, &marker, bind_now && image->plt_count && !ARCH_DEFERS_IRELATIVE);
}

void relocation_watch(Library *library, bool bind_now)
{
    static const Handler handler = {on_relocated, NULL};
    mark(library, &handler, bind_now);
}

void relocation_prevent_allocation(Library *library)
{
    static const Handler handler = {on_relocated_unwatched, NULL};
    if (library->image.plt_count)
        mark(library, &handler, false);
}

void relocation_unwatch(Library *library)
{
    private_restore(&library->load->plt_size);
    for (size_t i = 0; i < COUNT_OF(library->load->relocation_tables); i++)
        private_restore(&library->load->relocation_tables[i]);
    /* Before glibc 2.34, a lazy TLS descriptor points to its relocation until its first use. */
    if (!image_entry(&library->image, DT_TLSDESC_PLT))
        load_return_borrowed(&library->load->relocations);
}
