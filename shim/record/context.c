#include "record/context.h"

#include <sys/utsname.h>

#include "base/clock.h"
#include "base/debug.h"
#include "base/memory.h"
#include "base/origin.h"
#include "base/process.h"
#include "base/system.h"
#include "base/text.h"
#include "record/allowed.h"
#include "record/command.h"
#include "record/handover.h"
#include "record/writer.h"

typedef struct Note {
    struct Note *next;
    RecordType type;
    const char *name, *value;
    size_t number; /* a last field, unless it is 0 */
} Note;

static Note *notes, **notes_end = &notes;
static bool file_started;
static int64_t origin_ns;

static void write_note(const Note *note)
{
    writer_begin(note->type);
    if (note->name)
        writer_text(note->name);
    writer_text(note->value);
    if (note->number)
        writer_number(note->number);
    writer_end();
}

/* `name` must be static. */
static void add_note(RecordType type, const char *name, const char *value, size_t number)
{
    size_t length = text_length(value);
    value = memory_keep_text(value, length < FORMAT_TEXT_BYTES ? length : FORMAT_TEXT_BYTES);
    Note *note = value ? memory_keep(sizeof *note) : NULL;
    if (!note)
        return;
    *note = (Note){NULL, type, name, value, number};
    *notes_end = note;
    notes_end = &note->next;
    if (file_started)
        write_note(note);
}

void context_fact(const char *name, const char *value)
{
    debug_log(name, " = ", value, NULL);
    add_note(RECORD_FACT, name, value, 0);
}

void context_number(const char *name, uint64_t value)
{
    char digits[24];
    Text text = TEXT_OVER(digits);
    text_add_number(&text, value);
    context_fact(name, digits);
}

void context_own_fact(const char *name, const char *value)
{
    debug_log(name, " = ", value, NULL);
    write_note(&(Note){NULL, RECORD_FACT, name, value, 0});
}

void context_warn(const char *sentence)
{
    debug_log("warning: ", sentence, NULL);
    add_note(RECORD_WARNING, NULL, sentence, 0);
}

static void add_argument(const char *word, size_t kept, size_t allowed)
{
    Text cut = TEXT_OVER(memory_scratch_path);
    if (word[kept]) {
        text_add_bytes(&cut, word, kept);
        text_add(&cut, ARGUMENT_HIDDEN);
    }
    add_note(RECORD_ARGUMENT, NULL, word[kept] ? cut.bytes : word,
             kept == allowed ? 1 : allowed + 2);
}

static void collect_variables(void)
{
    static const char names[][48] = {
#define VARIABLE(name) #name,
#include "record/variables.def"
#undef VARIABLE
    };
    for (char **slot = process.environment; *slot; slot++) {
        const char *outer = text_after(*slot, HANDOVER_OUTER), *setting = outer ? outer : *slot;
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            const char *rest = names[i][0] == *setting ? text_after(setting, names[i]) : NULL;
            if (!rest || *rest != '=' || (outer && process_variable(names[i])))
                continue;
            add_note(RECORD_VARIABLE, names[i], rest + 1, 0);
            if (text_length(rest + 1) > FORMAT_TEXT_BYTES)
                context_fact("cut_variable", names[i]);
        }
    }
}

/* So that whoever bundles the recording can redact them. */
static void collect_owner(void)
{
    const char *user = process_variable("USER"), *home = process_variable("HOME");
    user = user ? user : process_variable("LOGNAME");
    if (user)
        context_fact("user", user);
    if (home)
        context_fact("home", home);
}

void context_collect(void)
{
    struct utsname system = {0};
    SYSTEM_CALL(SYS_uname, &system);
    context_fact("host", system.nodename);
    context_fact("kernel", system.release);
    context_fact("cpu", system.machine);
    context_fact("exe", process_executable());
    context_number("session", (uint64_t)SYSTEM_CALL(SYS_getsid, 0));
    if (SYSTEM_CALL(SYS_getcwd, memory_scratch_path, PATH_BYTES) > 0)
        context_fact("directory", memory_scratch_path);
    collect_owner();
    command_collect(add_argument);
    collect_variables();
}

/* Where the process is older than its CPU time explains, either ld.so or an earlier program waited.
 * With no word from ld.so, the whole age counts towards FIRSTCALL_MIN_MS: a doubtful file does less
 * harm than a missing one. */
static void write_age(int64_t now_ns)
{
    Age age = origin_age(now_ns);
    int64_t latest_birth_ns = now_ns - age.age_ns + age.step_ns;
    bool waited = age.age_ns >= 0 && latest_birth_ns < origin_ns;
    int64_t loader_ns = waited || age.had_children ? origin_loader_ns(now_ns, &age) : -1;
    writer_number(age.age_ns >= 0 ? (uint64_t)age.age_ns + 1 : 0);
    writer_number(age.had_children);
    writer_number(loader_ns >= 0 ? (uint64_t)loader_ns + 1 : 0);
    if (age.had_children && loader_ns >= 0)
        origin_ns = now_ns - loader_ns;
    else if (waited)
        origin_ns = latest_birth_ns;
}

void context_write(Mode mode, bool forked, int64_t now_ns)
{
    int64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID), since_ns = clock_now_ns() - now_ns;
    origin_ns = forked ? now_ns : now_ns + since_ns - cpu_ns;
    writer_start();
    writer_begin(RECORD_PROCESS);
    writer_number(FORMAT_VERSION);
    writer_number(mode);
    writer_number((uint64_t)system_pid());
    writer_number((uint64_t)SYSTEM_CALL(SYS_getppid));
    writer_number(forked);
    writer_number((uint64_t)now_ns);
    writer_number((uint64_t)(clock_read_ns(CLOCK_REALTIME) - since_ns));
    writer_number(cpu_ns > since_ns ? (uint64_t)(cpu_ns - since_ns) : 0);
    writer_number((uint64_t)clock_major_faults());
    if (!forked)
        write_age(now_ns);
    writer_end();
    for (const Note *note = notes; note; note = note->next)
        write_note(note);
    file_started = true;
}

int64_t context_origin_ns(void)
{
    return origin_ns;
}
