#include "model/process/imports.h"

#include "base/map.h"
#include "base/text.h"
#include "model/process/frameworks.h"
#include "model/process/names.h"

typedef struct {
    Arena *arena;
    Python *python;
} Builder;

static Import *import_of(const Python *python, const Span *span)
{
    return span && python->span_imports ? (Import *)python->span_imports[span->index] : NULL;
}

static void add_import(Python *python, const Span *span)
{
    Import *import = &python->imports.items[python->imports.count++];
    Import *parent = import_of(python, span->parent);
    *import = (Import){span, span->text, parent, .total_ns = span->net_ns, .self_ns = span->net_ns};
    import->missing = span->status != 0; /* unless a search finds it */
    python->span_imports[span->index] = import;
    if (parent)
        parent->self_ns = larger(parent->self_ns - span->net_ns, 0);
}

static void add_step(Import *import, const Span *span)
{
    if (span->kind == SPAN_FIND && !*span->text)
        import->missing &= !span->result;
    if (span->kind == SPAN_SAVE)
        import->saved |= !span->open && !span->status;
    if (span->kind == SPAN_BYTECODE) {
        import->compiled = true;
        import->bytecode |= (unsigned)span->amount & (BYTECODE_STALE | BYTECODE_NO_WRITE);
    }
}

static int64_t *part_of(Import *import, const Span *span)
{
    while (span->entry && span->entry->api == API_PROCESS)
        span = span->parent;
    switch (span->kind) {
    case SPAN_FIND:
        return &import->find_ns;
    case SPAN_READ:
        return &import->read_ns;
    case SPAN_BYTECODE:
    case SPAN_SAVE:
        return &import->compile_ns;
    default:
        return span_is_python(span) ? NULL : &import->native_ns;
    }
}

static Package *package_for(Builder *builder, const Import *import)
{
    if (import->missing)
        return import->parent ? (Package *)import->parent->package : NULL;
    char name[256];
    size_t length = strcspn(import->module, ".");
    length = length < sizeof name ? length : sizeof name - 1;
    memcpy(name, import->module, length);
    name[length] = '\0';
    Package **place = (Package **)map_at(builder->arena, &builder->python->packages_by_name, name);
    if (!*place) {
        *place = ARENA_NEW(builder->arena, Package);
        **place = (Package){arena_strndup(builder->arena, name, length), .first = import};
        *ARRAY_PUSH(builder->arena, &builder->python->packages) = *place;
    }
    return *place;
}

static void add_to_package(Builder *builder, Import *import)
{
    Package *package = package_for(builder, import);
    if (!(import->package = package))
        return;
    package->modules += !import->missing && !(import->span->flags & SPAN_RESUMED);
    package->compiled += import->compiled;
    figure_add(&package->self_ns, import->self_ns);
    figure_add(&package->find_ns, import->find_ns);
    figure_add(&package->read_ns, import->read_ns);
    figure_add(&package->compile_ns, import->compile_ns);
    figure_add(&package->native_ns, import->native_ns);
    const Import *outer = import->parent;
    while (outer && outer->package != package)
        outer = outer->parent;
    if (!outer)
        figure_add(&package->total_ns, import->total_ns);
}

static void locate(Builder *builder, const Trace *trace)
{
    ARRAY_EACH (package, &builder->python->packages) /* built in, if it has no file */
        (*package)->standard = !(*package)->first->span->open && !(*package)->first->span->status;
    ARRAY_EACH (traced, &trace->packages) {
        Package *package = map_get(&builder->python->packages_by_name, traced->name);
        if (!package)
            continue;
        package->standard = text_starts_with(text_basename(traced->directory), "python3.") ||
                            text_ends_with(traced->directory, "/lib-dynload");
        package->version = *traced->version && !package->standard ? traced->version : NULL;
        package->directory = *traced->directory ? traced->directory : NULL;
        package->filesystem_magic = traced->filesystem;
        package->filesystem = filesystem_name(builder->arena, traced->filesystem);
    }
}

