#include "try/server.h"

#include "base/text.h"
#include "image/image.h"
#include "model/wait/storage.h"

void server_add_cure(Arena *arena, Cures *cures, Cure cure, const Run *first)
{
    Cure *warm = cures_find(cures, cure.key);
    if (warm && warm->predicted_ns > cure.predicted_ns / 2)
        return;
    cure.cold_ns = first->wait->total_ns;
    *(warm ? warm : ARRAY_PUSH(arena, cures)) = cure;
}

static int64_t lookups_of(const Run *run)
{
    Arena scratch = {0};
    FileSystems systems = storage_measure(&scratch, run->wait);
    int64_t count = 0;
    ARRAY_EACH (system, &systems)
        count += (*system)->is_shared ? (*system)->lookups.paths : 0;
    arena_free(&scratch);
    return count;
}

int64_t server_lookups_saved(const Run *as_is, const Run *cured)
{
    return lookups_of(as_is) - lookups_of(cured);
}

int64_t server_cold_saving_ns(const Cure *cure)
{
    if (!cure->cold_ns || cure->rejected || !cure->cured || cure->lookups_saved <= 0)
        return 0;
    int64_t ns = cure->predicted_ns + smaller(or_zero(cure->saved.value), 0);
    return ns >= cure->cold_ns / 10 ? ns : 0;
}

/* The index of the program among the words of a job's launcher; otherwise 0. */
static size_t place_of_program(const Benchmark *command)
{
    const Run *run = &command->side.typical;
    const Strings *own = &run->subject->trace->arguments;
    for (size_t i = 0; known(run->subject->rank) && own->count && i < command->arguments.count; i++)
        if (text_equal(text_basename(command->arguments.items[i]), text_basename(own->items[0])))
            return i;
    return 0;
}

bool server_prepare_image(Arena *arena, const Benchmark *command, Cure *cure, Error *error)
{
    cure->description = "an image of the software";
    SoftwareImage image;
    ImageRequest request = {.directory = cure->directory};
    if (!image_make(arena, command->side.typical.source, &request, &image, error))
        return false;
    if (!image.contents.trees.count)
        return FAIL(error, "none of it is installed software; see 'firstcall image --help'");
    cure->script = image.script;
    cure->script_at = place_of_program(command);
    *ARRAY_PUSH(arena, &cure->steps) =
        "# Once: firstcall run -o slow -- COMMAND; firstcall image -o packed slow";
    return true;
}

Strings server_with_script(Arena *arena, const Strings *words, const Cure *cure, const char *script)
{
    Strings longer = {0};
    for (size_t i = 0; i < words->count; i++) {
        if (i == cure->script_at)
            *ARRAY_PUSH(arena, &longer) = script;
        *ARRAY_PUSH(arena, &longer) = words->items[i];
    }
    *ARRAY_PUSH(arena, &longer) = NULL; /* so that they can serve as an argv */
    longer.count--;
    return longer;
}
