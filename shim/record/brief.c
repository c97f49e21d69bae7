#include "record/brief.h"

#include <elf.h>

#include "base/process.h"
#include "base/system.h"
#include "base/text.h"

#define NAME "FIRSTCALL"
#define MARK "FC0"
#define AUDIT "LD_AUDIT="
#define MARKED_AUDIT "FC0AUDIT="

enum {
    NAME_BYTES = sizeof NAME - 1,
    MARK_BYTES = sizeof MARK - 1,
    SETTING_BYTES = 1024,
    MOST_SETTINGS = 4096
};

uint32_t brief_hash(const char *path)
{
    return text_hash(path, text_length(path));
}

static void write_mark(char *setting, uint32_t hash)
{
    memcpy(setting, MARK, MARK_BYTES);
    for (size_t i = MARK_BYTES; i < NAME_BYTES; i++, hash >>= 4)
        setting[i] = (char)('A' + (hash & 15));
}

static char *copy_of(const char *setting, char room[SETTING_BYTES])
{
    size_t length = text_length(setting);
    return length < SETTING_BYTES ? memcpy(room, setting, length + 1) : NULL;
}

static bool names_shim(const char *setting, const char *name)
{
    return text_after(setting, name) && text_find(setting, "libfirstcall");
}

char *const *brief_mark(char *const *environment, const char *path)
{
    static LARGE struct {
        char directory[SETTING_BYTES], auditor[SETTING_BYTES];
        char *settings[MOST_SETTINGS];
    } copy;
    char **directory = NULL, **auditor = NULL, *marked;
    bool is_preloaded = false;
    for (size_t i = 0; (copy.settings[i] = environment[i]); i++) {
        const char *setting = environment[i];
        if (i + 1 == MOST_SETTINGS)
            return environment;
        if (text_after(setting, NAME "_OUT=") || text_after(setting, NAME "_TREE="))
            directory = &copy.settings[i];
        if (names_shim(setting, AUDIT) && !text_find(setting, ":"))
            auditor = &copy.settings[i];
        is_preloaded |= names_shim(setting, "LD_PRELOAD=");
    }
    if (!is_preloaded || !directory || !(marked = copy_of(*directory, copy.directory)))
        return environment;
    write_mark(*directory = marked, brief_hash(path));
    if (auditor && (marked = copy_of(*auditor, copy.auditor)))
        *auditor = memcpy(marked, MARKED_AUDIT, sizeof MARKED_AUDIT - 1);
    return copy.settings;
}

static bool is_marked(const char *setting)
{
    if (!text_after(setting, MARK))
        return false;
    for (size_t i = MARK_BYTES; i < NAME_BYTES; i++)
        if (setting[i] < 'A' || setting[i] > 'A' + 15)
            return false;
    return text_after(setting + NAME_BYTES, "_OUT=") || text_after(setting + NAME_BYTES, "_TREE=");
}

/* A static program hands the mark on to whatever it starts, whose path is another. */
bool brief_take_mark(void)
{
    bool is_own = false;
    for (char **slot = process.environment; *slot; slot++) {
        if (text_after(*slot, MARKED_AUDIT))
            memcpy(*slot, AUDIT, sizeof AUDIT - 1);
        if (!is_marked(*slot))
            continue;
        const char *path = (const char *)process_auxiliary(AT_EXECFN);
        char own[NAME_BYTES + 1] = "";
        write_mark(own, brief_hash(path ? path : ""));
        is_own = text_after(*slot, own);
        memcpy(*slot, NAME, NAME_BYTES);
    }
    return is_own;
}

bool brief_is_shell(void)
{
    static const char names[][8] = {"bash", "dash", "sh", "ksh", "tcsh", "zsh"};
    const char *name = text_basename(process_executable());
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (text_equal(name, names[i]))
            return true;
    return false;
}
