#include "render/csv_layouts.h"

#include "base/text.h"

#define PROCESS "host rank pid exe "
#define SHARE PROCESS "phase library wall_ns estimated_ns cpu_ns major_faults"
#define OWNER " owner_kind owner"
#define FINDING "name=id library cost_ns estimated actor evidence advice command where" OWNER
#define WAIT_SHARE "pid phase library estimated wall_ns=ns estimated_ns" OWNER
/* clang-format off */
#define WAIT_SECTIONS                                                       \
    {"wait", "wait", "pid name=ends_at wall_ns=total_ns unexplained_ns"}, \
    {"stage", "stages", "name start_ns end_ns in_wait"},                    \
    {"wait-share", "wait.shares", WAIT_SHARE},                              \
    {"after-wait", "wait.after.shares", WAIT_SHARE},                        \
    {"program", "wait.programs", "phase name count wall_ns=waited_ns lifetime_ns"}
/* clang-format on */
#define SPREAD "min_ns median_ns p95_ns max_ns"
#define DELTA "delta_ns delta_low_ns delta_high_ns"
#define GROWTH "a_ns=a_median_ns b_ns=b_median_ns delta_ns a_ranks b_ranks exponent"
#define REMEDY                                                                               \
    "name=id library baseline_ns cured_ns saved_ns saved_low_ns saved_high_ns predicted_ns " \
    "preparation_ns timed runs verdict cure description rejected"

static const CsvSection report[] = {
    {"startup", "processes", PROCESS "wall_ns=startup_ns"},
    {"share", "processes.startup.shares", SHARE},
    {"later", "processes.after_startup.shares", SHARE},
    {"library", "processes.libraries",
     PROCESS "library=path wall_ns=startup_ns search_ns map_ns relocate_ns init_ns failed_probes"},
    {"directory", "processes.directories", PROCESS "name=path wall_ns=failed_ns failed_probes"},
    {"call", "processes.calls",
     PROCESS "name wall_ns=total_ns count first_ns later_mean_ns estimated"},
    {"kernel", "processes.kernels", PROCESS "name library count=launches first_ns later_mean_ns"},
    {"finding", "findings", FINDING},
    WAIT_SECTIONS,
    {"import", "processes.imports",
     PROCESS "name=module wall_ns=total_ns parent self_ns compile_ns"},
    {0},
};

static const CsvSection job[] = {
    {"startup", "job.wait.total", "rank_count " SPREAD},
    {"phase", "job.wait.phases", "phase estimated " SPREAD},
    {"later", "job.wait.after_startup", "phase estimated " SPREAD},
    {"library", "job.wait.libraries", "phase library=path rank_count " SPREAD},
    {"call", "job.calls", "name rank_count " SPREAD},
    {"host", "job.hosts", "host=name rank_count " SPREAD},
    {"rank", "job.ranks.[rank]",
     "rank host=hosts.[host].name pid startup_ns exec_ns=wait_phase_ns.exec "
     "search_ns=wait_phase_ns.search "
     "map_ns=wait_phase_ns.map relocate_ns=wait_phase_ns.relocate loader_ns=wait_phase_ns.loader "
     "constructors_ns=wait_phase_ns.constructors driver_load_ns=wait_phase_ns.driver-load "
     "driver_init_ns=wait_phase_ns.driver-init context_ns=wait_phase_ns.context "
     "device_code_load_ns=wait_phase_ns.device-code-load jit_ns=wait_phase_ns.jit "
     "library_handles_ns=wait_phase_ns.library-handles mpi_init_ns=wait_phase_ns.mpi-init "
     "cuda_calls_ns=wait_phase_ns.cuda-calls program_ns=wait_phase_ns.program "
     "firstcall_ns=wait_phase_ns.firstcall unseen_ns=wait_phase_ns.unseen "
     "wait_ns "
     "import_search_ns=wait_phase_ns.import-search bytecode_ns=wait_phase_ns.bytecode "
     "import_ns=wait_phase_ns.import wrapper_ns=wait_phase_ns.wrapper child_ns=wait_phase_ns.child "
     "compute_ns=wait_phase_ns.compute kernel_ns=wait_phase_ns.kernel read_ns=wait_phase_ns.read "
     "blocked_ns=wait_phase_ns.blocked no_cpu_ns=queued_ns rank_wait_ns=wait_phase_ns.rank-wait "
     "exit_ns=wait_phase_ns.exit sort_ns=wait_phase_ns.sort binding_ns=wait_phase_ns.binding"},
    {"missing", "job.[missing_ranks]", "rank=missing_ranks"},
    {"stuck", "job.stuck.[ranks]", "name=where rank=ranks"},
    {"gpu", "job.gpus.[ranks]", "name=uuid host rank=ranks"},
    {"directory", "job.probes.directories", "name=path failed_probes failed_ns"},
    {"finding", "findings", FINDING},
    WAIT_SECTIONS,
    {0},
};

