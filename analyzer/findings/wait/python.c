#include "findings/wait/python.h"

#include <inttypes.h>
#include <linux/magic.h>

#include "allowed.h"
#include "base/text.h"
#include "model/process/frameworks.h"

MomentList python_moments(Review *review)
{
    const Moments *parts[] = {&review->wait->moments, &review->wait->later_moments};
    MomentList list = {0};
    bool has_python = false;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        ARRAY_EACH (moment, parts[i])
            has_python |= moment->process && moment->process->python.timed;
    for (size_t i = 0; has_python && i < COUNT_OF(parts); i++)
        ARRAY_EACH (moment, parts[i])
            if (moment->phase != PHASE_FIRSTCALL)
                *ARRAY_PUSH(review->scratch, &list) = moment;
    return list;
}

Phase python_phase_at(const Moment *moment)
{
    return moment->piece ? moment->piece->phase : moment->phase;
}

const Import *python_import_at(const Moment *moment)
{
    return moment->piece ? python_import_of(&moment->process->python, moment->piece->span) : NULL;
}

/* An import is paid for whether or not the kernel is in a cache. */
static const Span *outermost_framework(const Span *span)
{
    const Span *found = NULL;
    for (; span && span->kind != SPAN_IMPORT; span = span->parent)
        found = framework_of(span) && !(found && span->kind == SPAN_TUNE) ? span : found;
    return found;
}

const Span *python_framework_at(const Moment *moment, const Process **process)
{
    const Span *found = moment->piece ? outermost_framework(moment->piece->span) : NULL;
    *process = moment->process;
    for (const Node *node = moment->node ? moment->node->parent : NULL; node; node = node->parent) {
        if (!node->process || !node->process->python.timed)
            continue;
        const Pieces *timeline = &node->process->timeline;
        size_t index =
            ARRAY_FIRST_ENDING_AFTER(&node->process->timeline, moment->start_ns - node->shift_ns);
        const Span *outer =
            index < timeline->count ? outermost_framework(timeline->items[index].span) : NULL;
        if (outer) {
            found = outer;
            *process = node->process;
        }
    }
    return found;
}

Account *accounts_get(Review *review, Accounts *accounts, const char *name, const Process *process)
{
    Account **place = (Account **)map_at(review->scratch, &accounts->by_name, name);
    if (!*place) {
        *place = *ARRAY_PUSH(review->scratch, &accounts->all) = ARENA_NEW(review->scratch, Account);
        **place = (Account){.name = name, .process = process};
    }
    return *place;
}

void account_count(Account *account, const Span *span)
{
    account->count += span != account->counted;
    account->counted = span;
}

static int by_claim(const void *left, const void *right)
{
    const Account *a = *(Account *const *)left, *b = *(Account *const *)right;
    return a->claim.ns != b->claim.ns ? ORDER(b->claim.ns, a->claim.ns) : strcmp(a->name, b->name);
}

void accounts_sort(Accounts *accounts)
{
    ARRAY_SORT(&accounts->all, by_claim);
}

static bool lies_in(const char *path, const char *directory)
{
    return path && directory && text_starts_with(path, directory) &&
           (path[strlen(directory)] == '/' || !path[strlen(directory)]);
}

bool python_is_temporary(const char *path, uint32_t filesystem)
{
    return filesystem == TMPFS_MAGIC || filesystem == OVERLAYFS_SUPER_MAGIC ||
           lies_in(path, "/tmp") || lies_in(path, "/var/tmp") || lies_in(path, "/dev/shm");
}

const char *python_environment_name(Arena *arena, const Process *process, const char *package)
{
    const Python *python = &process->python;
    const Package *found = package ? python_find_package(python, package) : NULL;
    const char *parts[] = {process->exe, python->prefix ? python->prefix : "",
                           python->version ? python->version : "",
                           found && found->version ? found->version : ""};
    return arena_printf(arena, "%08" PRIx32, allowed_hash(parts, COUNT_OF(parts)));
}

/* A home may be read-only on compute nodes, absent in a container or over its quota, and only a
 * write shows all three. Most frameworks fail without a directory, so they get a temporary one. */
void python_move_cache(Review *review, Finding *finding, const Process *process, CacheMove move)
{
    const char *home = process_fact(process, "home");
    const char *top = home && !lies_in(move.failed, home) ? "$HOME" : "$PWD";
    const char *parent = arena_printf(review->arena, "%s/.cache", top);
    finding_set_cache(
        review->arena, finding, move.variable, parent,
        arena_printf(review->arena,
                     "$(d=%s/%s; mkdir -p \"$d\" && date >\"$d/used\" && echo \"$d\"%s)", parent,
                     move.name, move.may_be_empty ? "" : " || mktemp -d"));
}

void python_keep_cache(Finding *finding, const char *variable)
{
    finding->remedy.cache_variable = variable;
    finding->remedy.fills_cache = true;
}
