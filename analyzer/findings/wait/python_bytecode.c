/* python-bytecode: Python compiled modules from source, for want of usable .pyc files. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/rules.h"
#include "findings/wait/python.h"
#include "recording/arguments.h"

#define PREFIX "PYTHONPYCACHEPREFIX"
#define NO_WRITE "PYTHONDONTWRITEBYTECODE"

enum {
    PACKAGES_NAMED = 3
};

typedef enum {
    SAVE_FORBIDDEN,
    SAVE_UNWRITABLE,
    SAVE_DONE,
    SAVE_OUTCOME_COUNT
} SaveOutcome;

typedef struct {
    Accounts packages;
    Claim claim;
    int64_t modules, stale_ns, fate_ns[SAVE_OUTCOME_COUNT];
} Compiling;

static SaveOutcome save_outcome_of(const Import *import)
{
    if (import->bytecode & BYTECODE_NO_WRITE)
        return SAVE_FORBIDDEN;
    return import->saved || import->span->open ? SAVE_DONE : SAVE_UNWRITABLE;
}

static Compiling gather(Review *review)
{
    Compiling all = {0};
    MomentList moments = python_moments(review);
    ARRAY_EACH (each, &moments) {
        const Moment *moment = *each;
        const Import *import =
            python_phase_at(moment) == PHASE_BYTECODE ? python_import_at(moment) : NULL;
        /* Source that is not valid leaves no bytecode, whatever is done. */
        if (!import || !import->package ||
            (moment->piece->span->kind == SPAN_BYTECODE && moment->piece->span->status))
            continue;
        Account *package =
            accounts_get(review, &all.packages, import->package->name, moment->process);
        int64_t ns = claim_moment(review, &package->claim, moment);
        account_count(package, import->span);
        all.fate_ns[save_outcome_of(import)] += ns;
        all.stale_ns += import->bytecode & BYTECODE_STALE ? ns : 0;
    }
    accounts_sort(&all.packages);
    ARRAY_EACH (package, &all.packages.all) {
        claim_merge(review, &all.claim, &(*package)->claim);
        all.modules += (*package)->count;
    }
    return all;
}

static const char *list_packages(Arena *arena, const Accounts *packages)
{
    Strings parts = {0};
    for (size_t i = 0; i < packages->all.count && i < PACKAGES_NAMED; i++) {
        const Account *package = packages->all.items[i];
        if (package->claim.ns >= packages->all.items[0]->claim.ns / 20)
            *ARRAY_PUSH(arena, &parts) =
                arena_printf(arena, "%s of %s (%s)", text_count(arena, package->count),
                             package->name, text_duration(arena, package->claim.ns));
    }
    return text_join(arena, &parts, ", ");
}

/* The level of -O, -OO or PYTHONOPTIMIZE. Each level has .pyc files of its own. */
static int64_t optimisation_of(const Process *process)
{
    const char *variable = process_variable(process, "PYTHONOPTIMIZE");
    int64_t set = 0, flags = 0;
    if (variable && *variable && !process->python.ignores_environment)
        set = known(pairs_number(&process->trace->variables, "PYTHONOPTIMIZE"))
                  ? pairs_number(&process->trace->variables, "PYTHONOPTIMIZE")
                  : 1;
    const Strings *words = &process->trace->arguments;
    ArgumentScan scan = arguments_begin(process->exe);
    for (size_t i = 1; i < words->count && scan.interpreter; i++) {
        const char *word = words->items[i];
        size_t length = allowed_bytes(&scan, word);
        for (size_t at = 1; *word == '-' && at < length && word[at] != 'm'; at++)
            flags += word[at] == 'O';
    }
    return larger(set, flags);
}

static const char *compileall_for(Arena *arena, const Process *process)
{
    int64_t level = smaller(optimisation_of(process), 2);
    if (!level)
        return "python -m compileall";
    /* compileall has -o from Python 3.9 on. */
    return process->python.version && text_starts_with(process->python.version, "3.8")
               ? arena_printf(arena, "python -%.*s -m compileall", (int)level, "OO")
               : arena_printf(arena, "python -m compileall -o %d", (int)level);
}

static void advise_owner(Arena *arena, Finding *finding, const Process *process,
                         const Package *package)
{
    if (package && package->directory)
        finding_say(arena, &finding->advice,
                    "Whoever owns the files can cure it for everyone, with `%s %s`.",
                    compileall_for(arena, process), text_shell_word(arena, package->directory));
}

static bool is_read_only(const Process *process, const Package *package)
{
    ARRAY_EACH (fact, &process->trace->facts)
        if (package && text_equal(fact->name, "python_read_only") &&
            text_equal(fact->value, package->directory))
            return true;
    return false;
}

/* Another image may have other code at the same path, with the same size and a fixed date, which is
 * all that Python checks of a .pyc file. */
static bool lies_in_image(const Package *package)
{
    return package && package->filesystem &&
           allowed_among("overlay squashfs erofs fuse", package->filesystem,
                         strlen(package->filesystem));
}

