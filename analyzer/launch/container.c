/* Apptainer sources each file in /.singularity.d/env before it starts the program. One more file
 * bound there adds the shim to what the image and the user have set, under any option that cleans
 * the environment. If the site ignores binds, that file is absent too, and ld.so has nothing to
 * complain of. */
#include "launch/container.h"

#include <handover.h> /* the shim's */
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "launch/courier.h"
#include "launch/shim.h"
#include "ranks.h"
#include "recording/environment.h"

#define SHIM_INSIDE "/.firstcall/libfirstcall.so"
#define RECORDING_INSIDE "/.firstcall/recording"
#define SCRIPT_INSIDE "/.singularity.d/env/99-zz-firstcall.sh"
/* Recordings are reused, so a change to the script needs a new number here. */
#define SCRIPT_NAME "/.%s-1.sh"

enum {
    LARGEST_CONFIGURATION = 1024 * 1024
};

static const char script_format[] =
    "# Written by firstcall, which binds it into containers.\n"
    "# A bare directory has no such folder, and the runtime would then have sourced these itself.\n"
    "if [ \"$(echo /.singularity.d/env/*)\" = " SCRIPT_INSIDE " ]; then\n"
    "    if [ -f /environment ]; then . /environment; fi\n"
    "    . /.inject-%s-env.sh\n"
    "fi\n"
    "if [ -e /lib64/ld-linux-x86-64.so.2 -o -e /lib/ld-linux-aarch64.so.1 -o -e /lib64/ld64.so.2 ] "
    "&&\n"
    "    [ ! -e /etc/alpine-release -a -r " SHIM_INSIDE " ]; then\n"
    "    export FIRSTCALL_OUT=" RECORDING_INSIDE "\n"
    "    export LD_PRELOAD=\"${LD_PRELOAD:+$LD_PRELOAD:}" SHIM_INSIDE "\"\n"
    "    if [ -n \"${FIRSTCALL_TUNABLES:-}\" ]; then\n"
    "        export LD_AUDIT=\"${LD_AUDIT:+$LD_AUDIT:}" SHIM_INSIDE "\"\n"
    "        export GLIBC_TUNABLES=\"${GLIBC_TUNABLES:+$GLIBC_TUNABLES:}$FIRSTCALL_TUNABLES\"\n"
    "    fi\n"
    "fi\n";

static void run_without_shim(Arena *arena, Invocation *runtime, const char *reason)
{
    environment_remove_shim(arena, &runtime->environment);
    if (reason)
        runtime->warning = arena_printf(
            arena,
            "firstcall could not enter this container, since %s. What runs below %s is sampled "
            "from outside, and its libraries, imports and CUDA calls are not timed.",
            reason, text_basename(runtime->path));
}

void container_stay_out(Arena *arena, const char *real_path, Invocation *runtime)
{
    (void)real_path;
    run_without_shim(arena, runtime, "it enters only those of Apptainer and Singularity");
}

void container_behind_daemon(Arena *arena, const char *real_path, Invocation *runtime)
{
    bool starts_one = false;
    ARRAY_EACH (word, &runtime->arguments)
        starts_one |= text_equal(*word, "run") || text_equal(*word, "exec");
    environment_remove_shim(arena, &runtime->environment);
    if (starts_one)
        runtime->warning = arena_printf(arena,
                                        "A daemon starts the containers of %s, so firstcall can "
                                        "neither enter nor sample them. Run "
                                        "firstcall inside the container.",
                                        text_basename(real_path));
}

/* The index of exec, run or shell, or 0 if the runtime is to do something else. */
static size_t find_action(const Strings *arguments)
{
    size_t i = 1;
    while (i < arguments->count && *arguments->items[i] == '-')
        i += text_equal(arguments->items[i], "-c") || text_equal(arguments->items[i], "--config")
                 ? 2
                 : 1;
    const char *word = i < arguments->count ? arguments->items[i] : "";
    return text_equal(word, "exec") || text_equal(word, "run") || text_equal(word, "shell") ? i : 0;
}

static bool is_image(const char *word)
{
    return strstr(word, "://") || text_ends_with(word, ".sif") || text_ends_with(word, ".simg");
}

/* Without an overlay, a bind to a place that the image lacks is fatal. */
static const char *obstacle_in_options(const Strings *arguments, size_t action)
{
    for (size_t i = action + 1; i < arguments->count; i++) {
        const char *word = arguments->items[i];
        bool is_letters = word[0] == '-' && !word[1 + strspn(word + 1, "cCefinpuw")];
        if (text_equal(word, "--writable") || (is_letters && strchr(word, 'w')))
            return "nothing can be bound into an image that is opened with --writable";
        if (text_starts_with(word, "instance://"))
            return "nothing can be bound into an instance that is already running";
        if (text_equal(word, "--oci"))
            return "the runtime is in OCI mode";
        if (is_image(word))
            break;
    }
    return NULL;
}

static bool says_no(const char *configuration, const char *name)
{
    const char *line = strstr(configuration, name);
    return line &&
           text_starts_with(line + strlen(name) + strspn(line + strlen(name), " \t="), "no");
}

static const char *obstacle_at_site(Arena *arena, const char *real_path)
{
    const char *name = text_basename(real_path);
    const char *prefix = dirname(dirname(arena_strdup(arena, real_path)));
    const char *path = arena_printf(arena, "%s/etc/%s/%s.conf",
                                    text_equal(prefix, "/usr") ? "" : prefix, name, name);
    Bytes bytes;
    Error absent;
    const char *text = file_read(arena, path, LARGEST_CONFIGURATION, &bytes, &absent)
                           ? (const char *)bytes.data
                           : "";
    return says_no(text, "\nuser bind control") ||
                   (says_no(text, "\nenable overlay") && says_no(text, "\nenable underlay"))
               ? "this site allows no new binds"
               : NULL;
}

