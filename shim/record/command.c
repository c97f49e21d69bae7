#include "record/command.h"

#include <elf.h>

#include "base/process.h"
#include "base/system.h"
#include "base/text.h"
#include "record/allowed.h"

enum {
    MOST_ARGUMENTS = 256,
    ARGUMENT_BYTES = 32 * 1024 /* all together */
};

static const char *executed_path(void)
{
    const char *path = (const char *)process_auxiliary(AT_EXECFN);
    return path ? path : "";
}

static bool is_file(const char *word, bool is_certain)
{
    (void)is_certain;
    return text_equal(word, executed_path()) || system_access(word, F_OK);
}

/* A program may be started under any title, such as "worker --token=...". A login shell's name has
 * a dash before it, and the kernel names a script's interpreter by its path. */
static const char *program_word(const char *title)
{
    const char *name = title + (*title == '-');
    return text_equal(name, text_basename(executed_path())) ||
                   (text_find(title, "/") && is_file(title, true))
               ? title
               : process_executable();
}

/* The index of the first argument that the user typed, or `count`. */
static size_t first_typed(size_t count)
{
    const char *typed = process_variable(TYPED_VARIABLE);
    const char *colon = typed && process_variable("FIRSTCALL_OUT") ? text_find(typed, ":") : NULL;
    uint64_t length = colon ? text_number(typed) : count;
    const char *const *words = (const char *const *)process.arguments;
    return length < count && allowed_hash(words + count - length, length) == text_number(colon + 1)
               ? count - length
               : count;
}

void command_collect(ArgumentTaker *take)
{
    size_t count = 0, bytes = 0;
    while (process.arguments[count])
        count++;
    size_t typed = first_typed(count);
    ArgumentScan scan = allowed_begin(text_basename(process_executable()), is_file);
    for (size_t i = 0; i < count; i++) {
        const char *word = i ? process.arguments[i] : program_word(process.arguments[0]);
        if (i == MOST_ARGUMENTS || bytes > ARGUMENT_BYTES) {
            take(ARGUMENT_HIDDEN, 0, 0);
            return;
        }
        size_t length = text_length(word), allowed = i ? allowed_bytes(&scan, word) : length;
        if (text_equal(word, executed_path()))
            allowed = length;
        size_t kept = i >= typed ? length : allowed;
        bytes += kept;
        take(word, kept, allowed);
    }
}
