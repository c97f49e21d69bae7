#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/wait.h>

/* Three significant digits, in the first unit that keeps the number under 1000. */
static const char *scaled(Arena *arena, int64_t figure, const char *const units[], size_t count)
{
    if (!known(figure))
        return "-";
    double value = (double)figure;
    size_t unit = 0;
    for (; fabs(value) >= 999.5 && unit + 1 < count; unit++)
        value /= 1000;
    int decimals = unit == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    return arena_printf(arena, "%.*f %s", decimals, value, units[unit]);
}

const char *text_duration(Arena *arena, int64_t ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return ns == 0 ? "0" : scaled(arena, ns, units, COUNT_OF(units));
}

const char *text_signed_duration(Arena *arena, int64_t ns)
{
    return arena_printf(arena, "%s%s", ns > 0 ? "+" : "", text_duration(arena, ns));
}

const char *text_bytes(Arena *arena, int64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    return scaled(arena, bytes, units, COUNT_OF(units));
}

const char *text_count(Arena *arena, int64_t count)
{
    if (!known(count))
        return "-";
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    char *text = arena_alloc(arena, 32, 1), *out = text;
    for (int i = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return text;
}

const char *text_percent(Arena *arena, int64_t part, int64_t whole)
{
    if (!known(part) || !known(whole) || whole == 0)
        return "-";
    double percent = 100.0 * (double)part / (double)whole;
    return percent > 0 && percent < 0.5 ? "<1%" : arena_printf(arena, "%.0f%%", percent);
}

const char *text_counted(Arena *arena, int64_t count, const char *one, const char *many)
{
    return arena_printf(arena, "%s %s", text_count(arena, count), count == 1 ? one : many);
}

const char *text_join(Arena *arena, const Strings *parts, const char *separator)
{
    size_t length = 1;
    ARRAY_EACH (part, parts)
        length += strlen(*part) + strlen(separator);
    char *text = arena_alloc(arena, length, 1), *out = text;
    ARRAY_EACH (part, parts)
        out = stpcpy(part == parts->items ? out : stpcpy(out, separator), *part);
    return text;
}

/* The length of the well-formed UTF-8 character at `text`, or 0. */
static size_t decode_utf8(const unsigned char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = text[0];
    if (*code < 0x80)
        return 1;
    if (*code < 0xc0 || *code >= 0xf8)
        return 0;
    size_t length = *code >= 0xf0 ? 4 : *code >= 0xe0 ? 3 : 2;
    *code &= 0xffU >> (length + 1);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < least[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

static bool steers_terminal(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static const char *escape_bytes(Arena *arena, const char *text, bool controls_too)
{
    char *escaped = NULL, *out = NULL;
    for (const char *at = text; *at;) {
        uint32_t code;
        size_t length = decode_utf8((const unsigned char *)at, &code);
        if (length && !(controls_too && steers_terminal(code))) {
            if (out)
                out = mempcpy(out, at, length);
            at += length;
            continue;
        }
        if (!out) {
            escaped = arena_alloc(arena, strlen(text) + 1, 4);
            out = mempcpy(escaped, text, (size_t)(at - text));
        }
        out += snprintf(out, 5, "\\x%02x", (unsigned char)*at++);
    }
    return escaped ? escaped : text;
}

const char *text_utf8(Arena *arena, const char *text)
{
    return escape_bytes(arena, text, false);
}

const char *text_printable(Arena *arena, const char *text)
{
    return escape_bytes(arena, text, true);
}

const char *text_shell_word(Arena *arena, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=%@:,./";
    if (*text && !text[strspn(text, plain)])
        return text;
    /* $'...' keeps a word with control characters on one printable line. */
    bool with_escapes = text_printable(arena, text) != text;
    char *word = arena_alloc(arena, strlen(text) + 1, 4);
    char *out = stpcpy(word, with_escapes ? "$'" : "'");
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (with_escapes && (byte < 0x20 || byte >= 0x7f || byte == '\'' || byte == '\\'))
            out += snprintf(out, 5, "\\%03o", byte);
        else if (byte == '\'')
            out = stpcpy(out, "'\\''");
        else
            *out++ = *text;
    }
    *out = '\'';
    return word;
}

const char *text_shell_line(Arena *arena, const Strings *words)
{
    Strings quoted = {0};
    ARRAY_EACH (word, words)
        *ARRAY_PUSH(arena, &quoted) = text_shell_word(arena, *word);
    return text_join(arena, &quoted, " ");
}

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xc0) != 0x80;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += starts_character(*text);
    return width;
}

size_t text_bytes_within(const char *text, size_t width)
{
    size_t length = 0;
    for (; text[length]; length++)
        if (starts_character(text[length]) && width-- == 0)
            break;
    return length;
}

const char *text_basename(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), wanted = strlen(suffix);
    return length >= wanted && strcmp(text + length - wanted, suffix) == 0;
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_is_one_of(const char *text, const char *const *list)
{
    while (*list && !text_equal(text, *list))
        list++;
    return *list != NULL;
}

void text_add_once(Arena *arena, Strings *list, const char *text)
{
    ARRAY_EACH (each, list)
        if (text_equal(*each, text))
            return;
    *ARRAY_PUSH(arena, list) = text;
}

const char *text_wait_status(Arena *arena, int wait_status)
{
    return WIFSIGNALED(wait_status)
               ? arena_printf(arena, "was killed by signal %d (%s)", WTERMSIG(wait_status),
                              strsignal(WTERMSIG(wait_status)))
               : arena_printf(arena, "exited with status %d", WEXITSTATUS(wait_status));
}
