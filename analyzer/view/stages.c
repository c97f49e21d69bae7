#include "view/stages.h"

#include "base/text.h"
#include "base/values.h"
#include "document/names.h"
#include "model/samples/stack.h"
#include "model/wait/lines.h"
#include "view/words.h"

enum {
    MEMBERS_NAMED = 2,
    LONGEST_FUNCTION = 32,
    LONGEST_PAIR = 44 /* of a function and what it did */
};

/* A name that is too long for a row loses its classes and namespaces, from the outermost in. */
static const char *function_name(Arena *arena, const SampledStack *frame)
{
    if (stack_rank_wait(frame))
        return stack_rank_wait_name(arena, frame);
    const char *name = names_plain(arena, stack_frame_name(arena, frame));
    for (const char *next; strlen(name) > LONGEST_FUNCTION && (next = strpbrk(name, ":.")) &&
                           (!strchr(name, '<') || next < strchr(name, '<'));)
        name = next + strspn(next, ":.");
    return name;
}

/* A decorator's inner function, a module's top level, main and an interpreter's own functions
 * say nothing. */
static bool has_name(const SampledStack *frame)
{
    return frame && !words_interpreted(frame->function->file->path) &&
           !strstr(frame->function->name, "<locals>") && *frame->function->name != '<' &&
           !stack_is_main(frame);
}

/* The owner of the largest share, and that of the next if it took at least a quarter as long. */
static const char *owners_of(Arena *arena, const Tally *tally, OwnerKind kind)
{
    Strings names = {0};
    int64_t top_ns = 0;
    ARRAY_EACH (share, &tally->shares) {
        if (share->owner.kind != kind || share->ns < top_ns / 4 || names.count == MEMBERS_NAMED ||
            (names.count && text_equal(names.items[0], share->owner.name)))
            continue;
        top_ns = larger(top_ns, share->ns);
        *ARRAY_PUSH(arena, &names) = share->owner.name;
    }
    return text_join(arena, &names, ", ");
}

static bool is_importing(const Moment *moment)
{
    return moment->process && python_import_of(&moment->process->python, moment->span);
}

static bool is_starting_mpi(const Moment *moment)
{
    const Span *span = moment->span;
    while (span && !span_is(span, ROLE_MPI))
        span = span->parent;
    return span;
}

static bool is_mostly(const Wait *wait, const Stage *stage, bool (*test)(const Moment *))
{
    int64_t ns = 0;
    Moments moments = moments_between(&wait->run, stage->start_ns, stage->end_ns);
    ARRAY_EACH (moment, &moments) {
        Moment part = moment_cut(moment, stage->start_ns, stage->end_ns);
        ns += !moment->program && test(moment) ? moment_ns(&part) : 0;
    }
    return ns > stage->tally.total_ns / 2;
}

/* A moment of the rank that others waited for through most of the stage, or NULL. */
static const Moment *late_ranks_moment(const Wait *wait, const Stage *stage)
{
    Moments moments = moments_between(&wait->run, stage->start_ns, stage->end_ns);
    const Moment *longest = NULL;
    int64_t ns = 0;
    ARRAY_EACH (moment, &moments)
        if (moment->others_in && (!longest || moment_ns(moment) > moment_ns(longest)))
            longest = moment;
    ARRAY_EACH (moment, &moments)
        if (longest && moment->others_in && moment->node->rank == longest->node->rank)
            ns += moment_ns(moment);
    return ns > stage->tally.total_ns / 2 ? longest : NULL;
}

