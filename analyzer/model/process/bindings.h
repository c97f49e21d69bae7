/* Which of a process's libraries need and refer to which. */
#pragma once

#include "model/process/process.h"
#include "store/catalog.h"

typedef ARRAY(const Library *) Libraries;

/* For each library by its index, those that its DT_NEEDED entries name. The arena owns the lists.
 */
Libraries *bindings_needs(Arena *arena, const Process *process);
/* Sets Library.unreferenced and Process.references_known, if a costly library may be unused and all
 * the files are available. Otherwise it does nothing, since it has to read every symbol table. */
void bindings_attach(Process *process, Catalog *catalog);
/* The key of its libraries in Catalog.references. Bundles hold such keys, so it must never change.
 */
const char *bindings_key(Arena *arena, const Process *process);
