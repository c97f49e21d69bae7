/* The file and line that a bash is executing, and those of its callers. The shim reads them at a
 * fork, and the sampler from outside, so this is shared and calls no library.
 *
 * Bash keeps its callers in the arrays BASH_SOURCE, BASH_LINENO and FUNCNAME, and exports the
 * variables that lead to them, for its loadable builtins. Nothing is written and none of its code
 * is run. Its structures are private, so every read may fail, and what moves between versions is
 * found by its value. Tested on 4.4 to 5.2. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The name of a frame that is a file's top level, and no function. */
#define BASH_TOP_LEVEL "<top level>"

enum {
    BASH_MOST_FRAMES = 32,
    BASH_MOST_BUCKETS = 16384,
    BASH_MOST_LINKS = 256,
    BASH_LONGEST_NAME = 4096,
    /* Offsets in VAR_CONTEXT, HASH_TABLE, BUCKET_CONTENTS, SHELL_VAR and ARRAY_ELEMENT. */
    BASH_CONTEXT_TABLE = 32,
    BASH_TABLE_SIZE = 8,
    BASH_ENTRY_KEY = 8,
    BASH_ENTRY_DATA = 16,
    BASH_VARIABLE_VALUE = 8,
    BASH_ELEMENT_VALUE = 8,
    BASH_ELEMENT_NEXT = 16,
    /* An ARRAY's head is one of these words. It is the element with index -1. */
    BASH_ARRAY_FIRST_HEAD = 16,
    BASH_ARRAY_LAST_HEAD = 32,
    /* In BASH_INPUT and STREAM_SAVER. */
    BASH_INPUT_NAME = 8,
    BASH_SAVER_INPUT = 8,
    BASH_SAVER_LINE = 48
};

enum {
    BASH_GLOBALS,
    BASH_LINE,
    BASH_INPUT,
    BASH_SAVED_INPUTS,
    BASH_SYMBOL_COUNT
};

static const char bash_symbols[BASH_SYMBOL_COUNT][20] = {"global_variables", "line_number",
                                                         "bash_input", "stream_list"};

enum {
    BASH_FILES,
    BASH_LINES,
    BASH_FUNCTIONS,
    BASH_ARRAY_COUNT
};

static const char bash_arrays[BASH_ARRAY_COUNT][12] = {"BASH_SOURCE", "BASH_LINENO", "FUNCNAME"};

/* The caller sets all but `arrays`, which are zero at first. */
typedef struct {
    bool (*read)(void *context, uint64_t address, void *bytes, size_t size);
    void *context;
    uint64_t symbols[BASH_SYMBOL_COUNT];
    uint64_t arrays[BASH_ARRAY_COUNT]; /* their SHELL_VARs */
} Bash;

typedef struct {
    uint64_t file, function; /* addresses of texts; `function` is 0 at a file's top level */
    int32_t line;            /* 0 if it is not known */
} BashFrame;

static inline uint64_t bash_word(const Bash *bash, uint64_t address)
{
    uint64_t word = 0;
    return bash->read(bash->context, address, &word, sizeof word) ? word : 0;
}

static inline int32_t bash_int(const Bash *bash, uint64_t address)
{
    int32_t number = 0;
    return bash->read(bash->context, address, &number, sizeof number) ? number : 0;
}

static inline char bash_letter(const Bash *bash, uint64_t address)
{
    char letter = '\0';
    bash->read(bash->context, address, &letter, 1);
    return letter;
}

static inline bool bash_text_is(const Bash *bash, uint64_t address, const char *text)
{
    for (; bash_letter(bash, address) == *text; address++, text++)
        if (!*text)
            return true;
    return false;
}

static inline bool bash_texts_match(const Bash *bash, uint64_t a, uint64_t b)
{
    for (uint64_t i = 0;
         i < BASH_LONGEST_NAME && bash_letter(bash, a + i) == bash_letter(bash, b + i); i++)
        if (!bash_letter(bash, a + i))
            return true;
    return false;
}

static inline int32_t bash_text_number(const Bash *bash, uint64_t address)
{
    int32_t number = 0;
    for (char digit;
         (digit = bash_letter(bash, address++)) >= '0' && digit <= '9' && number < 100000000;)
        number = number * 10 + (digit - '0');
    return number;
}

static inline bool bash_has_arrays(const Bash *bash)
{
    for (int i = 0; i < BASH_ARRAY_COUNT; i++)
        if (!bash->arrays[i] ||
            !bash_text_is(bash, bash_word(bash, bash->arrays[i]), bash_arrays[i]))
            return false;
    return true;
}