/* With a prefix, Python ignores every .pyc file that lies beside its source. */
static void advise_prefix(Review *review, Finding *finding, const Process *process,
                          const Package *package, const char *failed)
{
    Arena *arena = review->arena;
    if (lies_in_image(package)) {
        finding->actor = ACTOR_BUILDER;
        finding->advice = "Have the image built with its bytecode. A cache outside it could give "
                          "another image this one's code.";
        finding->remedy = (Remedy){0};
        return;
    }
    int64_t modules = 0;
    ARRAY_EACH (each, &process->python.packages)
        modules += (*each)->modules;
    finding_say(arena, &finding->advice,
                "Keep the bytecode in a directory for this environment alone%s. The first run is "
                "slower, since it compiles all that it imports (up to %s).",
                process->python.ignores_environment
                    ? ", and one that can be written. This Python ignores its variables (-I or "
                      "-E), so give it `-X pycache_prefix=DIRECTORY`"
                    : "",
                text_counted(arena, modules, "module", "modules"));
    if (!process->python.ignores_environment)
        python_move_cache(review, finding, process,
                          (CacheMove){PREFIX,
                                      arena_printf(arena, "pycache/%s",
                                                   python_environment_name(arena, process, NULL)),
                                      failed, .may_be_empty = true});
}

static void explain_forbidden(Review *review, Finding *finding, const Process *process,
                              const Package *package)
{
    Arena *arena = review->arena;
    const char *value = process_variable(process, NO_WRITE);
    if (!value || !*value || text_equal(value, "0") || process->python.ignores_environment) {
        finding_say(arena, &finding->evidence,
                    "It kept none of the bytecode, because of -B or sys.dont_write_bytecode.");
        finding->advice = "Leave that out.";
        return;
    }
    finding_say(arena, &finding->evidence, NO_WRITE " is set, so every run does it again.");
    finding_set_variable(arena, finding, NO_WRITE, "");
    if (is_read_only(process, package) && !process_fact(process, "python_cache_prefix")) {
        finding_say(arena, &finding->evidence, "Nor can it write beside the source.");
        advise_prefix(review, finding, process, package, NULL);
        return;
    }
    finding->advice = "Let Python keep the bytecode, which saves the time from the second run on.";
    python_keep_cache(finding, PREFIX);
}

static void explain_saved(Review *review, Finding *finding, const Process *process,
                          const Package *package)
{
    Arena *arena = review->arena;
    const char *prefix = process_fact(process, "python_cache_prefix");
    finding_say(arena, &finding->evidence,
                "It saved the bytecode%s%s, so the next run will be faster.", prefix ? " in " : "",
                prefix ? prefix : "");
    if (prefix && python_is_temporary(prefix, 0)) {
        finding_say(arena, &finding->evidence, "But that directory may end with the job.");
        advise_prefix(review, finding, process, package, prefix);
        return;
    }
    finding_say(arena, &finding->advice,
                "Run it again. If every job starts from fresh files, as in a container, run `%s` "
                "when they are installed.",
                compileall_for(arena, process));
}

void rule_python_bytecode(Review *review)
{
    Arena *arena = review->arena;
    Compiling all = gather(review);
    if (!all.claim.ns)
        return;
    int64_t compile_ns = all.claim.ns;
    claim_limit(&all.claim, figure_share(compile_ns, 100 - BYTECODE_LOAD_PERCENT, 100));
    all.claim.estimated = true;
    const Account *costliest = all.packages.all.items[0];
    const Process *process = costliest->process;
    const Package *package = python_find_package(&process->python, costliest->name);
    Finding *finding = review_add(review, FINDING_PYTHON_BYTECODE, NULL, &all.claim);
    if (!finding)
        return;
    bool is_stale = all.stale_ns > compile_ns / 2;
    finding->owner = (Owner){OWNER_PACKAGE, costliest->name, NULL};
    finding->summary = is_stale ? "compiling Python files whose saved bytecode is out of date"
                                : "compiling Python files that have no saved bytecode";
    finding_say(arena, &finding->evidence, "Python compiled %s from source, %s: %s.",
                text_counted(arena, all.modules, "module", "modules"),
                is_stale ? "since the .pyc files do not match it" : "for want of .pyc files",
                list_packages(arena, &all.packages));
    if (all.fate_ns[SAVE_DONE] > compile_ns / 2) {
        explain_saved(review, finding, process, package);
        return;
    }
    if (all.fate_ns[SAVE_FORBIDDEN] > all.fate_ns[SAVE_UNWRITABLE]) {
        explain_forbidden(review, finding, process, package);
    } else {
        const char *prefix = process_fact(process, "python_cache_prefix");
        finding_say(arena, &finding->evidence,
                    "It could not write new ones %s%s, so every run does it again.",
                    prefix ? "in " : "beside the source", prefix ? prefix : "");
        advise_prefix(review, finding, process, package, prefix);
    }
    if (!process_fact(process, "python_cache_prefix"))
        advise_owner(arena, finding, process, package);
}
