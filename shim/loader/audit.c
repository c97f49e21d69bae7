/* Audit mode: the callbacks of rtld-audit(7). The launcher names the shim in both LD_AUDIT and
 * LD_PRELOAD. The auditor's copy then does all the recording, and the preloaded one only lends it a
 * trampoline. There are no PLT callbacks, which would slow every call. */
#include <dlfcn.h>

#include "base/process.h"
#include "base/text.h"
#include "loader/binding.h"
#include "loader/constructors.h"
#include "loader/dl.h"
#include "loader/lifetime.h"
#include "loader/preload.h"
#include "loader/relocation.h"
#include "loader/restart.h"
#include "loader/search.h"
#include "loader/static_tls.h"
#include "record/context.h"
#include "record/recorder.h"

enum {
    BUILD_ID_DIGITS = 64
};

static bool starting = true, program_seen;
/* Before glibc 2.35 an auditor makes all binding lazy. */
static bool honours_bind_now, always_bind_now;
static bool only_watcher; /* ld.so watches PLT calls for no one else */

/* The launcher judged only the first program, and by the host's glibc, not a container's. */
static const char *reason_not_to_audit(void)
{
    if (!honours_bind_now)
        return RESTART_BECAUSE("on this glibc an auditor would slow every call between libraries");
    /* Its launcher passes the environment on. At exit, it has glibc free what an auditor made ld.so
     * allocate without malloc. */
    const char *name = text_basename(process_executable());
    if (text_equal(name, "valgrind") || text_equal(name, "valgrind.bin"))
        return RESTART_BECAUSE("under any auditor, Valgrind reports errors in glibc");
    return NULL;
}

EXPORT unsigned la_version(unsigned offered)
{
    preload_adopt_arguments();
    const char *bind_now = process_variable("LD_BIND_NOW");
    honours_bind_now = offered >= 2;
    always_bind_now = bind_now && *bind_now;
    const char *auditors = process_variable("LD_AUDIT");
    only_watcher =
        offered >= 2 && auditors && !text_find(auditors, ":") && !process_variable("LD_PROFILE");
    static_tls_start(offered);
    Thread *thread = firstcall_standing_down ? NULL : recorder_start(MODE_AUDIT);
    const char *reason = process_variable("FIRSTCALL_AUDIT_IF_SAFE") ? reason_not_to_audit() : NULL;
    if (reason)
        restart_without_auditor(thread, reason);
    if (thread) {
        if (!honours_bind_now)
            context_warn("On this glibc an auditor slows every call between libraries and makes "
                         "binding lazy, so these times are longer than the program's own.");
        recorder_leave(thread);
    }
    return offered;
}

static SearchRule rule_of(unsigned flag, const Library *requester)
{
    if (flag == LA_SER_RUNPATH) /* which ld.so says for both */
        return requester && requester->image.has_runpath ? RULE_RUNPATH : RULE_RPATH;
    return flag == LA_SER_LIBPATH  ? RULE_LIBRARY_PATH
           : flag == LA_SER_CONFIG ? RULE_CACHE
                                   : RULE_DEFAULT;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): glibc's signature */
EXPORT char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    static bool recorded; /* ld.so makes one search at a time, and begins it with LA_SER_ORIG */
    Thread *thread = flag == LA_SER_ORIG ? recorder_enter() : recorded ? recorder_resume() : NULL;
    recorded = thread != NULL;
    if (!thread)
        return (char *)name;
    Library *requester = library_by_id(*cookie);
    if (flag == LA_SER_ORIG) {
        dl_loading(thread, name);
        const Span *open = dl_current_open(thread);
        search_begin(thread, name, open && !open->library ? open->caller : requester);
    } else {
        search_try(thread, name, rule_of(flag, requester));
    }
    recorder_leave(thread);
    return (char *)name;
}

static void meet_twin(const Image *twin, bool is_preloaded)
{
    Image own;
    char own_id[BUILD_ID_DIGITS + 1], twin_id[BUILD_ID_DIGITS + 1];
    image_of_shim(&own);
    image_build_id(&own, own_id, sizeof own_id);
    image_build_id(twin, twin_id, sizeof twin_id);
    preload_stand_down(twin);
    if (is_preloaded && *own_id && text_equal(own_id, twin_id)) {
        hook_borrow_trampoline((intptr_t)(twin->base - own.base));
        dl_allow_calls();
    }
}

static void follow(Thread *thread, Library *library)
{
    dl_library_mapped(thread, library);
    const Span *open = dl_current_open(thread);
    bool bind_now =
        always_bind_now || library->flags & LIBRARY_BIND_NOW || (open && open->amount & RTLD_NOW);
    if (library->flags & LIBRARY_PROGRAM)
        lifetime_watch_end(library);
    if (starting) {
        dl_note_library(library);
        binding_note_start_up_library();
    }
    bool is_loader = library->flags & LIBRARY_LOADER;
    if (!is_loader && span_wants_loader_steps(thread))
        relocation_watch(library, bind_now && honours_bind_now);
    else if (is_loader ? starting && honours_bind_now : only_watcher)
        relocation_prevent_allocation(library);
    constructors_watch(thread, library);
}

EXPORT unsigned la_objopen(struct link_map *map, Lmid_t namespace, uintptr_t *cookie)
{
    Thread *thread = recorder_enter();
    /* Before the program, only other auditors are loaded. */
    bool is_program = namespace == LM_ID_BASE && !program_seen;
    program_seen |= is_program;
    only_watcher &= program_seen;
    Library *library = NULL;
    if (thread && program_seen) {
        recorder_now(thread);
        library = load_begin(map, (starting ? LIBRARY_AT_START : 0U) |
                                      (is_program ? LIBRARY_PROGRAM : 0U));
        if (library) {
            library->in_other_namespace = namespace != LM_ID_BASE;
            follow(thread, library);
        }
        recorder_disown_paging(thread);
        search_found(thread, library);
    }
    if (starting) {
        Image image;
        if (!library)
            image_from_map(&image, map, is_program);
        const Image *opened = library ? &library->image : &image;
        if (image_is_shim(opened))
            meet_twin(opened, namespace == LM_ID_BASE);
        if (program_seen)
            static_tls_add(thread, opened, is_program);
    }
    if (thread)
        recorder_leave(thread);
    *cookie = library ? library->id : 0;
    return library ? LA_FLG_BINDFROM | LA_FLG_BINDTO : 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): glibc's signature */
EXPORT void la_activity(uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    if (flag == LA_ACT_CONSISTENT && program_seen)
        starting = false;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): glibc's signature */
EXPORT unsigned la_objclose(uintptr_t *cookie)
{
    Library *library = library_by_id(*cookie);
    if (library && !(library->flags & LIBRARY_AT_START))
        lifetime_unloading(library);
    return 0;
}

/* NOLINTBEGIN(readability-non-const-parameter): glibc's signature */
EXPORT uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *from_cookie,
                              uintptr_t *to_cookie, unsigned *flags, const char *name)
/* NOLINTEND(readability-non-const-parameter) */
{
    (void)index, (void)name;
    Library *from = library_by_id(*from_cookie), *to = library_by_id(*to_cookie);
    if (from && from->prepared && !(*flags & LA_SYMB_DLSYM))
        binding_made(from, to);
    if (from != to)
        library_count(to, TOTAL_BINDINGS_TO, 1);
    return symbol->st_value;
}
