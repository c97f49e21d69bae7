/* This puts "env NAME=value..." before the launch agent, which is Open MPI's daemon unless the site
 * or the user has set another. mpirun's -x would abort a job whose site has set mca_base_env_list.
 * Where the agent in force cannot be told for certain, nothing is changed. */
#include "launch/open_mpi.h"

#include <libgen.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "launch/shim.h"
#include "recording/environment.h"

#define SITE_FILE "/openmpi-mca-params.conf"

enum {
    LARGEST_PARAMETER_FILE = 1024 * 1024
};

typedef struct {
    Arena *arena;
    const char *agent; /* or NULL for Open MPI's own */
    bool is_in_doubt;
} Search;

static bool sets(const Strings *environment, const char *name)
{
    const char *value = environment_get(environment, name);
    return value && *value;
}

/* A batch system starts Open MPI's daemons itself, and passes every variable on. */
static bool is_in_batch_job(const Strings *environment)
{
    return sets(environment, "SLURM_JOB_ID") || sets(environment, "PBS_JOBID") ||
           sets(environment, "LSB_JOBID");
}

/* If the user sets one of the loader's variables here, their login on the other host may too, and
 * the agent would replace it. */
static bool has_loader_settings(Arena *arena, Strings environment)
{
    const char *tunables = environment_get(&environment, "GLIBC_TUNABLES");
    bool audits = sets(&environment, "LD_AUDIT");
    environment_remove_shim(arena, &environment);
    return sets(&environment, "LD_PRELOAD") || sets(&environment, "LD_AUDIT") ||
           (tunables && *tunables && (!audits || strchr(tunables, ':')));
}

/* Open MPI splits the agent at spaces, and hands it to a shell of any kind, once or twice. NULL if
 * the shim's own settings cannot be written so. */
static const char *prefix_for(Arena *arena, const Strings *environment)
{
    Error error;
    const char *shim = shim_find(arena, &error),
               *out = environment_get(environment, "FIRSTCALL_OUT");
    if (!shim || !out || !tools_needs_no_quotes(shim) || !tools_needs_no_quotes(out))
        return NULL;
    Strings settings = {0};
    environment_add_shim(arena, &settings, shim,
                         sets(environment, "LD_AUDIT") ? MODE_AUDIT : MODE_PRELOAD);
    ARRAY_EACH (setting, environment) {
        char *word = arena_strdup(arena, *setting);
        for (char *at = word; text_starts_with(word, "FIRSTCALL_RANKS=") && *at; at++)
            if (strchr(" []", *at))
                *at = ',';
        if (text_starts_with(word, "FIRSTCALL_") && tools_needs_no_quotes(word))
            *ARRAY_PUSH(arena, &settings) = word;
    }
    return arena_printf(arena, "env %s", text_join(arena, &settings, " "));
}

static bool names_agent(const char *name)
{
    return text_ends_with(name, "orte_launch_agent") || text_ends_with(name, "prte_launch_agent") ||
           text_equal(name, "--launch-agent") || text_equal(name, "-launch-agent");
}

static bool names_more_files(const char *name)
{
    static const char *const options[] = {"-am", "--am", "-tune", "--tune"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (text_equal(name, options[i]))
            return true;
    return strstr(name, "mca_base_param_file") || strstr(name, "mca_base_envar_file") ||
           strstr(name, "mca_param_files");
}

static char *trimmed(char *text)
{
    text += strspn(text, " \t");
    for (char *end = text + strlen(text); end > text && strchr(" \t\r", end[-1]);)
        *--end = '\0';
    return text;
}

/* Takes "NAME = value". A later setting overrides an earlier one. */
static void read_setting(Search *search, const char *text)
{
    char *value = arena_strdup(search->arena, text);
    const char *name = trimmed(strsep(&value, "="));
    if (!value || *name == '#')
        return;
    search->is_in_doubt |= names_more_files(name) || (names_agent(name) && strpbrk(value, "\"'#"));
    if (names_agent(name))
        search->agent = trimmed(value);
}

static void read_file(Search *search, const char *directory, const char *name)
{
    Bytes bytes;
    Error absent;
    if (!directory ||
        !file_read(search->arena, arena_printf(search->arena, "%s%s", directory, name),
                   LARGEST_PARAMETER_FILE, &bytes, &absent))
        return;
    char *rest = arena_strdup(search->arena, (const char *)bytes.data);
    for (const char *line; (line = strsep(&rest, "\n"));)
        read_setting(search, line);
}

/* Every installation has the site's parameter file, so the folder that holds it is the folder of
 * settings. */
static const char *find_site_folder(Arena *arena, const char *prefix, const Strings *environment)
{
    struct utsname system = {0};
    uname(&system);
    const char *moved = environment_get(environment, "OPAL_PREFIX");
    bool is_packaged = text_equal(prefix, "/usr") || text_starts_with(prefix, "/usr/lib");
    const char *const places[] = {
        environment_get(environment, "OPAL_SYSCONFDIR"),
        arena_printf(arena, "%s/etc", moved ? moved : prefix), is_packaged ? "/etc/openmpi" : NULL,
        is_packaged ? arena_printf(arena, "/etc/openmpi-%s", system.machine) : NULL};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i] && access(arena_printf(arena, "%s" SITE_FILE, places[i]), R_OK) == 0)
            return places[i];
    return NULL;
}

static Search find_agent(Arena *arena, const char *prefix, const Strings *environment)
{
    const char *site = find_site_folder(arena, prefix, environment);
    const char *home = environment_get(environment, "HOME");
    Search search = {arena, .is_in_doubt = !site}, fixed = {.arena = arena};
    read_file(&search, site, SITE_FILE);
    read_file(&search, text_equal(prefix, "/usr") ? "/etc/prte" : site, "/prte-mca-params.conf");
    read_file(&search, home, "/.openmpi/mca-params.conf");
    read_file(&search, home, "/.prte/mca-params.conf");
    ARRAY_EACH (setting, environment)
        if (text_starts_with(*setting, "OMPI_MCA_") || text_starts_with(*setting, "PRTE_MCA_"))
            read_setting(&search, *setting);
    read_file(&fixed, site, "/openmpi-mca-params-override.conf");
    search.is_in_doubt |= fixed.agent || fixed.is_in_doubt;
    return search;
}

void open_mpi_reach_hosts(Arena *arena, const char *real_path, Invocation *mpirun)
{
    Strings *environment = &mpirun->environment;
    const char *prefix = prefix_for(arena, environment);
    if (!prefix || is_in_batch_job(environment) || has_loader_settings(arena, *environment))
        return;
    Search search =
        find_agent(arena, dirname(dirname(arena_strdup(arena, real_path))), environment);
    for (size_t i = 1; i + 1 < mpirun->arguments.count; i++) {
        const char *const *word = &mpirun->arguments.items[i];
        search.is_in_doubt |= names_more_files(*word);
        if (names_agent(*word)) {
            mpirun->arguments.items = (const char **)invocation_list(arena, &mpirun->arguments);
            mpirun->arguments.items[i + 1] = arena_printf(arena, "%s %s", prefix, word[1]);
            return;
        }
    }
    /* Open MPI up to 4, and from 5 on. */
    static const char *const agents[][2] = {{"OMPI_MCA_orte_launch_agent", "orted"},
                                            {"PRTE_MCA_prte_launch_agent", "prted"}};
    for (size_t i = 0; i < COUNT_OF(agents) && !search.is_in_doubt; i++)
        environment_set(
            arena, environment, agents[i][0],
            arena_printf(arena, "%s %s", prefix, search.agent ? search.agent : agents[i][1]));
}
