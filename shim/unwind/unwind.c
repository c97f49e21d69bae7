#include "unwind/unwind.h"

#include "base/system.h"
#include "unwind/rules.h"

enum {
    SMALLEST_PAGE = 4096
};

/* Arm signs return addresses in their top bits. */
#define ADDRESS_MASK (((uintptr_t)1 << 48) - 1)

Unwinder unwind_from(uintptr_t return_address, uintptr_t stack_pointer, uintptr_t frame_pointer)
{
    return (Unwinder){return_address, stack_pointer, frame_pointer, 0};
}

static bool read_stack(Unwinder *unwinder, uintptr_t address, uintptr_t *word)
{
    uintptr_t page = address & ~(uintptr_t)(SMALLEST_PAGE - 1);
    if (address % sizeof *word || !page ||
        (page != unwinder->readable_page && !system_readable(address)))
        return false;
    unwinder->readable_page = page;
    *word = *(const uintptr_t *)address;
    return true;
}

bool unwind_step(Unwinder *unwinder, const Image *image)
{
    Rules rules;
    if (!rules_at(image, unwinder->return_address - 1, &rules) || !rules.return_offset ||
        (rules.base != ARCH_DWARF_STACK_POINTER && rules.base != ARCH_DWARF_FRAME_POINTER))
        return false;
    uintptr_t frame = (uintptr_t)rules.base_offset + (rules.base == ARCH_DWARF_STACK_POINTER
                                                          ? unwinder->stack_pointer
                                                          : unwinder->frame_pointer);
    if (frame <= unwinder->stack_pointer ||
        !read_stack(unwinder, frame + (uintptr_t)rules.return_offset, &unwinder->return_address) ||
        (rules.frame_offset &&
         !read_stack(unwinder, frame + (uintptr_t)rules.frame_offset, &unwinder->frame_pointer)))
        return false;
    unwinder->return_address &= ADDRESS_MASK;
    unwinder->stack_pointer = frame;
    return true;
}
