#include "findings/known/values.h"

#include <fnmatch.h>
#include <sys/wait.h>

#include "base/text.h"
#include "findings/known/vocabulary.h"
#include "findings/wait/python.h"
#include "model/samples/sampled.h"
#include "model/samples/stack.h"

/* Most patterns are plain words, and fnmatch is slow. */
static bool fits_pattern(const char *pattern, const char *value)
{
    return !strcmp(pattern, value) || (strpbrk(pattern, "*?[\\") && !fnmatch(pattern, value, 0));
}

bool search_accepts(Search *search, const char *value)
{
    if (!value || !*value)
        return false;
    bool fits = !search->patterns;
    for (size_t i = 0; !fits && i < search->patterns->count; i++)
        fits = fits_pattern(search->patterns->items[i], value);
    search->found = fits ? value : NULL;
    return fits;
}

static bool offer_number(const Scene *scene, Search *search, int64_t number)
{
    return search_accepts(search, arena_printf(scene->matcher->scratch, "%lld", (long long)number));
}

static bool offer_names(Search *search, const Node *node)
{
    return node && (search_accepts(search, node->name) ||
                    (node->exe && search_accepts(search, text_basename(node->exe))));
}

static const Node *parent_of(const Node *node)
{
    while (node->before)
        node = node->before;
    return node->parent;
}

/* With no samples, the shim still sees sleeps. */
static const char *doing(const Moment *moment)
{
    const Observation *observation = moment->observation;
    if (!observation)
        return moment->phase == PHASE_BLOCKED ? vocabulary_doing(CAUSE_SLEEP) : NULL;
    return observation->target ? vocabulary_doing(observation->target->cause) : DOING_COMPUTING;
}

/* A fact about the lock that was being polled during the moment, or NULL. The shim records the time
 * of the latest attempt only when the polling has lasted an eighth longer, so an incomplete
 * recording gets that much slack. */
static const char *polled_lock_fact(const Moment *moment, const char *fact)
{
    const Pairs *facts = &moment->process->trace->facts;
    int64_t from_ns = pairs_number(facts, "polled_lock_from_ns");
    int64_t until_ns = pairs_number(facts, "polled_lock_until_ns");
    int64_t at_ns = moment->start_ns + moment_ns(moment) / 2 - moment->node->shift_ns;
    if (!known(from_ns) || !known(until_ns) || at_ns < from_ns)
        return NULL;
    int64_t slack_ns = moment->process->complete ? 0 : until_ns / 8 - from_ns / 8;
    return at_ns - slack_ns <= until_ns ? pairs_get(facts, fact) : NULL;
}

static bool offer_runs(const Scene *scene, Search *search)
{
    const Node *program = scene->moment->program;
    ARRAY_EACH (group, &scene->matcher->wait->programs)
        if (program && group->relation == scene->moment->relation &&
            text_equal(group->name, program->name))
            return offer_number(scene, search, group->count);
    return offer_number(scene, search, 1);
}

static const char *parents_package(const Moment *moment)
{
    const Import *outermost = NULL;
    for (const Import *import = python_import_at(moment); import; import = import->parent)
        outermost = import->package && !import->package->standard ? import : outermost;
    const Node *parent = parent_of(moment->node);
    return outermost && parent && parent->process &&
                   python_find_package(&parent->process->python, outermost->package->name)
               ? outermost->package->name
               : NULL;
}

static bool offer_last_opened(const Scene *scene, Search *search)
{
    const Moment *moment = scene->moment;
    const Library *last = NULL;
    ARRAY_EACH (library, &moment->process->libraries)
        if (library->opened_by && library->opened_by->library == library->traced &&
            library->opened_by->start_ns + moment->node->shift_ns <= moment->start_ns)
            last = library;
    const char *suffix = last ? strstr(last->name, ".so") : NULL;
    return (suffix && search_accepts(search, arena_strndup(scene->matcher->scratch, last->name,
                                                           (size_t)(suffix - last->name)))) ||
           (last && search_accepts(search, last->path));
}

/* A virtual environment's python is a link to conda's, which by its own path would leave it. */
static const char *conda_program(Arena *arena, const Process *process)
{
    const char *conda = process_variable(process, "CONDA_PREFIX"), *prefix = process->python.prefix;
    if (!conda || !*conda || !text_starts_with(process->exe, conda) ||
        (!prefix && text_starts_with(text_basename(process->exe), "python")))
        return NULL;
    return text_shell_word(arena, !prefix || text_equal(prefix, conda)
                                      ? process->exe
                                      : arena_printf(arena, "%s/bin/python", prefix));
}

