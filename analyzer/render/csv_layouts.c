#include "render/csv_layouts.h"

#include "base/text.h"

#define PROCESS "host rank pid exe "
#define SHARE PROCESS "phase library wall_ns estimated_ns cpu_ns major_faults"
#define FINDING "name=id library cost_ns estimated actor evidence advice command"
#define CAUSE "phase library a_ns b_ns delta_ns estimated"

static const CsvSection report[] = {
    {"startup", "processes", PROCESS "phase= library= name= wall_ns=startup_ns"},
    {"share", "processes.startup.shares", SHARE},
    {"later", "processes.after_startup.shares", SHARE},
    {"library", "processes.libraries",
     PROCESS "library=path wall_ns=startup_ns search_ns map_ns relocate_ns init_ns failed_probes"},
    {"directory", "processes.directories", PROCESS "name=path wall_ns=failed_ns failed_probes"},
    {"call", "processes.calls",
     PROCESS "name wall_ns=total_ns count first_ns later_mean_ns estimated"},
    {"kernel", "processes.kernels", PROCESS "name library count=launches first_ns later_mean_ns"},
    {"finding", "findings", FINDING},
    {0},
};

static const CsvSection compare[] = {
    {"startup", "", "phase= library= name= a_ns=a.startup_ns b_ns=b.startup_ns delta_ns verdict"},
    {"phase", "phases", "phase a_ns b_ns delta_ns estimated"},
    {"cause", "causes", CAUSE},
    {"finding", "findings", FINDING},
    {0},
};

static const CsvSection try[] = {
    {"remedy", "remedies", "name=id library verdict predicted_ns saved_ns"},
    {0},
};

static const CsvSection inspect[] = {
    {"library", "libraries",
     "library=path name needed_by found_by failed_probes file_bytes "
     "relative_relocations=relocations.relative symbolic_relocations=relocations.symbolic "
     "plt_relocations=relocations.plt exported_symbols constructors bind_now used "
     "device_code_bytes=device_code.bytes kernels=device_code.kernels cubin_archs ptx_archs"},
    {"missing", "missing", "library=path name needed_by failed_probes problem"},
    {"directory", "directories", "name=path found_by=source failed_probes"},
    {"finding", "findings", FINDING},
    {0},
};

/* The first row that fits is taken. */
static const struct {
    const char *command;
    const char *marker; /* a top-level key that must be there, or NULL */
    const CsvSection *sections;
} layouts[] = {
    {"report", NULL, report},
    {"compare", NULL, compare},
    {"try", NULL, try},
    {"inspect", NULL, inspect},
};

const CsvSection *csv_layout(const Document *document)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (text_equal(layouts[i].command, document->command) &&
            (!layouts[i].marker || json_object_get(document->json, layouts[i].marker)))
            return layouts[i].sections;
    return NULL;
}
