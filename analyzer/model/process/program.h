/* What a process is for, and what people call it. Whatever a rank starts inherits the rank's
 * variables, so the variables alone do not tell the program from its wrappers and helpers. */
#pragma once

#include "model/process/process.h"

typedef enum {
    KIND_OTHER, /* none that programs.def knows, so it may be the user's own */
    KIND_LAUNCHER,
    KIND_SHELL,
    KIND_MODULES,
    KIND_CONDA,
    KIND_CONTAINER,
    KIND_COMPILER,
    KIND_UTILITY
} ProgramKind;

typedef enum {
    PURPOSE_LAUNCHER, /* never a rank, though an outer launcher may have numbered it */
    PURPOSE_HELPER,   /* a shell or a utility: a rank only in a job that runs nothing else */
    PURPOSE_PROGRAM
} Purpose;

/* The name of the child that cleans up after Python's multiprocessing. Nothing waits for it. */
#define RESOURCE_TRACKER "multiprocessing resource tracker"

/* The script or module that an interpreter runs ("train.py", "torchrun"), or else the name that the
 * program was called by. It points into the process, or is a constant. */
const char *program_name(const Process *process);
/* That script's path or module's name, within the arguments; NULL if there is none. */
const char *program_script(const Process *process);
ProgramKind program_kind(const Process *process);
ProgramKind program_kind_by_name(const char *path);
/* Whether a program of that name does a share of its parent's work: "joblib worker". */
bool program_is_worker(const char *name);
/* A shell, Python or the like, whose own main says nothing about the program that it runs. */
bool program_is_interpreter(const Process *process);
/* Whether it is an interpreter that was given its code on the command line, or none. */
bool program_is_one_liner(const Process *process);
/* `kind` is its program_kind(). */
Purpose purpose_of(const Process *process, ProgramKind kind);
