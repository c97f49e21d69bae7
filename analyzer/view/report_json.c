/* A process in a report's JSON. report.schema.json describes the keys. */
#include <sys/wait.h>

#include "base/text.h"
#include "base/values.h"
#include "elf/demangle.h"
#include "model/process/module.h"
#include "model/process/names.h"
#include "view/imports.h"
#include "view/report.h"
#include "view/words.h"

static const char *path_of(const Library *library)
{
    return library ? library->path : NULL;
}

static const char *nonempty(const char *text)
{
    return text && *text ? text : NULL;
}

static int64_t since_origin(const Process *process, int64_t time_ns)
{
    return known(time_ns) ? time_ns - process->origin_ns : UNKNOWN;
}

static json_t *site_json(const Site *site)
{
    if (!site || !site->library)
        return json_null();
    json_t *object = json_object();
    set_text(object, "library", site->library->path);
    set_figure(object, "offset", (int64_t)site->offset);
    set_text(object, "function", site->function);
    set_text(object, "file", site->file);
    set_figure(object, "line", site->file ? site->line : UNKNOWN);
    set_text(object, "runtime_call", site->runtime_call);
    return object;
}

static void add_share(json_t *list, const Share *share)
{
    json_t *object = append_object(list);
    set_text(object, "phase", phase_words[share->phase].key);
    set_text(object, "library", share_library(share));
    set_text(object, "package", share->owner.kind == OWNER_PACKAGE ? share->owner.name : NULL);
    set_figure(object, "wall_ns", share->ns);
    set_figure(object, "cpu_ns", share->cpu_ns);
    set_figure(object, "major_faults", share->major_faults);
    set_figure(object, "estimated_ns", share->estimated_ns);
}

static void set_stretch(Arena *arena, json_t *object, const Process *process, int64_t start_ns,
                        int64_t end_ns)
{
    Tally tally = tally_of_process(arena, process, start_ns, end_ns);
    set_figure(object, "total_ns", tally.total_ns);
    json_t *phases = set_array(object, "phases"), *shares = set_array(object, "shares");
    ARRAY_EACH (share, &tally.phases)
        add_share(phases, share);
    ARRAY_EACH (share, &tally.shares)
        add_share(shares, share);
}

static void set_steps(Arena *arena, json_t *object, const Library *library)
{
    static const char *const names[STEP_COUNT] = {"search", "map", "relocate", "init"};
    for (Step step = 0; step < STEP_COUNT; step++) {
        const Cost *cost = &library->steps[step];
        set_figure(object, arena_printf(arena, "%s_ns", names[step]), cost->wall_ns);
        set_figure(object, arena_printf(arena, "%s_cpu_ns", names[step]), cost->cpu_ns);
        set_figure(object, arena_printf(arena, "%s_major_faults", names[step]), cost->major_faults);
    }
}

static void add_library(Arena *arena, json_t *list, const Process *process, const Library *library)
{
    static const char *const totals[LIBRARY_TOTAL_COUNT] = {
        [TOTAL_LOADS] = "loads",
        [TOTAL_DLOPENS] = "dlopen_count",
        [TOTAL_DLOPEN_NS] = "dlopen_ns",
        [TOTAL_DLCLOSES] = "dlclose_count",
        [TOTAL_DLCLOSE_NS] = "dlclose_ns",
        [TOTAL_DLSYMS] = "dlsym_count",
        [TOTAL_DLSYM_NS] = "dlsym_ns",
        [TOTAL_MODULES] = "modules_loaded",
        [TOTAL_MODULE_BYTES] = "module_bytes",
        [TOTAL_MODULE_NS] = "module_ns",
    };
    const TraceLibrary *traced = library->traced;
    json_t *object = append_object(list);
    set_text(object, "path", library->path);
    set_text(object, "soname", nonempty(traced->soname));
    set_text(object, "build_id", nonempty(traced->build_id));
    set_text(object, "filesystem", library->filesystem);
    set_figure(object, "file_bytes", traced->file_bytes ? traced->file_bytes : UNKNOWN);
    set_flag(object, "is_program", library_is(library, LIBRARY_PROGRAM));
    set_flag(object, "dlopened", !library_is(library, LIBRARY_AT_START));
    set_flag(object, "bind_now", library_is(library, LIBRARY_BIND_NOW));
    set_text(object, "requested_by", path_of(library->requester));
    set_text(object, "imported_by", library->imported_by ? library->imported_by->module : NULL);
    set_text(object, "found_by", search_rule_name(library->found_by));
    set_figure(object, "failed_probes", library->failed_probes);
    set_steps(arena, object, library);
    set_figure(object, "startup_ns", library->startup_ns);
    set_figure(object, "lazy_bindings", library->lazy_bindings);
    set_figure(object, "fat_binaries_registered", library->fat_binaries);
    set_figure(object, "kernels_registered", library->kernels_registered);
    set_figure(object, "kernels_launched", library->kernels_launched);
    for (size_t i = 0; i < LIBRARY_TOTAL_COUNT; i++) {
        /* A time follows its count, and is unknown if none of those calls could be timed. */
        bool untimed = totals[i] && text_ends_with(totals[i], "_ns") && traced->totals[i - 1] &&
                       !traced->totals[i];
        if (totals[i])
            set_figure(object, totals[i],
                       known(process->trace->totals_ns) && !untimed ? traced->totals[i] : UNKNOWN);
    }
}

