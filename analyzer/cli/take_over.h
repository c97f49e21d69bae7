/* What the shim execs in the place of a rank or a tool; see shim/record/handover.h. It is no
 * command for people, so no help lists it. */
#pragma once

/* `words` follow the option. With none, the shim only asks whether firstcall runs on this node. */
int take_over(int count, char **words);
