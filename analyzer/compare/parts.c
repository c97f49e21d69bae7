#include "compare/parts.h"

#include "base/map.h"
#include "base/text.h"

static const char *file_key(Arena *arena, const char *path, bool is_program)
{
    const char *name = text_basename(path), *suffix = strstr(name, ".so.");
    /* A Python extension has the interpreter's version in its name. */
    const char *tag = strstr(name, ".cpython-");
    return is_program ? "/program"
                      : arena_strndup(arena, name,
                                      tag      ? (size_t)(tag - name)
                                      : suffix ? (size_t)(suffix - name) + 3
                                               : SIZE_MAX);
}

const char *label_library_key(Arena *arena, const Library *library)
{
    return file_key(arena, library->path, library_is(library, LIBRARY_PROGRAM));
}

static const char *copy(Arena *arena, const char *text)
{
    return text ? arena_strdup(arena, text) : NULL;
}

static Label keep(Arena *arena, Label label)
{
    return (Label){
        label.phase,
        {label.owner.kind, copy(arena, label.owner.name), copy(arena, label.owner.library)},
        copy(arena, label.key)};
}

Label label_of_library(Arena *arena, Phase phase, const Library *library)
{
    return library ? keep(arena, (Label){phase,
                                         {OWNER_LIBRARY, library->label, library->path},
                                         label_library_key(arena, library)})
                   : label_of_phase(phase);
}

static Label label_of(Arena *arena, const Wait *wait, Phase phase, Owner owner)
{
    if (!owner.kind || !owner.name)
        return label_of_phase(phase);
    bool in_program = text_equal(owner.library, wait->subject->exe);
    if (owner.kind == OWNER_LIBRARY)
        return (Label){phase, owner,
                       file_key(arena, owner.library ? owner.library : owner.name, in_program)};
    return (Label){phase, owner,
                   arena_printf(arena, "%s/%s/%s", owner_kind_key(owner.kind),
                                owner.kind == OWNER_FILE ? text_basename(owner.name) : owner.name,
                                owner.kind == OWNER_FUNCTION && owner.library
                                    ? file_key(arena, owner.library, in_program)
                                    : "")};
}

static Label label_of_piece(Arena *arena, const Wait *wait, const Piece *piece)
{
    if (!piece)
        return label_of_phase(wait->subject->trace->mode == MODE_LAUNCHER ? PHASE_UNSEEN
                                                                          : PHASE_PROGRAM);
    Owner owner = piece_owner(piece);
    return owner.kind == OWNER_LIBRARY ? label_of_library(arena, piece->phase, piece->library)
                                       : label_of(arena, wait, piece->phase, owner);
}

static Part part_of(Arena *arena, const Wait *wait, const Moment *moment)
{
    Part part = {0};
    if (moment->phase == PHASE_FIRSTCALL || moment->program) {
        part.label = part.spanned =
            moment->phase == PHASE_FIRSTCALL
                ? label_of_phase(PHASE_FIRSTCALL)
                : label_of(arena, wait, moment_phase(moment), moment_owner(moment));
        return part;
    }
    const Piece *piece = moment->piece;
    bool imports = piece && python_import_of(&moment->process->python, piece->span);
    part.package = imports ? piece->package : NULL;
    part.estimated = piece && piece->estimated;
    part.refined = phase_is_sampled(moment->phase);
    part.sampled = part.refined && moment->estimated;

    part.label = part.spanned = label_of_piece(arena, wait, piece);
    if (part.refined || !piece)
        part.label = label_of(arena, wait, moment->phase, moment->owner);
    return part;
}

typedef ARRAY(Part *) Sums;

static void add_part(Arena *scratch, Sums *sums, Map *places, Part part)
{
    if (!part.amount)
        return;
    Part **sum = (Part **)map_at(scratch, places,
                                 arena_printf(scratch, "%d %d %d %s\n%s\n%s", part.label.phase,
                                              part.spanned.phase, part.no_cpu, part.label.key,
                                              part.spanned.key, part.package ? part.package : ""));
    if (*sum) {
        figure_add(&(*sum)->amount, part.amount);
        (*sum)->estimated |= part.estimated;
        (*sum)->sampled |= part.sampled;
    } else {
        *ARRAY_PUSH(scratch, sums) = *sum = ARENA_NEW(scratch, Part);
        **sum = part;
    }
}

Parts parts_of(Arena *arena, const Wait *wait, const Moments *moments)
{
    Arena scratch = {0};
    Sums sums = {0};
    Map places = {0};
    ARRAY_EACH (moment, moments) {
        Part part = part_of(&scratch, wait, moment);
        part.amount = moment_ns(moment) - moment->queued_ns;
        add_part(&scratch, &sums, &places, part);
        part.amount = moment->queued_ns;
        part.no_cpu = true;
        add_part(&scratch, &sums, &places, part);
    }
    Parts parts = {arena_alloc(arena, sums.count, sizeof(Part)), 0, sums.count};
    ARRAY_EACH (sum, &sums) {
        Part *part = ARRAY_PUSH(arena, &parts);
        *part = **sum;
        part->label = keep(arena, part->label);
        part->spanned = part->refined ? keep(arena, part->spanned) : part->label;
        part->package = copy(arena, part->package);
    }
    arena_free(&scratch);
    return parts;
}
