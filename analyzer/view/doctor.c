#include "view/doctor.h"

#include "base/text.h"
#include "base/values.h"
#include "model/process/names.h"

static const char *const statuses[] = {
    [CHECK_OK] = "ok", [CHECK_LIMITED] = "limited", [CHECK_FAILED] = "failed"};

static const char *summarise(Arena *arena, const Checkup *checkup)
{
    if (checkup->worst == CHECK_OK)
        return arena_printf(arena, "Everything works on %s.", checkup->host);
    Strings ids = {0};
    ARRAY_EACH (check, &checkup->checks)
        if (check->status == checkup->worst)
            *ARRAY_PUSH(arena, &ids) = check->id;
    const char *list = text_join(arena, &ids, ", ");
    return checkup->worst == CHECK_LIMITED
               ? arena_printf(arena, "firstcall works on %s, with limits: %s.", checkup->host, list)
               : arena_printf(arena, "The self-test failed on %s: %s.", checkup->host, list);
}

void view_doctor(Document *document, const Checkup *checkup)
{
    static const Column columns[] = {
        {"check", COLUMN_TEXT}, {"status", COLUMN_TEXT}, {"detail", COLUMN_TEXT}};
    const char *summary = summarise(document->arena, checkup);
    json_t *root = document->json = value_root("doctor");
    set_text(root, "summary", summary);
    set_text(root, "status", statuses[checkup->worst]);
    set_text(root, "host", checkup->host);
    set_text(root, "kernel", checkup->kernel);
    set_text(root, "cpu", checkup->cpu);
    set_text(root, "glibc", checkup->glibc);
    set_text(root, "default_mode", checkup->default_mode ? mode_name(checkup->default_mode) : NULL);
    json_t *checks = set_array(root, "checks");

    document_add(document, BLOCK_LEAD, "%s", summary);
    Table *table = document_table(document, columns, COUNT_OF(columns));
    ARRAY_EACH (check, &checkup->checks) {
        DOCUMENT_ROW(document, table, check->id, statuses[check->status], check->detail);
        json_t *each = append_object(checks);
        set_text(each, "id", check->id);
        set_text(each, "status", statuses[check->status]);
        set_text(each, "detail", check->detail);
    }
    document_add(document, BLOCK_NOTE, "firstcall " FIRSTCALL_VERSION ", Linux %s on %s%s%s.",
                 checkup->kernel, checkup->cpu, checkup->glibc ? ", glibc " : "",
                 checkup->glibc ? checkup->glibc : "");
}
