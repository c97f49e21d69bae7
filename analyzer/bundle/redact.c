/* --redact. Two passes over every text learn the names, and a third replaces them. */
#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/keyed.h"
#include "base/text.h"
#include "bundle/bundle.h"
#include "bundle/homes.h"
#include "load/scan.h"
#include "model/process/bindings.h"
#include "recording/records.h"
#include "store/fields.h"

typedef enum {
    PASS_OWNERS, /* learns the users, hosts and homes that the recording states */
    PASS_PATHS,  /* learns those that its paths give away */
    PASS_REPLACE
} Pass;

typedef struct {
    Names names;
    Map new_keys; /* of Catalog.references, by the old */
    Pass pass;
} Redaction;

/* Words of a fixed vocabulary and hashes: they name nobody, and the analysis goes by them. */
static bool is_impersonal(const TextPlace *place)
{
    static const char *const facts[] = {"cpu", "glibc", "module_loading", "cut_variable", NULL};
    switch (place->type) {
    case RECORD_FACT:
        return place->index == 0 || text_is_one_of(place->name, facts);
    case RECORD_VARIABLE:
    case RECORD_SAMPLED_TARGET:
        return place->index == 0;
    case RECORD_LIBRARY:
        return place->index == 2;
    case RECORD_DEVICE:
        return place->index == 1;
    default:
        return place->type == RECORD_ENTRY;
    }
}

/* A launcher may build a job's id from the name of a host that the recording never saw. */
static bool is_named_job(const TextPlace *place, const char *text)
{
    static const char *const ids[] = {"PBS_JOBID", "PMIX_NAMESPACE", "TORCHELASTIC_RUN_ID", NULL};
    return place->type == RECORD_VARIABLE && text_is_one_of(place->name, ids) &&
           text[strspn(text, "0123456789")] && !text_equal(text, "none");
}

/* The port stays, since it tells a name look-up from other waits. So does this host's own address.
 */
static const char *hide_peer(Names *names, const char *text)
{
    const char *port = strrchr(text, ':');
    if (!*text || text_starts_with(text, "127.") || text_starts_with(text, "[::1]"))
        return text;
    const char *address = port ? arena_strndup(names->arena, text, (size_t)(port - text)) : text;
    return arena_printf(names->arena, "%s%s", names_replace(names, NAME_ADDRESS, address),
                        port ? port : "");
}

static const char *visit_text(Redaction *redaction, const char *text)
{
    if (redaction->pass == PASS_REPLACE)
        return names_hide(&redaction->names, text);
    homes_learn_users(&redaction->names, text);
    return text;
}

static void learn_owner(Names *names, const TextPlace *place, const char *text)
{
    static const char *const facts[] = {
        [NAME_USER] = "user", [NAME_HOST] = "host", [NAME_HOME] = "home"};
    for (NameKind kind = 0; place->type == RECORD_FACT && kind < COUNT_OF(facts); kind++)
        if (text_equal(place->name, facts[kind]))
            names_learn(names, kind, text);
    if (place->type == RECORD_FACT && text_equal(place->name, "home"))
        homes_add(names, text);
    if (place->type == RECORD_VARIABLE && text_equal(place->name, "SLURMD_NODENAME"))
        names_learn(names, NAME_HOST, text);
}

static const char *visit_record(void *context, const TextPlace *place, const char *text)
{
    Redaction *redaction = context;
    if (is_impersonal(place))
        return text;
    if (redaction->pass == PASS_OWNERS) {
        learn_owner(&redaction->names, place, text);
        return text;
    }
    if (redaction->pass == PASS_PATHS)
        return visit_text(redaction, text);
    if (place->type == RECORD_SAMPLED_TARGET && place->index == 2)
        return hide_peer(&redaction->names, text);
    if (is_named_job(place, text))
        return names_replace(&redaction->names, NAME_JOB, text);
    return visit_text(redaction, text);
}

