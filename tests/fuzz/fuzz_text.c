/* Whatever the bytes, escaped text is safe on a terminal and needs no second escaping. */
#include <stdint.h>
#include <stdlib.h>

#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    const char *text = arena_strndup(&arena, (const char *)data, size);
    const char *printable = text_printable(&arena, text);
    const char *word = text_shell_word(&arena, text);
    if (strpbrk(printable, "\033\n\r") || text_printable(&arena, printable) != printable ||
        text_printable(&arena, word) != word)
        abort();
    arena_free(&arena);
    return 0;
}
