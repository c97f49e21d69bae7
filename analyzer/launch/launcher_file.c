#include "launch/launcher_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"
#include "recording/environment.h"
#include "recording/placement.h"

enum {
    MOST_SAME_NAMES = 4096,
    MOST_ARGUMENTS = 256
};

typedef struct {
    FILE *stream;
    uint8_t payload[FORMAT_RECORD_BYTES], *end;
} Encoder;

static void put_text(Encoder *encoder, const char *text)
{
    size_t length = strnlen(text, FORMAT_TEXT_BYTES);
    encoder->end = mempcpy(format_put_number(encoder->end, length), text, length);
}

static void end_record(Encoder *encoder, RecordType type)
{
    uint8_t record[FORMAT_RECORD_BYTES + FORMAT_FRAME_BYTES];
    size_t length = (size_t)(encoder->end - encoder->payload);
    fwrite(record, 1, (size_t)(format_put_record(record, type, encoder->payload, length) - record),
           encoder->stream);
    encoder->end = encoder->payload;
}

static void write_numbers(Encoder *encoder, RecordType type, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        encoder->end = format_put_number(encoder->end, (uint64_t)or_zero(numbers[i]));
    end_record(encoder, type);
}

static void write_texts(Encoder *encoder, RecordType type, const char *name, const char *value)
{
    if (name)
        put_text(encoder, name);
    put_text(encoder, value);
    end_record(encoder, type);
}

static void write_variables(Encoder *encoder, const Strings *environment)
{
    static const char *const names[] = {
#define VARIABLE(name) #name,
#include "variables.def"
#undef VARIABLE
    };
    ARRAY_EACH (setting, environment)
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (text_starts_with(*setting, names[i]) && (*setting)[strlen(names[i])] == '=')
                write_texts(encoder, RECORD_VARIABLE, names[i], *setting + strlen(names[i]) + 1);
}

static void write_owner(Encoder *encoder, const Strings *environment)
{
    const char *user = environment_get(environment, "USER"),
               *home = environment_get(environment, "HOME");
    user = user ? user : environment_get(environment, "LOGNAME");
    if (user)
        write_texts(encoder, RECORD_FACT, "user", user);
    if (home)
        write_texts(encoder, RECORD_FACT, "home", home);
}

static FILE *create(Arena *arena, const char *directory, const char *host, int64_t pid)
{
    char *name = arena_strdup(arena, host);
    for (char *slash; (slash = strchr(name, '/'));)
        *slash = '_';
    for (int number = 0; number < MOST_SAME_NAMES; number++) {
        const char *path = arena_printf(arena, "%s/%s.%lld.launch%d" FORMAT_SUFFIX, directory, name,
                                        (long long)pid, number);
        int descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor < 0 ? NULL : fdopen(descriptor, "a");
    }
    return NULL;
}

FILE *launcher_file_begin(Arena *arena, const char *directory, const LauncherStart *start)
{
    struct utsname system = {0};
    uname(&system);
    Placement place = placement_of_environment(start->environment);
    const char *shard = placement_shard(arena, directory, &place);
    if (shard != directory)
        mkdir(shard, 0700);
    Encoder encoder = {.stream = create(arena, shard, system.nodename, start->pid)};
    if (!encoder.stream)
        return NULL;
    encoder.end = encoder.payload;
    fputs(FORMAT_MAGIC, encoder.stream);
    const int64_t numbers[] = {FORMAT_VERSION, MODE_LAUNCHER,  start->pid,         getpid(),
                               false,          start->exec_ns, start->real_time_ns};
    write_numbers(&encoder, RECORD_PROCESS, numbers, COUNT_OF(numbers));
    write_texts(&encoder, RECORD_FACT, "host", system.nodename);
    write_texts(&encoder, RECORD_FACT, "kernel", system.release);
    write_texts(&encoder, RECORD_FACT, "cpu", system.machine);
    write_owner(&encoder, start->environment);
    ARRAY_EACH (fact, &start->facts)
        write_texts(&encoder, RECORD_FACT, fact->name, fact->value);
    for (size_t i = 0; i < start->arguments->count && i < MOST_ARGUMENTS; i++)
        write_texts(&encoder, RECORD_ARGUMENT, NULL, start->arguments->items[i]);
    write_variables(&encoder, start->environment);
    if (start->warning)
        write_texts(&encoder, RECORD_WARNING, NULL, start->warning);
    fflush(encoder.stream);
    return encoder.stream;
}

void launcher_file_fact(FILE *file, const char *name, const char *value)
{
    Encoder encoder = {.stream = file};
    encoder.end = encoder.payload;
    write_texts(&encoder, RECORD_FACT, name, value);
    fflush(file);
}

void launcher_file_finish(FILE *file, const Outcome *outcome)
{
    if (!file)
        return;
    Encoder encoder = {.stream = file};
    encoder.end = encoder.payload;
    const int64_t numbers[] = {outcome->end_ns,    outcome->wait_status,  outcome->user_ns,
                               outcome->system_ns, outcome->major_faults, outcome->peak_kilobytes,
                               outcome->main_ns};
    write_numbers(&encoder, RECORD_OUTCOME, numbers, COUNT_OF(numbers));
    fclose(file);
}