static void add_call(json_t *list, const Process *process, const Call *call)
{
    json_t *object = append_object(list);
    set_text(object, "name", call->name);
    set_text(object, "api", api_name(call->entry->api));
    set_figure(object, "count", call->count);
    set_figure(object, "errors", call->errors);
    set_figure(object, "first_ns", call->first_ns);
    set_figure(object, "later_mean_ns", call->later_mean_ns);
    set_figure(object, "total_ns", call->total_ns);
    set_figure(object, "max_ns", call->max_ns);
    set_flag(object, "estimated", call->estimated);
    set_value(object, "site", site_json(process_site(process, call->first)));
}

static void set_modules(json_t *object, const Process *process)
{
    json_t *list = set_array(object, "modules");
    ARRAY_EACH (each, &process->trace->spans) {
        const Span *span = *each;
        if (!span_is(span, ROLE_MODULE))
            continue;
        json_t *module = append_object(list);
        set_text(module, "library", path_of(module_owner(process, span)));
        set_text(module, "targets", nonempty(span->text));
        set_figure(module, "bytes", span->amount ? span->amount : UNKNOWN);
        set_figure(module, "start_ns", since_origin(process, span->start_ns));
        set_figure(module, "wall_ns", span->open ? UNKNOWN : span->net_ns);
        set_flag(module, "jit", process->span_phases[span->index] == PHASE_JIT);
    }
}

static void set_kernels(Arena *arena, json_t *object, const Process *process)
{
    json_t *list = set_array(object, "kernels");
    ARRAY_EACH (each, &process->trace->kernels) {
        const TraceKernel *traced = *each;
        json_t *kernel = append_object(list);
        set_text(kernel, "name", traced->name ? demangle(arena, traced->name) : NULL);
        set_text(kernel, "library", path_of(process_library(process, traced->library)));
        set_figure(kernel, "launches", traced->launches);
        set_figure(kernel, "first_ns", traced->first_ns);
        set_figure(kernel, "later_mean_ns",
                   traced->later_timed ? traced->later_ns / traced->later_timed : UNKNOWN);
    }
}

static void set_gpus(json_t *object, const Trace *trace)
{
    json_t *list = set_array(object, "gpus");
    ARRAY_EACH (device, &trace->devices) {
        json_t *gpu = append_object(list);
        set_figure(gpu, "ordinal", (*device)->ordinal);
        set_text(gpu, "name", (*device)->name);
        set_text(gpu, "uuid", (*device)->uuid);
        set_figure(gpu, "compute_capability", (*device)->capability);
        set_figure(gpu, "contexts", (*device)->contexts);
    }
}