/* What spans or samples show of most of the stage, if that says more than its function's name. */
static const char *activity_of(Arena *arena, const Wait *wait, const Stage *stage, bool is_named)
{
    const Tally *tally = &stage->tally;
    const Share *top = tally->phases.items;
    int64_t most_ns = tally->total_ns / 2;
    if (!top)
        return "";
    if (top->phase == PHASE_WRAPPER)
        return arena_printf(arena, "running %s", owners_of(arena, tally, OWNER_PROGRAM));
    if (top->phase == PHASE_CHILD && top->ns > most_ns)
        return arena_printf(arena, "waiting for %s", owners_of(arena, tally, OWNER_PROGRAM));
    if (is_mostly(wait, stage, is_importing))
        return arena_printf(arena, "importing %s", owners_of(arena, tally, OWNER_PACKAGE));
    if (tally_trait_ns(tally, TRAIT_CUDA_FLOOR) > most_ns)
        return "starting CUDA";

    if (stage->kind == STAGE_LOADING && (top->phase != PHASE_CONSTRUCTORS || top->ns <= most_ns) &&
        phase_is(top->phase, TRAIT_LOADING))
        return "loading the program and its libraries";
    if (stage->kind == STAGE_EXIT && !phase_is(top->phase, TRAIT_SET_UP))
        return "exiting";
    bool says_more = top->ns > most_ns && top->phase != PHASE_FIRSTCALL &&
                     !phase_is(top->phase, TRAIT_ON_CPU | TRAIT_OPEN);
    Owner owner = top->owner;
    if (owner.kind == OWNER_FUNCTION && !words_interpreted(owner.library))
        owner.library = NULL;
    /* A private helper, such as importlib's _call_with_frames_removed, names no stage. */
    if (owner.kind == OWNER_FUNCTION && !owner.library &&
        (text_starts_with(owner.name, "top level of ") || *owner.name == '_'))
        owner = (Owner){0};
    return is_named && !says_more ? NULL : words_share(arena, top->phase, &owner);
}

static const char *place_of(Arena *arena, const Stage *stage)
{
    const SampledStack *script = stage->script;
    return script && *script->function->file->path != '<'
               ? arena_printf(arena, " (%s:%lld)", text_basename(script->function->file->path),
                              (long long)script->line)
               : "";
}

const char *view_steady_work(Arena *arena, const Wait *wait)
{
    const CallStretch *loop = wait->steady.loop;
    if (!loop)
        return wait->steady.sign == SIGN_LAUNCHES ? "kernel launches" : "listening, and idle";
    Strings names = {0};
    ARRAY_EACH (member, &loop->members)
        if (names.count < MEMBERS_NAMED && has_name(member->callee.frame))
            *ARRAY_PUSH(arena, &names) = function_name(arena, member->callee.frame);
    return names.count ? arena_printf(arena, "a loop of %s", text_join(arena, &names, " and "))
                       : "a loop";
}

static const char *script_stage_name(Arena *arena, const Wait *wait, const Stage *stage,
                                     const ScriptLine *line)
{
    Arena scratch = {0};
    LineUse use = {0};
    Moments moments = moments_between(&wait->run, stage->start_ns, stage->end_ns);
    ARRAY_EACH (moment, &moments)
        if (script_line_equal(moment->line, line))
            line_use_add(&scratch, &use, moment, moment_ns(moment));
    const LineProgram *program = line_use_main_program(&use);
    const char *what = line->calls ? line->calls : program ? program->first->name : NULL;
    arena_free(&scratch);
    return arena_printf(arena, "%s%s (%s)", what ? "running " : "the shell's own work",
                        what ? what : "", script_line_text(arena, line, false));
}

const char *view_stage_name(Arena *arena, const Wait *wait, const Stage *stage)
{
    const ScriptLine *line = lines_majority(&wait->run, stage->start_ns, stage->end_ns);
    if (line && stage->kind != STAGE_STEADY)
        return script_stage_name(arena, wait, stage, line);
    const char *function = has_name(stage->function) ? function_name(arena, stage->function) : NULL;
    if (stage->kind == STAGE_STEADY)
        return arena_printf(
            arena, "steady work: %s%s",
            function ? function
            : strlen(view_steady_work(arena, wait)) + strlen(place_of(arena, stage)) > LONGEST_PAIR
                ? "a loop"
                : view_steady_work(arena, wait),
            place_of(arena, stage));
    if (is_mostly(wait, stage, is_starting_mpi))
        return "initialising MPI";
    const Moment *late = late_ranks_moment(wait, stage);
    bool is_own = !late || tree_descends(late->node, wait->tree->subject);
    if (!is_own || (function && stack_rank_wait(stage->function)))
        function = NULL;
    const char *activity = activity_of(arena, wait, stage, function);
    if (activity && function && strlen(function) + strlen(activity) > LONGEST_PAIR)
        function = NULL;
    bool is_import = activity && text_starts_with(activity, "importing");
    const char *name = !activity ? function
                       : !function || strstr(activity, function)
                           ? activity
                           : arena_printf(arena, "%s: %s", function, activity);
    return arena_printf(
        arena, "%s%s%s", name, is_own && (function || !is_import) ? place_of(arena, stage) : "",
        late ? arena_printf(arena, ", on rank %lld", (long long)late->node->rank) : "");
}

