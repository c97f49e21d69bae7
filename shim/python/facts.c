#include "python/facts.h"

#include "base/text.h"
#include "python/api.h"
#include "record/context.h"
#include "record/filesystem.h"
#include "record/recorder.h"
#include "record/writer.h"

enum {
    REMEMBERED_DIRECTORIES = 1024,
    SLOW_SEARCH_NS = 200000,
    SLOW_DIRECTORY_NS = 10000000,
    PATH_LENGTHS_NOTED = 64,
    VERSION_BYTES = 64
};

typedef struct {
    uint32_t hash, filesystem;
    int64_t search_ns;
    bool holds_package;
} Directory;

static void note_text(const char *fact, const char *value)
{
    Thread *thread = value ? recorder_enter() : NULL;
    if (!thread)
        return;
    context_fact(fact, value);
    recorder_leave(thread);
}

void facts_note_prefix(void)
{
    note_text("python_prefix", api_text(py.PySys_GetObject("prefix")));
}

void facts_note_options(void)
{
    if (api_is_set(api_attribute(py.PySys_GetObject("flags"), "ignore_environment")))
        note_text("python_ignores_environment", "1");
    note_text("python_cache_prefix", api_text(py.PySys_GetObject("pycache_prefix")));
}

void facts_note_path_length(void)
{
    static long longest, notes;
    PyObject *path = py.PySys_GetObject("path");
    long length = path ? py.PyList_Size(path) : 0;
    if (length < 0)
        py.PyErr_Clear();
    Thread *thread = length > longest && notes < PATH_LENGTHS_NOTED ? recorder_enter() : NULL;
    if (!thread)
        return;
    notes++;
    context_number("python_path_length", (uint64_t)(longest = length));
    recorder_leave(thread);
}

/* NULL if there are too many. */
static Directory *directory_named(const char *path)
{
    static LARGE Directory seen[REMEMBERED_DIRECTORIES];
    static size_t count;
    uint32_t hash = text_hash(path, text_length(path));
    for (size_t i = 0; i < count; i++)
        if (seen[i].hash == hash)
            return &seen[i];
    if (count == REMEMBERED_DIRECTORIES)
        return NULL;
    struct stat status = {0};
    seen[count] = (Directory){
        hash, system_stat(path, &status) ? filesystem_note(path, status.st_dev) : 0, 0, false};
    return &seen[count++];
}

/* It is written again each time that the figure has doubled. */
void facts_note_search(PyObject *finder, int64_t duration_ns)
{
    static int64_t noted_ns = SLOW_DIRECTORY_NS / 2;
    const char *path =
        duration_ns >= SLOW_SEARCH_NS ? api_text(api_attribute(finder, "path")) : NULL;
    Thread *thread = path ? recorder_enter() : NULL;
    if (!thread)
        return;
    Directory *directory = directory_named(path);
    if (directory && (directory->search_ns += duration_ns) >= 2 * noted_ns) {
        noted_ns = directory->search_ns;
        context_fact("python_slow_directory", path);
        context_number("python_slow_directory_ns", (uint64_t)noted_ns);
        context_number("python_slow_filesystem", directory->filesystem);
    }
    recorder_leave(thread);
}

void facts_note_finish(void)
{
    Thread *thread = recorder_enter();
    if (!thread)
        return;
    context_number("python_finished_ns", (uint64_t)thread->entered_ns);
    recorder_leave(thread);
}

static void drop_last_part(Text *path)
{
    path->length = (size_t)(text_basename(path->bytes) - path->bytes);
    path->length -= path->length > 1;
    path->bytes[path->length] = '\0';
}

/* A lazy module, such as that of transformers, has its version in `_objects` until it is asked. */
static const char *version_of(PyObject *module)
{
    PyObject *version = api_global(module, "__version__");
    PyObject *held = version ? NULL : api_global(module, "_objects");
    const char *text = api_text(held ? py.PyDict_GetItemString(held, "__version__") : version);
    return text && text_length(text) < VERSION_BYTES ? text : NULL;
}

void facts_note_package(const char *name)
{
    static LARGE char directory[PATH_BYTES];
    PyObject *module = api_module(name);
    const char *file = api_text(api_global(module, "__file__")), *version = version_of(module);
    bool is_built_in = !file && module && !api_global(module, "__path__");
    Thread *thread = is_built_in ? NULL : recorder_enter();
    if (!thread)
        return;
    Text path = TEXT_OVER(directory);
    if (file) {
        text_add_absolute(&path, file);
        if (text_after(text_basename(file), "__init__."))
            drop_last_part(&path);
        drop_last_part(&path);
    }
    Directory *place = file ? directory_named(directory) : NULL;
    if (place && !place->holds_package) {
        place->holds_package = true;
        if (!system_access(directory, W_OK))
            context_fact("python_read_only", directory);
    }
    writer_begin(RECORD_PACKAGE);
    writer_text(name);
    writer_text(version);
    writer_text(directory);
    writer_number(place ? place->filesystem : 0);
    writer_end();
    recorder_leave(thread);
}
