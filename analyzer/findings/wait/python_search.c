/* python-search: finding and reading modules took far longer than it does on a local disk. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/rules.h"
#include "findings/wait/python.h"
#include "model/process/names.h"

typedef struct {
    Accounts directories; /* time in the files of a package, by the directory that holds it */
    Accounts others;      /* time on the whole of sys.path, under the two names below */
    Claim claim;
} Searching;

static const char PATH[] = "path", SITE_MODULE[] = "site";

static Account *account_for(Review *review, Searching *all, const Moment *moment, const Span *span,
                            const Import *import)
{
    const Package *package = import ? import->package : NULL;
    bool is_local =
        span->kind == SPAN_READ || (import && !*span->text && strchr(import->module, '.'));
    if (span->kind == SPAN_IMPORT)
        return accounts_get(review, &all->others, SITE_MODULE, moment->process);
    if (is_local && package && package->directory)
        return accounts_get(review, &all->directories, package->directory, moment->process);
    return accounts_get(review, &all->others, PATH, moment->process);
}

/* Only what a step took beyond the usual is staked. `site` itself does little but read .pth files.
 */
static void add_moment(Review *review, Searching *all, const Moment *moment)
{
    const Span *span = moment->piece ? moment->piece->span : NULL;
    while (span && span->entry && span->entry->api == API_PROCESS)
        span = span->parent;
    const Import *import = python_import_at(moment);
    bool is_site = import && span == import->span && text_equal(import->module, SITE_MODULE);
    if (!span || (!is_site && span->kind != SPAN_FIND && span->kind != SPAN_READ))
        return;
    int64_t whole_ns = is_site ? import->self_ns : span->net_ns;
    int64_t extra_ns = whole_ns - (is_site ? USUAL_SITE_NS : USUAL_MODULE_FILE_NS);
    if (extra_ns <= 0)
        return;
    Account *account = account_for(review, all, moment, span, import);
    claim_moment_part(review, &account->claim, moment,
                      figure_share(moment_ns(moment) - moment->queued_ns, extra_ns, whole_ns));
    account_count(account, import ? import->span : span);
}

/* Delays from a file server or an image are left to the slow-storage rule. */
static const char LOCAL_ADVICE[] = "Run it again: the files may not have been in memory yet. If it "
                                   "stays slow, move them to a faster disk.";

static void name_place(Arena *arena, Finding *finding, const char *directory, uint32_t filesystem)
{
    const char *name = filesystem_name(arena, filesystem);
    finding->owner = (Owner){OWNER_FILE, directory, NULL};
    finding->summary = arena_printf(arena, "finding and reading Python modules%s%s",
                                    name ? " on " : "", name ? name : "");
    if (name)
        finding_say(arena, &finding->evidence, "That directory is on %s.", name);
}

static void explain_directory(Arena *arena, Finding *finding, const Account *directory)
{
    uint32_t filesystem = 0;
    ARRAY_EACH (package, &directory->process->python.packages)
        if (text_equal((*package)->directory, directory->name))
            filesystem = (*package)->filesystem_magic;
    finding_say(arena, &finding->evidence, "Python waited for the files of %s in %s.",
                text_counted(arena, directory->count, "module", "modules"), directory->name);
    name_place(arena, finding, directory->name, filesystem);
    finding->advice = LOCAL_ADVICE;
}

static void explain_path(Arena *arena, Finding *finding, const Account *path)
{
    const Process *process = path->process;
    const Pairs *facts = &process->trace->facts;
    const char *slowest = process_fact(process, "python_slow_directory");
    finding->summary = "searching sys.path for Python modules";
    finding_say(arena, &finding->evidence, "%s went through sys.path, which has %s.",
                text_counted(arena, path->count, "slow search", "slow searches"),
                text_counted(arena, process->python.path_length, "entry", "entries"));
    /* The shim's figure is more than half of the directory's true time. */
    if (slowest && pairs_number(facts, "python_slow_directory_ns") > path->claim.ns / 4) {
        uint32_t filesystem = (uint32_t)or_zero(pairs_number(facts, "python_slow_filesystem"));
        finding_say(arena, &finding->evidence, "The slowest entry is %s.", slowest);
        name_place(arena, finding, slowest, filesystem);
        finding->advice = LOCAL_ADVICE;
        finding_say(arena, &finding->advice,
                    "If nothing is imported from it, take it off the path.");
        return;
    }
    finding->advice = "Shorten the path: take what this program does not need out of PYTHONPATH, "
                      "or install its packages in one environment.";
}

static void explain_site(Arena *arena, Finding *finding, const Account *site)
{
    finding->owner = (Owner){OWNER_PACKAGE, SITE_MODULE, NULL};
    finding->summary = "reading the .pth files of Python's site-packages";
    finding_say(arena, &finding->evidence,
                "Before the program began, `site` listed the site-packages directories and ran "
                "their .pth files. sys.path then had %s.",
                text_counted(arena, site->process->python.path_length, "entry", "entries"));
    finding->advice = "Uninstall the editable packages that are not needed, since each has a .pth "
                      "file. `python -s` leaves out those in your home directory.";
}

static const Account *largest(Review *review, Accounts *accounts, Claim *sum)
{
    accounts_sort(accounts);
    ARRAY_EACH (account, &accounts->all)
        claim_merge(review, sum, &(*account)->claim);
    return accounts->all.count ? accounts->all.items[0] : NULL;
}

void rule_python_search(Review *review)
{
    Searching all = {.claim = {.estimated = true, .hard_to_cure = true}};
    MomentList moments = python_moments(review);
    ARRAY_EACH (moment, &moments)
        add_moment(review, &all, *moment);
    const Account *directory = largest(review, &all.directories, &all.claim);
    const Account *other = largest(review, &all.others, &all.claim);
    Finding *finding = all.claim.ns >= LEAST_IMPORT_NS
                           ? review_add(review, FINDING_PYTHON_SEARCH, NULL, &all.claim)
                           : NULL;
    if (!finding)
        return;
    if (directory && (!other || directory->claim.ns > other->claim.ns / 2))
        explain_directory(review->arena, finding, directory);
    else if (other && text_equal(other->name, SITE_MODULE))
        explain_site(review->arena, finding, other);
    else if (other)
        explain_path(review->arena, finding, other);
}