static int by_self_time(const void *left, const void *right)
{
    const Package *a = *(Package *const *)left, *b = *(Package *const *)right;
    return a->self_ns != b->self_ns ? ORDER(b->self_ns, a->self_ns) : strcmp(a->name, b->name);
}

static void build_imports(Arena *arena, const Trace *trace, Python *python)
{
    python->imports.items = arena_alloc(arena, python->imports.capacity, sizeof(Import));
    python->span_imports = arena_alloc(arena, trace->spans.count, sizeof(Import *));
    ARRAY_EACH (each, &trace->spans) {
        const Span *span = *each;
        Import *outer = import_of(python, span->parent);
        python->span_imports[span->index] = outer;
        if (span->kind == SPAN_IMPORT)
            add_import(python, span);
        else if (outer)
            add_step(outer, span);
    }
    ARRAY_EACH (slice, &trace->slices) {
        Import *import = import_of(python, slice->span);
        int64_t *part = import ? part_of(import, slice->span) : NULL;
        if (part)
            *part += slice->end_ns - slice->start_ns - slice->aside_ns[ASIDE_OWN];
    }
    Builder builder = {arena, python};
    ARRAY_EACH (import, &python->imports)
        add_to_package(&builder, import);
    locate(&builder, trace);
    ARRAY_SORT(&python->packages, by_self_time);
}

void python_build(Arena *arena, const Trace *trace, Python *python)
{
    const Pairs *facts = &trace->facts;
    *python = (Python){
        .version = pairs_get(facts, "python"),
        .prefix = pairs_get(facts, "python_prefix"),
        .timed = pairs_number(facts, "python_timed") == 1,
        .ignores_environment = pairs_number(facts, "python_ignores_environment") == 1,
        .finished_ns = pairs_number(facts, "python_finished_ns"),
        .path_length = pairs_number(facts, "python_path_length"),
    };
    ARRAY_EACH (span, &trace->spans)
        python->imports.capacity += (*span)->kind == SPAN_IMPORT;
    if (python->imports.capacity)
        build_imports(arena, trace, python);
}

const Import *python_import_of(const Python *python, const Span *span)
{
    return import_of(python, span);
}

const char *python_package_of(const Python *python, const Span *span)
{
    for (; span && span->kind != SPAN_IMPORT; span = span->parent)
        if (framework_of(span))
            return framework_of(span)->package;
    const Import *import = import_of(python, span);
    return import && import->package ? import->package->name : NULL;
}

const char *python_span_name(Arena *arena, const Python *python, const Span *span)
{
    static const char *const names[] = {
        [SPAN_IMPORT] = "the import of",
        [SPAN_FIND] = "the search for",
        [SPAN_READ] = "the reading of",
        [SPAN_BYTECODE] = "the compiling of",
        [SPAN_SAVE] = "the saving of bytecode for",
        [SPAN_BUILD] = "the compiling of a kernel by",
        [SPAN_TUNE] = "the tuning of a kernel by",
        [SPAN_KEEP] = "the saving of a kernel by",
    };
    const Import *import = import_of(python, span);
    return arena_printf(arena, "%s %s", names[span->kind],
                        framework_of(span) ? framework_of(span)->title
                        : *span->text      ? span->text
                        : import           ? import->module
                                           : "a module");
}

const Span *python_surely_open(const Python *python, const Span *span)
{
    const Import *import =
        span_is_python(span) && !framework_of(span) ? import_of(python, span) : NULL;
    while (import && import->parent && import->span->parent == import->parent->span)
        import = import->parent;
    return import ? import->span : span;
}

const Package *python_find_package(const Python *python, const char *name)
{
    return name ? map_get(&python->packages_by_name, name) : NULL;
}

const Span *python_enclosing(const Span *span, SpanKind kind)
{
    for (; span && span->kind != kind; span = span->parent)
        if (span->kind == SPAN_IMPORT)
            return NULL;
    return span;
}
