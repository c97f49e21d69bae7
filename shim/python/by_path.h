/* Hooks the functions of a framework's file that is run by its path, as Triton 3.2 runs its back
 * ends. No import names such a file, but every way of running one ends in the built-in exec(). */
#pragma once

void by_path_hook(void);
