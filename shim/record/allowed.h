/* The allow-list for a command line. A job script may hand a token to any child, in any spelling,
 * so a word is hidden unless it is known to be harmless: a script, a Python module, the name of an
 * option, or a well-known subcommand. The shim applies the list as it records, and the analyzer to
 * what an older shim recorded. So this is shared, and calls no library. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARGUMENT_HIDDEN "..." /* stands for a word, or for the rest of one */
/* "COUNT:HASH" of the arguments that were typed after the program's name. A process whose own end
 * in the same ones is the typed command, and keeps their values. */
#define TYPED_VARIABLE "FIRSTCALL_TYPED"

enum {
    ALLOWED_LONGEST_NAME = 48,
    ALLOWED_MOST_DIGITS = 2, /* as in --fp16; a name with more may be a key in hexadecimal */
    ALLOWED_MOST_FLAGS = 4   /* of an interpreter, in one word */
};

typedef struct {
    char names[48];
    char code_options[4];  /* letters of the options after which no script follows */
    char value_options[8]; /* and of those that take a value */
    char flags[24];        /* and of those that take none */
    char module_option;
    char long_value_options[96];
} InterpreterOptions;

/* Whether a word that stands where a script may is one. Unless `is_certain`, it may also be the
 * value of an unknown option. */
typedef bool ScriptTest(const char *word, bool is_certain);

typedef struct {
    const InterpreterOptions *interpreter; /* while its script may still follow; else NULL */
    ScriptTest *is_script;
    bool is_certain, after_option, wants_value, wants_module, options_ended;
    size_t attached_module; /* where it begins in a word such as -mpip; else 0 */
} ArgumentScan;