/* Many ranks may write the script at once, and a file that one rank has bound must never be
 * replaced. So it is put in place with link(). */
static bool write_script(Arena *arena, const char *directory, const char *path, const char *script)
{
    struct stat status;
    Error ignored;
    if (lstat(path, &status) != 0 && file_make_directories(arena, directory, &ignored)) {
        char *temporary = arena_printf(arena, "%s.XXXXXX", path);
        int descriptor = mkstemp(temporary);
        if (descriptor < 0)
            return false;
        bool written = write(descriptor, script, strlen(script)) == (ssize_t)strlen(script);
        bool is_there = close(descriptor) == 0 && written && link(temporary, path) == 0;
        unlink(temporary);
        if (is_there)
            return true;
    }
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid();
}

typedef struct {
    Arena *arena;
    Strings *environment;
    const char *family; /* APPTAINER or SINGULARITY */
} ContainerSettings;

/* The runtime passes variables with this prefix to the program whatever its options. It evaluates
 * them as a shell does, so a value that needs quotes is left out. */
static void pass_in(const ContainerSettings *settings, const char *prefix, const char *name,
                    const char *value)
{
    if (value && tools_needs_no_quotes(value))
        environment_set(settings->arena, settings->environment,
                        arena_printf(settings->arena, "%sENV_%s%s", settings->family, prefix, name),
                        value);
}

/* Each variable that gives a rank's place in its job is passed in under another name, since MPI in
 * the container would act on the real name. */
static const char *look_up_and_pass_in(const void *context, const char *name)
{
    const ContainerSettings *settings = context;
    const char *value = environment_get(settings->environment, name);
    pass_in(settings, HANDOVER_OUTER, name, value);
    return value;
}

static void pass_settings_in(Arena *arena, Strings *environment, const char *family)
{
    static const char *const host_only[] = {
        "FIRSTCALL_OUT", "FIRSTCALL_SPOOL",     "FIRSTCALL_SHIM", HANDOVER_LAUNCHER,
        HANDOVER_TOOLS,  HANDOVER_SAMPLED_HOST, COURIER_VARIABLE};
    for (size_t i = 0; i < COUNT_OF(host_only); i++)
        environment_set(arena, environment, host_only[i], NULL);
    const ContainerSettings settings = {arena, environment, family};
    const Strings outside = *environment;
    ARRAY_EACH (setting, &outside) {
        const char *value = strchr(*setting, '=');
        if (value && text_starts_with(*setting, "FIRSTCALL_"))
            pass_in(&settings, "", arena_strndup(arena, *setting, (size_t)(value - *setting)),
                    value + 1);
    }
    ranks_place(look_up_and_pass_in, &settings);
}

static void insert_binds(Arena *arena, Strings *arguments, size_t action, const char *binds)
{
    Strings longer = {0};
    for (size_t i = 0; i < arguments->count; i++) {
        *ARRAY_PUSH(arena, &longer) = arguments->items[i];
        if (i == action)
            *ARRAY_PUSH(arena, &longer) = arena_printf(arena, "--bind=%s", binds);
    }
    *arguments = longer;
}

void container_enter(Arena *arena, const char *real_path, Invocation *runtime)
{
    Strings *environment = &runtime->environment;
    Error problem;
    size_t action = find_action(&runtime->arguments);
    const char *shim = shim_find(arena, &problem);
    const char *spool = courier_found(arena, environment).spool;
    const char *directory = spool ? spool : environment_get(environment, "FIRSTCALL_OUT");
    if (!action || !shim || !directory) {
        run_without_shim(arena, runtime, NULL);
        return;
    }
    bool is_apptainer = text_equal(text_basename(real_path), "apptainer");
    const char *name = is_apptainer ? "apptainer" : "singularity";
    const char *script_path = arena_printf(arena, "%s" SCRIPT_NAME, directory, name);
    const char *obstacle = obstacle_in_options(&runtime->arguments, action);
    obstacle = obstacle ? obstacle : obstacle_at_site(arena, real_path);
    if (!obstacle && (strpbrk(shim, ",:\\\"\n") || strpbrk(directory, ",:\\\"\n")))
        obstacle = "a path with a comma, a colon or a quote cannot be bound";
    if (!obstacle &&
        !write_script(arena, directory, script_path, arena_printf(arena, script_format, name)))
        obstacle = "the recording's directory cannot be written";
    const char *auditors = environment_get(environment, "LD_AUDIT");
    run_without_shim(arena, runtime, obstacle);
    if (obstacle)
        return;
    const char *family = is_apptainer ? "APPTAINER" : "SINGULARITY";
    const char *tunables = environment_get(environment, "GLIBC_TUNABLES");
    if (auditors && strstr(auditors, "libfirstcall.so") && tunables)
        environment_set(arena, environment, "FIRSTCALL_TUNABLES",
                        strrchr(tunables, ':') ? strrchr(tunables, ':') + 1 : tunables);
    environment_set(arena, environment, HANDOVER_CONTAINER, family);
    pass_settings_in(arena, environment, family);
    insert_binds(
        arena, &runtime->arguments, action,
        arena_printf(arena, "%s:" SHIM_INSIDE ":ro,%s:" RECORDING_INSIDE ",%s:" SCRIPT_INSIDE ":ro",
                     shim, directory, script_path));
}
