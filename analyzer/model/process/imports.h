/* What a Python process imported: each module, and each top-level package added up. The arena owns
 * everything. Durations are over the whole life of the process, without firstcall's own time. */
#pragma once

#include "base/map.h"
#include "recording/trace.h"

typedef struct Package Package;

typedef struct Import {
    const Span *span;
    const char *module;
    const struct Import *parent; /* the import that it lies in, or NULL */
    /* A module that was not found counts towards its importer's package, or towards none. */
    const Package *package;
    int64_t total_ns;
    int64_t self_ns; /* without the imports in it. The fields below are parts of this */
    int64_t find_ns;
    int64_t read_ns;    /* only the slow reads of its files */
    int64_t compile_ns; /* compiling its source, and writing the .pyc file */
    int64_t native_ns;  /* dlopen, constructors and CUDA calls */
    unsigned bytecode;  /* BytecodeFlag bits */
    bool compiled, saved, missing;
} Import;

struct Package {
    const char *name;
    const char *version, *directory, *filesystem; /* each NULL if unknown */
    uint32_t filesystem_magic;
    bool standard;       /* part of Python itself */
    const Import *first; /* its parent is what brought the package in */
    int64_t modules, compiled;
    int64_t self_ns, find_ns, read_ns, compile_ns, native_ns; /* of its own modules */
    int64_t total_ns; /* with the packages that its modules were the first to import */
};

typedef struct {
    const char *version, *prefix; /* NULL unless an interpreter was seen to start */
    bool timed;                   /* its imports were recorded */
    bool ignores_environment;     /* -E or -I */
    int64_t path_length;          /* the longest that sys.path was, or UNKNOWN */
    int64_t finished_ns;          /* after this, only exit handlers ran; or UNKNOWN */
    ARRAY(Import) imports;        /* in the order that they began */
    ARRAY(Package *) packages;    /* the largest self_ns first */
    Map packages_by_name;
    const Import **span_imports; /* see python_import_of() */
} Python;

static inline bool span_is_python(const Span *span)
{
    return span && span->kind >= SPAN_IMPORT && span->kind <= SPAN_KEEP;
}

void python_build(Arena *arena, const Trace *trace, Python *python);

/* The innermost import that a span is or lies in, or NULL. The span may be NULL. */
const Import *python_import_of(const Python *python, const Span *span);
/* The package that a span's own time belongs to: the one being imported, or the framework that is
 * compiling. NULL for neither. */
const char *python_package_of(const Python *python, const Span *span);
/* "the import of torch.nn", "the search for torch.nn", "the compiling of a kernel by jax" */
const char *python_span_name(Arena *arena, const Python *python, const Span *span);
/* For a span that a file leaves open: the innermost that the process was surely still in. Of nested
 * imports, only the outermost is sure to be up to date in the file. The span may be NULL. */
const Span *python_surely_open(const Python *python, const Span *span);
const Package *python_find_package(const Python *python, const char *name);
/* The nearest span of this kind that `span` is or lies in, short of an import; or NULL. */
const Span *python_enclosing(const Span *span, SpanKind kind);