static void set_context(Arena *arena, json_t *object, const Process *process)
{
    const Trace *trace = process->trace;
    set_figure(object, "parent_pid", trace->parent_pid);
    set_flag(object, "forked", trace->forked);
    set_value(object, "command", value_texts(&trace->arguments));
    set_text(object, "mode", mode_name(trace->mode));
    set_figure(object, "started_unix_ns",
               trace->real_time_ns - (trace->start_ns - process->origin_ns));
    set_text(object, "glibc", process_fact(process, "glibc"));
    set_text(object, "cuda_driver", process_driver_version(arena, process));
    set_text(object, "cuda_runtime", process_runtime_version(arena, process));
    set_text(object, "driver_release", process_fact(process, "driver_release"));
    set_text(object, "module_loading", process_loading_mode(process));
    set_gpus(object, trace);
    json_t *variables = set_object(object, "variables");
    ARRAY_EACH (pair, &trace->variables)
        set_text(variables, text_utf8(arena, pair->name), pair->value);
    set_text(object, "last_seen", process->stopped);
    json_t *notes = value_texts(&process->notes);
    ARRAY_EACH (note, &process->method_notes)
        json_array_append_new(notes, value_text(*note));
    set_value(object, "notes", notes);
}

static void set_outcome(json_t *object, const Process *process)
{
    const Outcome *outcome = process->outcome;
    int status = outcome ? (int)outcome->wait_status : 0;
    set_figure(object, "exit_status", outcome && WIFEXITED(status) ? WEXITSTATUS(status) : UNKNOWN);
    set_figure(object, "signal", outcome && WIFSIGNALED(status) ? WTERMSIG(status) : UNKNOWN);
    set_figure(object, "wall_ns", outcome ? outcome->end_ns - process->launched_ns : UNKNOWN);
    set_figure(object, "user_ns", outcome ? outcome->user_ns : UNKNOWN);
    set_figure(object, "system_ns", outcome ? outcome->system_ns : UNKNOWN);
}

static void set_stretches(Arena *arena, json_t *object, const Process *process)
{
    static const char *const endings[] = {"gpu-work", "first-cuda-call", "main", "unfinished",
                                          "unseen"};
    const FirstCall *call = &process->first_call;
    bool finished = process->ending < ENDS_UNFINISHED;
    set_figure(object, "startup_ns", finished ? process->startup.total_ns : UNKNOWN);
    set_figure(object, "main_ns",
               since_origin(process, process->outcome && process->trace->mode == MODE_LAUNCHER
                                         ? process->outcome->main_ns
                                         : process->trace->main_ns));
    json_t *startup = set_object(object, "startup");
    set_text(startup, "ends_at", endings[process->ending]);
    set_stretch(arena, startup, process, process->origin_ns, process->startup_end_ns);
    set_stretch(arena, set_object(object, "before_main"), process, process->origin_ns,
                process->trace->main_ns);
    set_stretch(arena, set_object(object, "after_startup"), process, process->startup_end_ns,
                process->trace->last_ns);
    if (!call->span) {
        set_value(object, "first_call", json_null());
        return;
    }
    json_t *first = set_object(object, "first_call");
    set_text(first, "name", words_first_call(process));
    set_flag(first, "static_runtime", call->static_runtime);
    set_figure(first, "start_ns", since_origin(process, call->start_ns));
    set_value(first, "site", site_json(process_site(process, call->last)));
    set_stretch(arena, first, process, call->start_ns, call->end_ns);
}

json_t *view_process_json(Arena *arena, const Process *process)
{
    json_t *object = json_object();
    set_figure(object, "pid", process->trace->pid);
    set_text(object, "exe", process->exe);
    set_text(object, "host", process->host);
    set_figure(object, "rank", process->rank);
    set_flag(object, "complete", process->complete);
    set_context(arena, object, process);
    set_outcome(object, process);
    set_stretches(arena, object, process);
    json_t *libraries = set_array(object, "libraries"), *calls = set_array(object, "calls");
    ARRAY_EACH (library, &process->libraries)
        if (!library_is(library, LIBRARY_SHIM))
            add_library(arena, libraries, process, library);
    ARRAY_EACH (call, &process->calls)
        add_call(calls, process, call);
    set_figure(object, "failed_probes", process->failed_probes);
    json_t *directories = set_array(object, "directories");
    ARRAY_EACH (directory, &process->directories) {
        json_t *each = append_object(directories);
        set_text(each, "path", directory->path);
        set_text(each, "rule", search_rule_name(directory->rule));
        set_figure(each, "failed_probes", directory->failed_probes);
        set_figure(each, "failed_ns", directory->failed_ns);
    }
    view_python_json(object, &process->python);
    set_modules(object, process);
    set_kernels(arena, object, process);
    return object;
}
