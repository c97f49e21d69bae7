/* The values that each property has in a scene. Only scene.c uses it. */
#pragma once

#include "findings/known/scene.h"

/* A search looks at a property's values until one fits. With no patterns, the first fits. */
typedef struct {
    const Strings *patterns;
    const char *found;
} Search;

/* Whether the value, which may be NULL or empty, fits. */
bool search_accepts(Search *search, const char *value);
/* Whether any value of the property fits. The two properties of stack frames are left to the
 * caller. */
bool values_search(const Scene *scene, Property property, Search *search);
