/* The Python packages of a comparison. */
#include "base/text.h"
#include "base/values.h"
#include "view/compare.h"

enum {
    PACKAGES_SHOWN = 6,
    NOTABLE_PERCENT = 2
};

static bool differ(const char *a, const char *b)
{
    return a && b && !text_equal(a, b);
}

/* "version 1.26.4 in A and 2.1.0 in B; on ext4 in A and nfs in B", or "" */
static const char *changes_of(Arena *arena, const ComparedPackage *package)
{
    const Package *a = package->a, *b = package->b;
    if (!a || !b)
        return a ? "imported only by A" : b ? "imported only by B" : "";
    Strings changes = {0};
    if (differ(a->version, b->version))
        *ARRAY_PUSH(arena, &changes) =
            arena_printf(arena, "version %s in A and %s in B", a->version, b->version);
    if (differ(a->filesystem, b->filesystem))
        *ARRAY_PUSH(arena, &changes) =
            arena_printf(arena, "on %s in A and %s in B", a->filesystem, b->filesystem);
    if (!a->compiled != !b->compiled)
        *ARRAY_PUSH(arena, &changes) =
            arena_printf(arena, "compiled from source in %s", a->compiled ? "A" : "B");
    return text_join(arena, &changes, "; ");
}

void view_slower_package(Document *document, const Account *account)
{
    const ComparedPackage *package = account->package;
    if (!package)
        return;
    int64_t delta_ns = package->cause->delta.value;
    const char *changes = changes_of(document->arena, package);
    bool is_part = llabs(delta_ns) < llabs(account->comparison->whole.delta.value);
    document_add(document, BLOCK_PARAGRAPH, "Of Python's packages, %s %s the most%s%s%s%s.",
                 package->cause->owner.name, delta_ns > 0 ? "adds" : "saves", is_part ? ", " : "",
                 is_part ? text_duration(document->arena, llabs(delta_ns)) : "",
                 *changes ? ". It is " : "", changes);
}

static void set_package(Arena *arena, json_t *object, const ComparedPackage *package)
{
    set_text(object, "name", package->cause->owner.name);
    view_estimate(arena, object, "delta", package->cause->delta);
    set_figure(object, "a_ns", package->cause->a.value);
    set_figure(object, "b_ns", package->cause->b.value);
    set_text(object, "a_version", package->a ? package->a->version : NULL);
    set_text(object, "b_version", package->b ? package->b->version : NULL);
    set_text(object, "a_filesystem", package->a ? package->a->filesystem : NULL);
    set_text(object, "b_filesystem", package->b ? package->b->filesystem : NULL);
}

void view_compared_packages(Document *document, const Account *account)
{
    static const Column columns[] = {{"package", COLUMN_TEXT},
                                     {"A", COLUMN_NUMBER},
                                     {"B", COLUMN_NUMBER},
                                     {"B - A", COLUMN_NUMBER},
                                     {"", COLUMN_TEXT}};
    Arena *arena = document->arena;
    json_t *list = set_array(document->json, "packages");
    ARRAY(const ComparedPackage *) shown = {0};
    ARRAY_EACH (package, &account->packages) {
        set_package(arena, append_object(list), package);
        if (shown.count < PACKAGES_SHOWN && comparison_is_clear_of_chance(package->cause) &&
            llabs(figure_share(package->cause->delta.value, 100,
                               account->comparison->whole.delta.value)) >= NOTABLE_PERCENT)
            *ARRAY_PUSH(arena, &shown) = package;
    }
    if (!account->package || shown.count < 2)
        return;
    document_add(document, BLOCK_HEADING, "Largest differences by package, with its libraries");
    Table *table = document_table(document, columns, COUNT_OF(columns));
    ARRAY_EACH (package, &shown) {
        const Contrast *cause = (*package)->cause;
        DOCUMENT_ROW(document, table, cause->owner.name, text_duration(arena, cause->a.value),
                     text_duration(arena, cause->b.value), view_delta(arena, cause),
                     changes_of(arena, *package));
    }
}
