#pragma once

#include "gallium_glue/driver.h"

/* Opens a render node with the hardware driver that Mesa's pipe loader picks for it, provided that
 * it is the named one or that the name is NULL. The descriptor stays the caller's. */
struct pipe_screen *tf_mesa_open_hardware(int node, const char *driver,
                                          struct tf_mesa_reply *reply);
