/* A Catalog as JSON, and back. */
#include "base/values.h"
#include "store/bundle_file.h"
#include "store/fields.h"

static void add_file(json_t *list, const CatalogFile *file)
{
    json_t *symbols = json_array();
    ARRAY_EACH (each, &file->addresses) {
        const CatalogAddress *address = *each;
        if (address->function || address->file)
            json_array_append_new(
                symbols, json_pack("{s:I, s:o, s:o, s:i}", "address", (json_int_t)address->address,
                                   "function", field_of_text(address->function), "file",
                                   field_of_text(address->file), "line", address->line));
    }
    json_t *object = file->facts || json_array_size(symbols) ? append_object(list) : NULL;
    if (!object) {
        json_decref(symbols);
        return;
    }
    set_value(object, "path", field_of_text(file->path));
    set_value(object, "build_id", field_of_text(file->build_id));
    set_figure(object, "file_bytes", file->file_bytes);
    set_value(object, "facts", file->facts ? bundle_facts_json(file->facts) : json_null());
    set_value(object, "symbols", symbols);
}

json_t *bundle_catalog_json(const Catalog *catalog)
{
    json_t *root = json_object(), *files = set_array(root, "files");
    json_t *sets = set_array(root, "references");
    ARRAY_EACH (file, &catalog->files)
        add_file(files, *file);
    ARRAY_EACH (references, &catalog->references) {
        json_t *object = append_object(sets);
        set_value(object, "key", field_of_text(references->key));
        set_value(object, "unreferenced", field_of_texts(&references->unreferenced));
    }
    return root;
}

static void read_file(json_t *object, Catalog *catalog)
{
    Arena *arena = catalog->arena;
    CatalogFile *file = catalog_file(
        catalog,
        &(TraceLibrary){.path = field_text(arena, json_object_get(object, "path"), ""),
                        .build_id = field_text(arena, json_object_get(object, "build_id"), ""),
                        .file_bytes = field_count(json_object_get(object, "file_bytes"))});
    file->facts = bundle_read_facts(arena, json_object_get(object, "facts"));
    json_t *symbols = json_object_get(object, "symbols");
    for (size_t i = 0; i < json_array_size(symbols); i++) {
        json_t *symbol = json_array_get(symbols, i);
        CatalogAddress *address = catalog_address(
            catalog, file, (uint64_t)json_integer_value(json_object_get(symbol, "address")));
        const char *function = field_text(arena, json_object_get(symbol, "function"), "");
        address->function = *function ? function : NULL;
        address->file = field_text(arena, json_object_get(symbol, "file"), NULL);
        address->line = (int)(or_zero(field_count(json_object_get(symbol, "line"))) & INT32_MAX);
    }
}

void bundle_read_catalog(json_t *root, Catalog *catalog)
{
    Arena *arena = catalog->arena;
    json_t *files = json_object_get(root, "files"), *sets = json_object_get(root, "references");
    catalog->from_bundle = true;
    for (size_t i = 0; i < json_array_size(files); i++)
        read_file(json_array_get(files, i), catalog);
    for (size_t i = 0; i < json_array_size(sets); i++) {
        json_t *set = json_array_get(sets, i);
        *ARRAY_PUSH(arena, &catalog->references) =
            (CatalogReferences){field_text(arena, json_object_get(set, "key"), ""),
                                field_texts(arena, json_object_get(set, "unreferenced"))};
    }
}