static const CsvSection survey[] = {
    {"all", "survey", "job_count node_ns"},
    {"finding", "survey.findings", "name=id library job_count node_ns owner"},
    {"program", "survey.programs", "exe job_count node_ns"},
    {"package", "survey.packages", "name job_count node_ns"},
    {"library", "survey.libraries", "library=path job_count node_ns"},
    {"job", "survey.jobs",
     "name=id exe directory node_ns rank_count host_count startup_ns wait_ns"},
    {0},
};

static const CsvSection compare[] = {
    {"startup", "", "a_ns=a.wait_ns b_ns=b.wait_ns " DELTA " verdict"},
    {"phase", "phases", "phase a_ns b_ns estimated " DELTA},
    {"cause", "causes", "phase library a_ns b_ns estimated " DELTA OWNER},
    {"scaling", "scaling.phases", "phase after_startup " GROWTH},
    {"scaling-call", "scaling.calls", "name " GROWTH},
    {"run-a", "a.[wait_samples_ns]", "a_ns=wait_samples_ns"},
    {"run-b", "b.[wait_samples_ns]", "b_ns=wait_samples_ns"},
    {"finding", "findings", FINDING},
    {0},
};

static const CsvSection try[] = {
    {"startup", "baseline", "baseline_ns=wait_ns runs"},
    {"remedy", "remedies", REMEDY},
    {"together", "together", REMEDY},
    {"finding", "findings", FINDING},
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

/* The first row that fits is taken. Scripts count columns, so a new one goes at the end. */
static const CsvLayout layouts[] = {
    {"report", "survey", survey,
     "name library exe directory job_count node_ns rank_count host_count startup_ns owner "
     "wait_ns"},
    {"report", "job", job,
     "phase library name host rank rank_count min_ns median_ns p95_ns max_ns estimated pid "
     "startup_ns exec_ns search_ns map_ns relocate_ns loader_ns constructors_ns driver_load_ns "
     "driver_init_ns context_ns device_code_load_ns jit_ns library_handles_ns mpi_init_ns "
     "cuda_calls_ns program_ns firstcall_ns unseen_ns failed_probes failed_ns cost_ns actor "
     "evidence advice command wait_ns import_search_ns bytecode_ns import_ns wrapper_ns child_ns "
     "compute_ns kernel_ns read_ns blocked_ns no_cpu_ns exit_ns owner_kind owner wall_ns "
     "unexplained_ns estimated_ns count lifetime_ns start_ns end_ns in_wait where rank_wait_ns "
     "sort_ns binding_ns"},
    {"report", NULL, report,
     "host rank pid exe phase library name wall_ns estimated_ns cpu_ns major_faults search_ns "
     "map_ns relocate_ns init_ns failed_probes count first_ns later_mean_ns estimated cost_ns "
     "actor evidence advice command owner_kind owner unexplained_ns lifetime_ns parent self_ns "
     "compile_ns start_ns end_ns in_wait where"},
    {"compare", NULL, compare,
     "phase library name a_ns b_ns delta_ns delta_low_ns delta_high_ns verdict estimated "
     "after_startup a_ranks b_ranks exponent cost_ns actor evidence advice command owner_kind "
     "owner where"},
    {"try", NULL, try,
     "name library baseline_ns runs cured_ns saved_ns saved_low_ns saved_high_ns predicted_ns "
     "preparation_ns timed verdict cure description rejected cost_ns estimated actor evidence "
     "advice command owner_kind owner where"},
    {"inspect", NULL, inspect,
     "library name needed_by found_by failed_probes file_bytes relative_relocations "
     "symbolic_relocations plt_relocations exported_symbols constructors bind_now used "
     "device_code_bytes kernels cubin_archs ptx_archs problem cost_ns estimated actor evidence "
     "advice command owner_kind owner where"},
};

const CsvLayout *csv_layout(const Document *document)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (text_equal(layouts[i].command, document->command) &&
            (!layouts[i].marker || json_object_get(document->json, layouts[i].marker)))
            return &layouts[i];
    return NULL;
}