static inline bool allowed_is_lower(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

static inline bool allowed_is_letter(char letter)
{
    return allowed_is_lower(letter) || (letter >= 'A' && letter <= 'Z');
}

static inline bool allowed_has(const char *letters, char letter)
{
    while (*letters && *letters != letter)
        letters++;
    return *letters != '\0';
}

/* The length of the word up to the first of `stops`. */
static inline size_t allowed_span(const char *word, const char *stops)
{
    size_t length = 0;
    while (word[length] && !allowed_has(stops, word[length]))
        length++;
    return length;
}

/* Whether the first `length` bytes of the word are among the names, which spaces separate. */
static inline bool allowed_among(const char *names, const char *word, size_t length)
{
    for (size_t each; *names; names += each + (names[each] == ' ')) {
        size_t same = 0;
        each = allowed_span(names, " ");
        while (each == length && same < length && names[same] == word[same])
            same++;
        if (same && same == length)
            return true;
    }
    return false;
}

/* By the name of its file, in which python3.12 and python3.13t are python. NULL for any other. */
static inline const InterpreterOptions *allowed_interpreter(const char *name)
{
    static const InterpreterOptions interpreters[] = {
        {"python pypy", "c", "WX", "bBdEiIOPqRsSuvx", 'm', "--check-hash-based-pycs"},
        {"ash bash csh dash fish ksh sh tcsh zsh", "cs", "oO", "aefhilmnpuvxBCE", 0,
         "--init-file --rcfile"},
        {"julia", "eE", "CHJLpt", "iq", 0,
         "--cpu-target --load --machine-file --output-ji --output-o --procs --sysimage --threads"},
        {"lua luajit node perl R Rscript ruby tclsh", "eE", "I", "w", 0, ""},
    };
    for (size_t i = 0; i < sizeof interpreters / sizeof *interpreters; i++)
        if (allowed_among(interpreters[i].names, name, allowed_span(name, "0123456789.")))
            return &interpreters[i];
    return NULL;
}

static inline ArgumentScan allowed_begin(const char *program_name, ScriptTest *is_script)
{
    return (ArgumentScan){allowed_interpreter(program_name), is_script, .is_certain = true};
}

static inline bool allowed_is_module(const char *word)
{
    size_t length = 0;
    while (allowed_is_letter(word[length]) || allowed_has("_.0123456789", word[length]))
        length++;
    return !word[length] && length <= ALLOWED_LONGEST_NAME;
}

/* "--name" and "--name=". */
static inline size_t allowed_long_name(const char *word)
{
    size_t length = allowed_span(word, "="), digits = 0;
    for (size_t i = 2; i < length; i++) {
        digits += allowed_has("0123456789", word[i]);
        if (!allowed_is_lower(word[i]) && (i == 2 || !allowed_has("-_.0123456789", word[i])))
            return 2;
    }
    return length > ALLOWED_LONGEST_NAME || digits > ALLOWED_MOST_DIGITS
               ? 2
               : length + (word[length] == '=');
}

/* "-p" of "-pVALUE", which nothing tells from a long name with one dash. "-np" is too short to hold
 * a secret. */
static inline size_t allowed_short_name(const char *word)
{
    return !allowed_is_letter(word[1]) ? !word[1] : allowed_is_letter(word[2]) && !word[3] ? 3 : 2;
}

/* An interpreter's short options, such as -uc, say whether a script, a module or code follows. */
static inline size_t allowed_interpreter_options(ArgumentScan *scan, const char *word)
{
    const InterpreterOptions *interpreter = scan->interpreter;
    bool takes_code = !word[1];
    size_t at = 1;
    for (; at <= ALLOWED_MOST_FLAGS && (allowed_has(interpreter->flags, word[at]) ||
                                        allowed_has(interpreter->code_options, word[at]));
         at++)
        takes_code |= allowed_has(interpreter->code_options, word[at]);
    bool takes_value = allowed_has(interpreter->value_options, word[at]);
    bool takes_module = !takes_code && word[at] && word[at] == interpreter->module_option;
    if (takes_code || takes_module)
        scan->interpreter = NULL;
    if (takes_module && allowed_is_module(word + at + 1)) {
        scan->wants_module = !word[at + 1];
        scan->attached_module = scan->wants_module ? 0 : at + 1;
        return allowed_span(word, "");
    }
    scan->wants_value = takes_value && !word[at + 1];
    scan->is_certain &= !word[at] || takes_value;
    return !word[at] || scan->wants_value ? at + scan->wants_value : allowed_short_name(word);
}

static inline bool allowed_is_subcommand(const char *word)
{
    return allowed_among("activate add build deactivate env exec hook install launch load pull "
                         "purge restore run shell.bash shell.posix swap unload use",
                         word, allowed_span(word, ""));
}

static inline size_t allowed_option(ArgumentScan *scan, const char *word)
{
    size_t length = allowed_span(word, "");
    scan->after_option = !word[allowed_span(word, "=")];
    if (word[1] != '-')
        return scan->interpreter ? allowed_interpreter_options(scan, word)
                                 : allowed_short_name(word);
    scan->options_ended = !word[2];
    if (allowed_among("--args --eval --print", word, allowed_span(word, "=")))
        scan->interpreter = NULL;
    scan->wants_value =
        scan->interpreter && allowed_among(scan->interpreter->long_value_options, word, length);
    scan->is_certain &= scan->options_ended || !scan->after_option || scan->wants_value;
    return allowed_long_name(word);
}

/* In "--token --abc", nothing tells a value from a second option. Such a word keeps its dashes, and
 * its name only if that is too short for a secret, or is one that the analyzer needs. */
static inline size_t allowed_of_possible_value(const char *word, size_t as_option)
{
    size_t length = allowed_span(word, ""), dashes = word[1] == '-' ? 2 : 1;
    bool is_kept = (length == as_option && length <= 3) ||
                   allowed_among("--multiprocessing-fork", word, length);
    return is_kept || as_option < dashes ? as_option : dashes;
}

/* How many bytes of the next argument are allowed. Start with the one after the program's name. */
static inline size_t allowed_bytes(ArgumentScan *scan, const char *word)
{
    ArgumentScan before = *scan;
    size_t length = allowed_span(word, "");
    scan->after_option = scan->wants_value = scan->wants_module = false;
    if (before.wants_module)
        return allowed_is_module(word) ? length : 0;
    if (before.wants_value)
        return 0;
    if (*word == '-' && !scan->options_ended) {
        size_t as_option = allowed_option(scan, word);
        /* While an interpreter's options are all known, so is which of them take a value. */
        bool may_be_value = before.after_option && !(before.interpreter && before.is_certain);
        return may_be_value ? allowed_of_possible_value(word, as_option) : as_option;
    }
    bool is_script = scan->interpreter && scan->is_script(word, scan->is_certain);
    /* Only the value of an unknown option can stand between the options and the script. */
    if (is_script || scan->is_certain || !before.after_option)
        scan->interpreter = NULL;
    return is_script || (!before.after_option && allowed_is_subcommand(word)) ? length : 0;
}

/* FNV-1a of the words, each with its terminator. */
static inline uint32_t allowed_hash(const char *const *words, size_t count)
{
    uint32_t hash = 0x811c9dc5U;
    for (size_t i = 0; i < count; i++)
        for (size_t at = 0, length = allowed_span(words[i], ""); at <= length; at++)
            hash = (hash ^ (uint8_t)words[i][at]) * 0x01000193U;
    return hash;
}

/* How much of a process's title is its name, as "worker" is of "worker token=...". */
static inline size_t allowed_title_bytes(const char *title)
{
    return allowed_span(title, " \t\n=:@");
}
