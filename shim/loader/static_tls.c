#include "loader/static_tls.h"

#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "record/recorder.h"
#include "record/writer.h"

#define TUNABLE "glibc.rtld.optional_static_tls="

enum {
    DEFAULT_OPTIONAL_BYTES = 512,
    /* What can be taken from ld.so's reserve of some 1,600 bytes. glibc adds that much for each
     * auditor; where it is older, the start-up libraries must at least load. */
    AUDITOR_BYTES = 288,
    OLD_RESERVE_BYTES = 1024
};

static uint64_t room_bytes, optional_bytes = DEFAULT_OPTIONAL_BYTES;
static Image program;

void static_tls_start(unsigned audit_version)
{
    const char *tunables = process_variable("GLIBC_TUNABLES");
    while (audit_version >= 2 && tunables && (tunables = text_find(tunables, TUNABLE))) {
        tunables += sizeof TUNABLE - 1;
        optional_bytes = text_number(tunables);
    }
    room_bytes = audit_version >= 2 ? AUDITOR_BYTES : OLD_RESERVE_BYTES;
    if (optional_bytes > DEFAULT_OPTIONAL_BYTES)
        room_bytes += optional_bytes - DEFAULT_OPTIONAL_BYTES;
}

/* Whether `user` reaches thread-local variables of `owner` at a fixed offset. */
static bool uses_static_tls_of(const Image *user, const Image *owner)
{
    for (size_t i = user->relative_count; i < user->relocation_count; i++) {
        uint64_t info = user->relocations[i].r_info;
        if (ELF64_R_TYPE(info) == ARCH_STATIC_TLS &&
            (user == owner ||
             image_symbol(owner, user->strings + user->symbols[ELF64_R_SYM(info)].st_name)))
            return true;
    }
    return false;
}

static uint64_t static_bytes(const Image *image)
{
    const Elf64_Phdr *segment = image_segment(image, PT_TLS);
    if (!segment)
        return 0;
    /* Where descriptors are the norm, ld.so gives static TLS to all that fits the optional room,
     * and linkers do not always set the flag. */
    bool is_static = image_value(image, DT_FLAGS) & DF_STATIC_TLS ||
                     uses_static_tls_of(&program, image) ||
                     (ARCH_USES_TLS_DESCRIPTORS &&
                      (segment->p_memsz <= optional_bytes || uses_static_tls_of(image, image)));
    return is_static ? segment->p_memsz + segment->p_align : 0;
}

/* LD_AUDIT less the shim; NULL if nothing is left. */
static char *other_auditors(const char *list, char *setting, size_t size)
{
    Text text = {setting, size, 0};
    text_add(&text, "LD_AUDIT=");
    size_t empty_length = text.length;
    while (*list) {
        size_t length = 0, before = text.length;
        while (list[length] && list[length] != ':')
            length++;
        text_add(&text, before > empty_length ? ":" : "");
        size_t start = text.length;
        text_add_bytes(&text, list, length);
        if (text_after(text_basename(setting + start), "libfirstcall.so"))
            setting[text.length = before] = '\0';
        list += length + (list[length] == ':');
    }
    return text.length > empty_length ? setting : NULL;
}

/* The name that the program was started by, which it can read back, unless that was a script. */
static const char *path_to_start(void)
{
    const char *name = (const char *)process_auxiliary(AT_EXECFN);
    struct stat named = {0}, running = {0};
    bool same = name && system_stat(name, &named) && system_stat(process_executable(), &running) &&
                named.st_ino == running.st_ino && named.st_dev == running.st_dev;
    return same ? name : process_executable();
}

static void restart_without_auditor(Thread *thread)
{
    static char reason[] = "FIRSTCALL_PRELOAD_REASON=a library needs more static TLS than an "
                           "auditor leaves room for";
    static char setting[PATH_BYTES];
    size_t count = 0;
    while (process.environment[count])
        count++;
    char **environment = memory_map((count + 2) * sizeof *environment), **out = environment;
    char **auditors = process_variable_slot("LD_AUDIT");
    if (!environment || !auditors)
        return;
    for (char **slot = process.environment; *slot; slot++)
        if ((*out = slot != auditors
                        ? *slot
                        : other_auditors(*slot + sizeof "LD_AUDIT", setting, sizeof setting)))
            out++;
    *out = reason;
    if (thread) {
        recorder_mark(thread, MARK_RESTART);
        writer_flush();
    }
    SYSTEM_CALL(SYS_execve, path_to_start(), process.arguments, environment);
}

void static_tls_add(Thread *thread, const Image *image, bool is_program)
{
    if (is_program) {
        program = *image;
        return;
    }
    uint64_t bytes = static_bytes(image);
    if (bytes > room_bytes)
        restart_without_auditor(thread);
    else
        room_bytes -= bytes;
}
