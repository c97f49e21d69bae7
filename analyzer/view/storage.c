#include "view/storage.h"

#include "base/text.h"
#include "base/values.h"
#include "model/wait/storage.h"

typedef struct {
    int64_t paths, failed, bytes;
} Load;

static Load load_of(const FileSystem *system, int64_t node_count)
{
    if (!system->is_shared && !system->is_image)
        return (Load){UNKNOWN, UNKNOWN, UNKNOWN};
    return (Load){system->lookups.paths * node_count, system->lookups.failed * node_count,
                  known(system->read_bytes) ? figure_share(system->read_bytes, node_count, 1)
                                            : UNKNOWN};
}

static void set_load(json_t *object, Load load)
{
    set_figure(object, "paths", load.paths);
    set_figure(object, "failed_lookups", load.failed);
    set_figure(object, "read_bytes", load.bytes);
}

static void add_row(Document *document, Table *table, const char *name, const char *wait, Load load)
{
    Arena *arena = document->arena;
    DOCUMENT_ROW(document, table, name, wait, text_count(arena, load.paths),
                 text_count(arena, load.failed), text_bytes(arena, load.bytes));
}

void view_file_systems(Document *document, const Wait *wait, int64_t node_count)
{
    static const Column columns[] = {{"file system", COLUMN_TEXT},
                                     {"waited", COLUMN_NUMBER},
                                     {"paths", COLUMN_NUMBER},
                                     {"failed", COLUMN_NUMBER},
                                     {"read", COLUMN_NUMBER}};
    Arena *arena = document->arena;
    FileSystems systems = storage_measure(arena, wait);
    json_t *list = set_array(document->json, "file_systems");
    Table *table = NULL;
    ARRAY_EACH (place, &systems) {
        const FileSystem *system = *place;
        json_t *object = append_object(list);
        set_text(object, "mount", system->mount);
        set_text(object, "type", system->type);
        set_flag(object, "shared", system->is_shared);
        set_figure(object, "wait_ns", system->wait_ns);
        set_load(object, load_of(system, 1));
        set_flag(object, "lower_bounds", true);
        json_t *job = set_object(object, "job");
        set_figure(job, "nodes", node_count);
        set_load(job, load_of(system, node_count));
        if (!system->is_shared)
            continue;
        if (!table) {
            document_add(document, BLOCK_HEADING,
                         "What one node asks of each file server; paths are lower bounds, and "
                         "bytes estimates");
            table = document_table(document, columns, COUNT_OF(columns));
        }
        add_row(document, table,
                arena_printf(arena, "%s (%s)", system->mount ? system->mount : "?", system->type),
                text_duration(arena, system->wait_ns), load_of(system, 1));
        if (node_count > 1)
            add_row(document, table,
                    arena_printf(arena, "  from all %s nodes", text_count(arena, node_count)), "",
                    load_of(system, node_count));
    }
}
