#include "bundle/arguments.h"

#include "base/text.h"
#include "model/process/program.h"

enum {
    SHORT_OPTION_BYTES = 4 /* as in -uc: too short to hold a value */
};

/* A program may be started under any title, such as "worker --token=...". */
static bool is_program_name(const char *text)
{
    return !strpbrk(text_basename(text), " \t\n=:@") && !strpbrk(text, "\n=") &&
           !strstr(text, " -") && (*text == '/' || !strchr(text, ' '));
}

/* An interpreter's options say whether a script or code follows. */
static const char *hide_option(Names *names, const char *word)
{
    return strlen(word) <= SHORT_OPTION_BYTES
               ? arena_strdup(names->arena, word)
               : arena_printf(names->arena, "%.2s%s", word,
                              names_replace(names, NAME_ARGUMENT, word));
}

Strings arguments_hide(Names *names, const Process *process)
{
    const Strings *words = &process->trace->arguments;
    const char *script = program_script(process);
    bool in_options = script || program_is_one_liner(process);
    Strings hidden = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        bool is_script = script && (script == word || (*word == '-' && script == word + 2));
        *ARRAY_PUSH(names->arena, &hidden) =
            is_script || (!i && is_program_name(word)) ? names_hide(names, word)
            : i && in_options && *word == '-'          ? hide_option(names, word)
                                                       : names_replace(names, NAME_ARGUMENT, word);
        in_options &= !is_script && (script || !i || *word == '-');
    }
    return hidden;
}