/* Returns a new value. An array of numbers is a text that is not UTF-8. */
static json_t *visit_json(Redaction *redaction, const char *key, json_t *value)
{
    static const char *const impersonal[] = {"build_id", "machine_name", NULL};
    if (json_is_string(value) || json_is_integer(json_array_get(value, 0))) {
        const char *text = field_text(redaction->names.arena, value, "");
        return field_of_text(text_equal(key, "key")            ? map_get(&redaction->new_keys, text)
                             : text_is_one_of(key, impersonal) ? text
                                                               : visit_text(redaction, text));
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_set_new(value, i, visit_json(redaction, key, json_array_get(value, i)));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        json_object_iter_set_new(
            value, at, visit_json(redaction, json_object_iter_key(at), json_object_iter_value(at)));
    return json_incref(value);
}

static Catalog *visit_catalog(Redaction *redaction, const Catalog *catalog)
{
    Catalog *copy = ARENA_NEW(redaction->names.arena, Catalog);
    copy->arena = redaction->names.arena;
    json_t *root = bundle_catalog_json(catalog);
    json_decref(visit_json(redaction, "", root));
    bundle_read_catalog(root, copy);
    json_decref(root);
    return copy;
}

/* A key is made from library paths, so it must be made again from the redacted paths. */
static void find_new_key(void *context, Arena *scratch, Process *process)
{
    Redaction *redaction = context;
    Arena *arena = redaction->names.arena;
    void **place = map_at(arena, &redaction->new_keys, bindings_key(scratch, process));
    if (*place)
        return;
    ARRAY_EACH (library, &process->libraries)
        library->path = names_hide(&redaction->names, library->path);
    *place = arena_strdup(arena, bindings_key(scratch, process));
}

static void visit_files(Redaction *redaction, const Source *gathered, Pass pass)
{
    redaction->pass = pass;
    for (size_t i = 0; i < gathered->files.count; i++) {
        Arena scratch = {0};
        records_rewrite(&scratch, gathered->contents[i], visit_record, redaction);
        arena_free(&scratch);
    }
}

static void learn(Redaction *redaction, const Source *gathered)
{
    struct stat status = {0};
    struct utsname system = {0};
    visit_files(redaction, gathered, PASS_OWNERS);
    homes_learn_owner(&redaction->names,
                      stat(gathered->path, &status) == 0 ? status.st_uid : (unsigned)-1);
    uname(&system);
    names_learn(&redaction->names, NAME_HOST, system.nodename);
    visit_files(redaction, gathered, PASS_PATHS);
    visit_catalog(redaction, gathered->catalog);
    redaction->pass = PASS_REPLACE;
}

/* A directory's name may hold anything, so each is replaced by a number, but for a job's shards. A
 * file's name is HOST.PID.NUMBER, and the host is taken from there even if the file is too damaged
 * to state it. */
static const char *hide_file_name(Redaction *redaction, Map *directories, const Source *gathered,
                                  size_t file)
{
    Arena *arena = redaction->names.arena;
    const char *name = source_name_of(gathered, file), *base = text_basename(name);
    const char *directory = source_directory_of(arena, gathered, file), *shard = name, *top = "";
    if (!text_equal(directory, ".")) {
        top = arena_printf(arena, "directory%zu/", keyed_index(arena, directories, directory) + 1);
        shard += strlen(directory) + 1;
    }
    const char *numbers = base + strlen(base);
    for (int dots = 0; numbers > base && dots < 3;)
        dots += *--numbers == '.';
    const char *host = arena_strndup(arena, base, (size_t)(numbers - base));
    const char *hidden = names_hide(&redaction->names, host);
    if (!*host || !text_starts_with(hidden, "host") || hidden[strspn(hidden, "host0123456789")] ||
        text_equal(hidden, host))
        return arena_printf(arena, "%s/%s%.*sfile%zu" FORMAT_SUFFIX, gathered->path, top,
                            (int)(base - shard), shard, file + 1);
    return arena_printf(arena, "%s/%s%.*s%s%s", gathered->path, top, (int)(base - shard), shard,
                        hidden, names_hide(&redaction->names, numbers));
}

void bundle_redact(Arena *arena, Source *gathered)
{
    Redaction redaction = {.names.arena = arena};
    learn(&redaction, gathered);
    if (gathered->catalog->references.count)
        scan_each_process(gathered, find_new_key, &redaction);
    Bytes *contents = arena_alloc(arena, gathered->files.count, sizeof *contents);
    Map directories = {0};
    for (size_t i = 0; i < gathered->files.count; i++) {
        contents[i] = records_rewrite(arena, gathered->contents[i], visit_record, &redaction);
        gathered->files.items[i] = hide_file_name(&redaction, &directories, gathered, i);
    }
    gathered->contents = contents;
    gathered->catalog = visit_catalog(&redaction, gathered->catalog);
    gathered->redacted = true;
}