static bool offer_sampled(const Wait *wait, Search *search)
{
    ARRAY_EACH (launcher, &wait->tree->launchers) {
        const Samples *samples = (*launcher)->samples;
        for (size_t i = 0; samples && i < samples->functions.count; i++)
            if (search_accepts(search, samples->functions.items[i]->name))
                return true;
    }
    return false;
}

static bool search_process(const Scene *scene, Property property, Search *search)
{
    const Moment *moment = scene->moment;
    const Process *process = moment->process;
    switch (property) {
    case PROPERTY_LOCK:
        return search_accepts(search, polled_lock_fact(moment, "polled_lock"));
    case PROPERTY_HOLDER:
        return search_accepts(search, polled_lock_fact(moment, "polled_lock_holder"));
    case PROPERTY_PACKAGE:
        for (const Import *import = python_import_at(moment); import; import = import->parent)
            if (search_accepts(search, import->module))
                return true;
        return false;
    case PROPERTY_INHERITED:
        return search_accepts(search, parents_package(moment));
    case PROPERTY_ARGUMENT:
        for (size_t i = 1; i < process->trace->arguments.count; i++)
            if (search_accepts(search, process->trace->arguments.items[i]))
                return true;
        return false;
    case PROPERTY_VARIABLE:
        ARRAY_EACH (pair, &process->trace->variables)
            if (search_accepts(search, arena_printf(scene->matcher->scratch, "%s=%s", pair->name,
                                                    pair->value)))
                return true;
        return false;
    case PROPERTY_LAST_OPENED:
        return offer_last_opened(scene, search);
    case PROPERTY_LIBRARY:
        ARRAY_EACH (library, &process->libraries)
            if (search_accepts(search, library->name) || search_accepts(search, library->path))
                return true;
        return false;
    default:
        return false;
    }
}

static bool search_moment(const Scene *scene, Property property, Search *search)
{
    const Moment *moment = scene->moment;
    const Observation *observation = moment->observation;
    const SampledTarget *target = observation ? observation->target : NULL;
    switch (property) {
    case PROPERTY_PHASE:
        return search_accepts(search, phase_words[moment->phase].key) ||
               (moment->piece && search_accepts(search, phase_words[moment->piece->phase].key));
    case PROPERTY_DOING:
        return search_accepts(search, doing(moment));
    case PROPERTY_PROGRAM:
        return offer_names(search, moment->node) || offer_names(search, moment->program);
    case PROPERTY_KIND:
        return search_accepts(
            search, vocabulary_kind((moment->program ? moment->program : moment->node)->kind));
    case PROPERTY_PARENT:
        return offer_names(search, parent_of(moment->node));
    case PROPERTY_SCRIPT:
        for (const ScriptLine *line = moment->line; line; line = line->from)
            if (search_accepts(search, line->file))
                return true;
        return false;
    case PROPERTY_HOST:
        return search_accepts(search, moment->node->host);
    case PROPERTY_PEER:
        return target && search_accepts(search, target->peer);
    case PROPERTY_FILE:
        return target && search_accepts(search, target->path);
    case PROPERTY_RUNS:
        return offer_runs(scene, search);
    case PROPERTY_INNERMOST: {
        const SampledStack *frame = observation ? stack_culprit(observation->stack) : NULL;
        return search_accepts(search, frame ? frame->function->file->path : moment->owner.library);
    }
    default:
        return moment->process && search_process(scene, property, search);
    }
}

bool values_search(const Scene *scene, Property property, Search *search)
{
    const Finding *finding = scene->finding;
    const Wait *wait = scene->matcher->wait;
    switch (property) {
    case PROPERTY_FINDING:
        return finding && search_accepts(search, finding_name(finding->id));
    case PROPERTY_CAUSE:
        return finding && search_accepts(search, finding->cause);
    case PROPERTY_AT_FAULT:
        return finding && search_accepts(search, finding->library);
    case PROPERTY_OWNER:
        return search_accepts(search, finding         ? finding_owner(finding).name
                                      : scene->moment ? scene->moment->owner.name
                                                      : NULL);
    case PROPERTY_STATUS: {
        int64_t status = wait ? tree_last(wait->tree->subject)->wait_status : UNKNOWN;
        return known(status) && WIFEXITED((int)status) &&
               offer_number(scene, search, WEXITSTATUS((int)status));
    }
    case PROPERTY_CONDA_PROGRAM:
        return wait &&
               search_accepts(search, conda_program(scene->matcher->scratch, wait->subject));
    case PROPERTY_SAMPLED:
        return wait && offer_sampled(wait, search);
    default:
        return scene->moment && scene->moment->node && search_moment(scene, property, search);
    }
}
