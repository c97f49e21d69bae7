/* python-import: a package is slow to import, apart from what earlier findings explain. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/rules.h"
#include "findings/wait/python.h"
#include "model/process/frameworks.h"

enum {
    PACKAGES_NAMED = 3,
    LINKS_NAMED = 4
};

/* Nobody can change Python's own modules, so they count towards the package that wanted them. */
static const Package *responsible(const Import *import)
{
    const Package *package = NULL;
    for (; import && (!package || package->standard); import = import->parent)
        package = import->package ? import->package : package;
    return package;
}

/* Whether samples found the process in the package's code, outside any import. */
static bool was_seen_running(const Review *review, const Process *process, const Package *package)
{
    ARRAY_EACH (moment, &review->wait->run) {
        if (moment->process != process || !moment->observation || python_import_at(moment))
            continue;
        for (const SampledStack *frame = moment->observation->stack; frame; frame = frame->caller)
            if (text_equal(frame->function->file->package, package->name))
                return true;
    }
    return false;
}

/* Whether the program went on to compute, to do GPU work or to compile with this package. */
static bool does_the_work(const Review *review, const Process *process, const Package *package)
{
    /* JAX's calls come from a plug-in. A framework that another package brought in may lie idle. */
    bool is_framework = framework_is_package(package->name) && !package->first->parent;
    ARRAY_EACH (each, &process->trace->spans) {
        const Span *span = *each;
        const Library *caller = process_library(process, span->caller);
        bool is_gpu_work = span_is_gpu_work(span);
        if (framework_of(span) && text_equal(framework_of(span)->package, package->name))
            return true;
        if (is_gpu_work &&
            (is_framework || (caller && responsible(caller->imported_by) == package)))
            return true;
    }
    return was_seen_running(review, process, package);
}

/* "torch._dynamo.utils, from transformers.masking_utils": the module of each package that led here.
 */
static const char *importers(Arena *arena, const Package *package)
{
    Strings links = {0};
    const Package *last = package;
    for (const Import *import = package->first; import; import = import->parent) {
        if (import->package == last || !import->package)
            continue;
        last = import->package;
        if (links.count < LINKS_NAMED)
            *ARRAY_PUSH(arena, &links) = import->module;
        else
            links.items[LINKS_NAMED - 1] = import->module;
    }
    return links.count ? text_join(arena, &links, ", and that by ") : NULL;
}

static void name_slowest(Arena *arena, Finding *finding, const Python *python,
                         const Package *package)
{
    const Import *slowest = package->first;
    ARRAY_EACH (import, &python->imports)
        if (import->package == package &&
            import->self_ns - import->compile_ns > slowest->self_ns - slowest->compile_ns)
            slowest = import;
    if (package->modules > 1 && slowest->self_ns - slowest->compile_ns >= finding->cost_ns / 20)
        finding_say(arena, &finding->evidence, "The slowest of its %s modules is %s, at %s.",
                    text_count(arena, package->modules), slowest->module,
                    text_duration(arena, slowest->self_ns - slowest->compile_ns));
}

/* The package that does the work and cannot be imported without this one, which may be itself. */
static const Package *needed_by(const Review *review, const Process *process,
                                const Package *package)
{
    if (does_the_work(review, process, package))
        return package;
    for (const Import *import = package->first; import; import = import->parent)
        if (import->package && text_equal(import->module, import->package->name) &&
            does_the_work(review, process, import->package))
            return import->package;
    return NULL;
}

static bool comes_from_site(const Package *package)
{
    const Import *outermost = package->first;
    while (outermost->parent)
        outermost = outermost->parent;
    return text_equal(outermost->module, "site");
}

static void explain(const Review *review, Finding *finding, const Process *process,
                    const Package *package)
{
    Arena *arena = review->arena;
    const char *chain = importers(arena, package);
    finding->owner = (Owner){OWNER_PACKAGE, package->name, NULL};
    finding->actor = ACTOR_BUILDER;
    finding->summary = arena_printf(arena, "importing %s", package->name);
    finding_say(arena, &finding->evidence, "%s%s%s is imported by %s.", package->name,
                package->version ? " " : "", package->version ? package->version : "",
                chain ? chain : "the program itself");
    name_slowest(arena, finding, &process->python, package);
    const Package *worker = needed_by(review, process, package);
    if (worker) {
        finding->saves_nothing = true;
        finding->actor = ACTOR_USER;
        finding_say(arena, &finding->advice,
                    "None: this is simply the price of %s, which the program works with.",
                    worker->name);
    } else if (comes_from_site(package)) {
        finding->actor = ACTOR_USER;
        finding->advice = "A .pth file or sitecustomize imports it at every start of this Python. "
                          "Remove the package that put that there, if it is not needed.";
    } else if (chain) {
        finding_say(
            arena, &finding->advice,
            "If this run does not use %s, import less of what brings it in, or have that import it "
            "on demand. "
            "Some packages import whatever is installed, so a smaller environment may do it too.",
            package->name);
    } else {
        finding->advice = "If not every run uses it, import it in the function that does. "
                          "Otherwise this is simply the package's price.";
    }
}

/* A child's import has another cure than its parent's of the same package. */
static Account *account_of(Review *review, Accounts *packages, const Moment *moment,
                           const Package *package)
{
    const char *name = moment->program ? arena_printf(review->scratch, "%s %s", package->name,
                                                      moment->program->name)
                                       : package->name;
    return accounts_get(review, packages, name, moment->process);
}

void rule_python_import(Review *review)
{
    Accounts packages = {0};
    MomentList moments = python_moments(review);
    ARRAY_EACH (each, &moments) {
        const Moment *moment = *each;
        const Package *package = responsible(python_import_at(moment));
        if (package && moment->start_ns < review->wait->end_ns &&
            !phase_is_cuda_floor(moment->phase))
            claim_moment(review, &account_of(review, &packages, moment, package)->claim, moment);
    }
    accounts_sort(&packages);
    for (size_t i = 0; i < packages.all.count && i < PACKAGES_NAMED; i++) {
        Account *account = packages.all.items[i];
        account->claim.hard_to_cure = true;
        Finding *finding = account->claim.ns >= LEAST_IMPORT_NS
                               ? review_add(review, FINDING_PYTHON_IMPORT, NULL, &account->claim)
                               : NULL;
        if (finding)
            explain(review, finding, account->claim.stakes.items->moment->process,
                    responsible(python_import_at(account->claim.stakes.items->moment)));
    }
}
