/* Reads --from and --until. end.c finds the end. */
#include "model/wait/window.h"

#include <regex.h>
#include <strings.h>

#include "base/duration.h"

enum {
    HIGHEST_PORT = 65535
};

/* People write gpu_work and GPU-work too. */
static bool is_word(const char *text, const char *word)
{
    for (; *word; text++, word++)
        if (strncasecmp(text, word, 1) != 0 && !(*word == '-' && (*text == '_' || *text == ' ')))
            return false;
    return !*text;
}

static const char *after_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    bool has_it =
        strncasecmp(text, prefix, length) == 0 && text[length] && strchr(":=", text[length]);
    return has_it ? text + length + 1 : NULL;
}

static bool check_pattern(const char *pattern, Error *error)
{
    regex_t compiled;
    int problem = regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB);
    char reason[128] = "it is empty";
    if (problem)
        regerror(problem, &compiled, reason, sizeof reason);
    else
        regfree(&compiled);
    return (!problem && *pattern) ||
           FAIL(error, "--until output: takes a regular expression, not '%s': %s", pattern, reason);
}

static bool parse_until(const char *text, Window *window, Error *error)
{
    static const char *const words[] = {[UNTIL_AUTO] = "auto",
                                        [UNTIL_GPU_WORK] = "gpu-work",
                                        [UNTIL_MAIN] = "main",
                                        [UNTIL_EXIT] = "exit"};
    window->text = text;
    for (window->until = UNTIL_AUTO; window->until <= UNTIL_EXIT; window->until++)
        if (is_word(text, words[window->until]))
            return window->text = words[window->until], true;
    if ((window->target = after_prefix(text, "output"))) {
        window->until = UNTIL_OUTPUT;
        return check_pattern(window->target, error);
    }
    if ((window->target = after_prefix(text, "file"))) {
        window->until = UNTIL_FILE;
        return *window->target || FAIL(error, "--until file: needs a path after the colon");
    }
    if ((window->target = after_prefix(text, "function"))) {
        window->until = UNTIL_FUNCTION;
        return *window->target || FAIL(error, "--until function: needs a name after the colon");
    }
    const char *port = after_prefix(text, "port");
    if (port) {
        char *end;
        window->until = UNTIL_PORT;
        window->number = strtoll(port, &end, 10);
        return (!*end && window->number > 0 && window->number <= HIGHEST_PORT) ||
               FAIL(error, "--until port: takes a number from 1 to %d, not '%s'", HIGHEST_PORT,
                    port);
    }
    window->until = UNTIL_TIME;
    window->number = duration_read_time(text);
    return window->number > 0 ||
           FAIL(error,
                "--until takes auto, gpu-work, main, exit, a time such as 30s, function:NAME, "
                "output:REGEX, port:N or file:PATH, not '%s'",
                text);
}

bool window_parse(const char *from, const char *until, Window *window, Error *error)
{
    *window = (Window){from && is_word(from, "exec") ? FROM_EXEC : FROM_LAUNCH,
                       .from_given = from != NULL};
    if (from && window->from == FROM_LAUNCH && !is_word(from, "launch"))
        return FAIL(error, "--from takes launch or exec, not '%s'", from);
    return !until || parse_until(until, window, error);
}

const char *window_end_key(EndKind kind)
{
    static const char *const keys[] = {[END_STEADY] = "steady-work",
                                       [END_FUNCTION] = "function",
                                       [END_SET_UP] = "set-up",
                                       [END_GPU_WORK] = "gpu-work",
                                       [END_FIRST_CALL] = "first-cuda-call",
                                       [END_MAIN] = "main",
                                       [END_EXIT] = "exit",
                                       [END_TIME] = "time",
                                       [END_SIGHTED] = "sighted",
                                       [END_UNFINISHED] = "unfinished",
                                       [END_UNSEEN] = "unseen"};
    return keys[kind];
}
