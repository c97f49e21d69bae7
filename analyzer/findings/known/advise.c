#include "findings/known/advise.h"

#include "base/text.h"
#include "findings/known/vocabulary.h"
#include "findings/wait/python.h"

static const char *value_of(Arena *arena, Scene *scene, const char *placeholder, size_t length)
{
    Property property = property_named(placeholder + 1, length - 2);
    if (property != PROPERTY_COUNT)
        return scene_value(scene, property);
    const Finding *finding = scene->finding;
    return finding && known(finding->cost_ns) ? text_duration(arena, finding->cost_ns) : NULL;
}

static const char *fill_sentence(Arena *arena, Scene *scene, const char *start, const char *end)
{
    const char *text = "", *copied = start;
    for (const char *at = start; at < end; at++) {
        size_t length = at > start && at[-1] == '$' ? 0 : vocabulary_placeholder(at);
        const char *value = length ? value_of(arena, scene, at, length) : "";
        if (!value)
            return NULL;
        if (length) {
            text = arena_printf(arena, "%s%.*s%s", text, (int)(at - copied), copied, value);
            copied = at + length;
        }
    }
    return arena_printf(arena, "%s%.*s", text, (int)(end - copied), copied);
}

const char *known_words(Arena *arena, Scene *scene, const char *words)
{
    const char *text = NULL;
    while (words && *words) {
        const char *stop = strstr(words, ". "), *end = stop ? stop + 1 : words + strlen(words);
        const char *sentence = fill_sentence(arena, scene, words, end);
        if (sentence)
            finding_say(arena, &text, "%s", sentence);
        words = stop ? end + 1 : end;
    }
    return text;
}

static void move_cache(Arena *arena, const Scene *scene, const char *variable, Finding *finding)
{
    const Process *process = scene->moment ? scene->moment->process : NULL;
    /* The reader lets only letters, digits and underscores into the name. */
    if (process)
        python_move_cache(
            &(Review){.arena = arena}, finding, process,
            (CacheMove){variable, variable, process_variable(process, variable), false});
}

/* A later entry has the last word on a variable. */
static void set_variable(Arena *arena, Finding *finding, const Setting *setting)
{
    ARRAY_EACH (earlier, &finding->remedy.settings)
        if (text_equal(earlier->name, setting->name)) {
            earlier->value = setting->value;
            return;
        }
    finding_set_variable(arena, finding, setting->name, setting->value);
}

void known_give(Arena *arena, Scene *scene, const Advice *advice, Finding *finding)
{
    if (advice->replaces) {
        finding->advice = finding->command = NULL;
        finding->remedy = (Remedy){0};
    }
    const char *words = known_words(arena, scene, advice->words);
    if (words) {
        finding->saves_nothing =
            advice->saves_nothing && (finding->saves_nothing || !finding->advice);
        finding_say(arena, &finding->advice, "%s%s", words,
                    strchr(".!?", words[strlen(words) - 1]) ? "" : ".");
    }
    ARRAY_EACH (link, &advice->links)
        finding_say(arena, &finding->advice, "See <%s>.", *link);
    ARRAY_EACH (setting, &advice->settings)
        set_variable(arena, finding, setting);
    if (advice->cache_variable)
        move_cache(arena, scene, advice->cache_variable, finding);
    finding->actor = advice->has_actor ? advice->actor : finding->actor;
}

void known_advise(Arena *arena, Findings *findings, const Wait *wait)
{
    Arena scratch = {0};
    Matcher matcher = {&scratch, wait, NULL};
    ARRAY_EACH (finding, findings) {
        Scene scene = {&matcher, wait ? finding->longest : NULL, finding, false, {0}};
        if (finding->advised)
            continue;
        finding->advised = true;
        ARRAY_EACH (advice, &known_table()->advice)
            if (scene_passes(&scene, &advice->test))
                known_give(arena, &scene, advice, finding);
    }
    arena_free(&scratch);
}
