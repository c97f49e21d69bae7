#include "view/timeline_programs.h"

#include "base/text.h"
#include "base/values.h"

enum {
    MOST_LIVES = 100, /* in a row; gaps shorter than 1/MOST_LIVES of the wait are closed */
    LONGEST_COMMAND = 300
};

typedef struct {
    int64_t start_ns, end_ns;
} Life;

typedef struct ProgramRow {
    const char *name;
    const Node *first;
    const struct ProgramRow *parent;
    int64_t index, count, lifetime_ns;
    ARRAY(Life) lives;
} ProgramRow;

static void **place_of(ProgramRows *rows, const Node *node)
{
    char key[32];
    snprintf(key, sizeof key, "%p", (const void *)node);
    return map_at(rows->arena, &rows->by_node, key);
}

/* Between a fork and its exec a child still runs its parent's program, which is not worth a row. */
static bool only_leads_to_exec(const Node *node)
{
    return node->forked && node->after;
}

static const ProgramRow *row_above(ProgramRows *rows, const Node *node)
{
    if (node->before && only_leads_to_exec(node->before))
        node = node->before;
    const Node *above = tree_above(node);
    return above ? *place_of(rows, above) : NULL;
}

static ProgramRow *row_for(ProgramRows *rows, const Node *node)
{
    const ProgramRow *parent = row_above(rows, node);
    bool is_subject = node == rows->wait->tree->subject;
    bool is_extra = rows->rows.count >= TIMELINE_PROGRAMS && !is_subject;
    char key[LONGEST_COMMAND];
    snprintf(key, sizeof key, "%d %d %lld %s", is_subject, node->forked,
             parent ? (long long)parent->index : -1, node->name);
    ProgramRow *row = map_get(&rows->by_name, key);
    if (row)
        return row;
    void **place = map_at(rows->arena, &rows->by_name, is_extra ? "" : key);
    if (!*place) {
        *place = row = ARENA_NEW(rows->arena, ProgramRow);
        *row = (ProgramRow){is_extra ? "other programs" : node->name, node,
                            is_extra ? NULL : parent, .index = (int64_t)rows->rows.count};
        *ARRAY_PUSH(rows->arena, &rows->rows) = row;
    }
    return *place;
}

static void add_life(const ProgramRows *rows, ProgramRow *row, Life life)
{
    const Wait *wait = rows->wait;
    int64_t extent_ns =
        (life.start_ns < wait->end_ns ? wait->end_ns : wait->run_end_ns) - wait->start_ns;
    Life *last = row->lives.count ? &row->lives.items[row->lives.count - 1] : NULL;
    row->count++;
    row->lifetime_ns += life.end_ns - life.start_ns;
    if (last && life.start_ns - last->end_ns <= extent_ns / MOST_LIVES)
        last->end_ns = larger(last->end_ns, life.end_ns);
    else
        *ARRAY_PUSH(rows->arena, &row->lives) = life;
}

static void add_node(ProgramRows *rows, const Node *node)
{
    const Node *program = only_leads_to_exec(node) ? node->after : node;
    ProgramRow *row = row_for(rows, program);
    *place_of(rows, node) = row;
    *place_of(rows, program) = row;
    add_life(rows, row, (Life){node->start_ns, larger(program->end_ns, node->start_ns)});
}

/* An estimated start can put a child before its parent, whose row must come first. */
static void add_with_ancestors(ProgramRows *rows, const Node *node)
{
    const Node *line[TIMELINE_PROGRAMS];
    size_t count = 0;
    for (; node && !*place_of(rows, node) && count < COUNT_OF(line); node = tree_above(node))
        line[count++] = node;
    while (count--)
        if (!*place_of(rows, line[count]))
            add_node(rows, line[count]);
}

ProgramRows program_rows_of(Arena *arena, const Wait *wait)
{
    ProgramRows rows = {arena, wait, .rows = {0}};
    ARRAY_EACH (node, &wait->tree->nodes)
        if (!(*node)->earlier && (*node)->end_ns > wait->start_ns &&
            (*node)->start_ns <= wait->run_end_ns)
            add_with_ancestors(&rows, *node);
    return rows;
}

int64_t program_rows_index(ProgramRows *rows, const Node *node)
{
    add_with_ancestors(rows, node);
    return ((const ProgramRow *)*place_of(rows, node))->index;
}

void program_rows_set(json_t *object, const ProgramRows *rows)
{
    const Wait *wait = rows->wait;
    json_t *list = set_array(object, "programs");
    ARRAY_EACH (each, &rows->rows) {
        const ProgramRow *row = *each;
        const char *command = row->first->command ? row->first->command : "";
        size_t shown = text_bytes_within(command, LONGEST_COMMAND);
        json_t *program = append_object(list);
        set_text(program, "name", row->name);
        set_figure(program, "parent", row->parent ? row->parent->index : UNKNOWN);
        set_flag(program, "is_subject", row->first == wait->tree->subject);
        set_flag(program, "forked", row->first->forked);
        set_figure(program, "count", row->count);
        set_figure(program, "lifetime_ns", row->lifetime_ns);
        set_figure(program, "pid", row->first->pid);
        set_text(
            program, "command",
            arena_printf(rows->arena, "%.*s%s", (int)shown, command, command[shown] ? "..." : ""));
        json_t *lives = set_array(program, "lives");
        ARRAY_EACH (life, &row->lives) {
            json_t *stretch = append_object(lives);
            set_figure(stretch, "start_ns", life->start_ns - wait->start_ns);
            set_figure(stretch, "end_ns", life->end_ns - wait->start_ns);
        }
    }
}