/* The hash function differs between versions, so this goes through the whole table. */
static inline bool bash_find_arrays(Bash *bash)
{
    uint64_t table =
        bash_word(bash, bash_word(bash, bash->symbols[BASH_GLOBALS]) + BASH_CONTEXT_TABLE);
    uint64_t buckets = bash_word(bash, table);
    uint32_t count = (uint32_t)bash_int(bash, table + BASH_TABLE_SIZE);
    for (uint64_t bucket = 0; bucket < count && count <= BASH_MOST_BUCKETS; bucket++) {
        uint64_t entry = bash_word(bash, buckets + bucket * sizeof entry);
        for (int links = 0; entry && links < BASH_MOST_LINKS;
             links++, entry = bash_word(bash, entry))
            for (int i = 0; i < BASH_ARRAY_COUNT; i++)
                if (bash_text_is(bash, bash_word(bash, entry + BASH_ENTRY_KEY), bash_arrays[i]))
                    bash->arrays[i] = bash_word(bash, entry + BASH_ENTRY_DATA);
    }
    return bash_has_arrays(bash);
}

/* The addresses of an array's first texts. Returns how many; -1 if it is being changed. */
static inline int bash_read_array(const Bash *bash, int which, uint64_t texts[BASH_MOST_FRAMES])
{
    uint64_t array = bash_word(bash, bash->arrays[which] + BASH_VARIABLE_VALUE), element = 0;
    for (uint64_t at = BASH_ARRAY_FIRST_HEAD; !element && at <= BASH_ARRAY_LAST_HEAD; at += 8)
        if (bash_word(bash, bash_word(bash, array + at)) == UINT64_MAX)
            element = bash_word(bash, array + at);
    for (int count = 0; element; count++) {
        element = bash_word(bash, element + BASH_ELEMENT_NEXT);
        uint64_t index = bash_word(bash, element);
        if (index == UINT64_MAX || count == BASH_MOST_FRAMES)
            return count;
        if (index != (uint64_t)count)
            break;
        texts[count] = bash_word(bash, element + BASH_ELEMENT_VALUE);
    }
    return -1;
}

/* Goes outwards through bash's inputs to the next one that is a file. Returns the line at which
 * that file entered an eval or a substitution, or 0 if it is not in one. */
static inline int32_t bash_next_file(const Bash *bash, uint64_t *input, uint64_t *saver)
{
    int32_t line = 0;
    for (int links = 0; *saver && links < BASH_MOST_LINKS; links++) {
        uint64_t name = bash_word(bash, *input + BASH_INPUT_NAME);
        bool is_nested = bash_text_is(bash, name, "eval") ||
                         bash_text_is(bash, name, "command substitution") ||
                         bash_text_is(bash, name, "process substitution");
        line = is_nested ? bash_int(bash, *saver + BASH_SAVER_LINE) : line;
        *input = *saver + BASH_SAVER_INPUT;
        *saver = bash_word(bash, *saver);
        if (!is_nested)
            break;
    }
    return line;
}

/* Bash numbers the lines of an eval's text, and of the functions that it defines, on from the
 * eval's own, so they may lie past the file's end. conda's hook in a .bashrc is such a text. An
 * eval in another file's function is that file's, and says nothing about this one. */
static inline void bash_mend_lines(const Bash *bash, BashFrame *frames, int count)
{
    uint64_t input = bash->symbols[BASH_INPUT];
    uint64_t saver = bash_word(bash, bash->symbols[BASH_SAVED_INPUTS]);
    for (int i = 0; i < count; i++) {
        int32_t line = frames[i].function ? 0 : bash_next_file(bash, &input, &saver);
        if (line <= 0 || line > frames[i].line ||
            (i && frames[i - 1].function &&
             !bash_texts_match(bash, frames[i].file, frames[i - 1].file)))
            continue;
        frames[i].line = line;
        for (int inner = i - 1; inner >= 0 && frames[inner].function; inner--)
            frames[inner].line = 0;
    }
}

/* Innermost first. Returns how many; 0 for `bash -c`, and if they cannot be read. */
static inline int bash_read_frames(Bash *bash, BashFrame frames[BASH_MOST_FRAMES])
{
    uint64_t files[BASH_MOST_FRAMES], lines[BASH_MOST_FRAMES], functions[BASH_MOST_FRAMES];
    if (!bash_has_arrays(bash) && !bash_find_arrays(bash))
        return 0;
    int32_t line = bash_int(bash, bash->symbols[BASH_LINE]);
    int count = bash_read_array(bash, BASH_FILES, files);
    if (count <= 0 || bash_read_array(bash, BASH_LINES, lines) != count ||
        bash_read_array(bash, BASH_FUNCTIONS, functions) != count)
        return 0;
    for (int i = 0; i < count; i++) {
        bool is_top = bash_text_is(bash, functions[i], "source") ||
                      (i + 1 == count && bash_text_is(bash, functions[i], "main"));
        frames[i] = (BashFrame){files[i], is_top ? 0 : functions[i],
                                i          ? bash_text_number(bash, lines[i - 1])
                                : line > 0 ? line
                                           : 0};
    }
    bash_mend_lines(bash, frames, count);
    return count;
}
