/* Whatever the bytes, a file of known causes is read, or refused with its name. */
#include "base/text.h"
#include "findings/known/table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    KnownTable table;
    Error error;
    if (!known_parse(&arena, "site.yaml", data, size, &table, &error) &&
        !text_starts_with(error.message, "site.yaml:"))
        abort();
    arena_free(&arena);
    return 0;
}
