/* The table of modules: the one place that names them all. */
#include "record/module.h"

extern const Module loader_module;
extern const Module cuda_module;
extern const Module process_module;
extern const Module locks_module;
extern const Module python_module;

const Module *const modules[] = {
    &loader_module, &cuda_module, &process_module, &locks_module, &python_module, NULL,
};