static const char *end_sentence(Arena *arena, const Wait *wait)
{
    const char *run = text_duration(arena, wait->run_end_ns - wait->start_ns);
    if (wait->steady.sign == SIGN_TURNS)
        return arena_printf(
            arena,
            "The run took %s. Its last loop was taken for steady work; --until moves the end.",
            run);
    if (wait->steady.sign)
        return arena_printf(arena, "The run took %s. The start ends where steady work begins.",
                            run);
    if (wait->window.until != UNTIL_AUTO || wait->end.kind == END_SET_UP)
        return arena_printf(arena, "The run took %s. The start is counted to %s.", run,
                            words_wait_end(arena, wait));
    return arena_printf(
        arena, "No steady work was seen, so the whole run is counted%s.%s",
        wait->end_ns < wait->run_end_ns - wait->total_ns / 100
            ? arena_printf(arena, ", but for its exit (%s in all)", run)
            : "",
        sampled_any(wait->sampled) ? "" : " Without samples, only kernel launches can show it.");
}

typedef struct {
    int64_t start_ns, end_ns; /* since the wait's start */
    const char *name;
    bool in_wait;
    const Share *top; /* its largest phase, or NULL */
} StageRow;

typedef ARRAY(StageRow) StageRows;

/* Neighbours that would read alike are one row. */
static StageRows rows_of(Arena *arena, const Wait *wait)
{
    StageRows rows = {0};
    ARRAY_EACH (stage, &wait->stages) {
        StageRow row = {stage->start_ns - wait->start_ns, stage->end_ns - wait->start_ns,
                        names_plain(arena, view_stage_name(arena, wait, stage)), stage->in_wait,
                        stage->tally.phases.items};
        StageRow *last = rows.count ? &rows.items[rows.count - 1] : NULL;
        if (!last || last->in_wait != row.in_wait || !text_equal(last->name, row.name)) {
            *ARRAY_PUSH(arena, &rows) = row;
            continue;
        }
        last->end_ns = row.end_ns;
        if (row.top && (!last->top || row.top->ns > last->top->ns))
            last->top = row.top;
    }
    return rows;
}

static void add_table(Document *document, const Wait *wait, const StageRows *rows)
{
    static const Column columns[] = {
        {"from", COLUMN_NUMBER}, {"took", COLUMN_NUMBER}, {"", COLUMN_BAR}, {"", COLUMN_TEXT}};
    Arena *arena = document->arena;
    Table *table = rows->count ? document_table(document, columns, COUNT_OF(columns)) : NULL;
    ARRAY_EACH (row, rows) {
        int64_t ns = row->end_ns - row->start_ns;
        Bar bar = {row->top && row->in_wait ? phase_words[row->top->phase].key : NULL,
                   ns,
                   .whole = row->in_wait ? wait->total_ns : 0,
                   .start = row->start_ns,
                   .run = rows->items[rows->count - 1].end_ns,
                   .uncounted = !row->in_wait};
        DOCUMENT_ROW(document, table, text_duration(arena, row->start_ns), text_duration(arena, ns),
                     document_phase_bar(document, bar),
                     row->in_wait ? row->name : arena_printf(arena, "%s, not counted", row->name));
    }
}

void view_stage_table(Document *document, const Wait *wait)
{
    StageRows rows = rows_of(document->arena, wait);
    add_table(document, wait, &rows);
}

void view_stages(Document *document, const Wait *wait)
{
    StageRows rows = rows_of(document->arena, wait);
    json_t *list = set_array(document->json, "stages");
    ARRAY_EACH (row, &rows) {
        json_t *object = append_object(list);
        set_figure(object, "start_ns", row->start_ns);
        set_figure(object, "end_ns", row->end_ns);
        set_text(object, "name", row->name);
        set_flag(object, "in_wait", row->in_wait);
    }
    add_table(document, wait, &rows);
    document_add(document, BLOCK_NOTE, "%s", end_sentence(document->arena, wait));
}
