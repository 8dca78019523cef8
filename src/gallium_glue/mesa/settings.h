#pragma once

/* Sets a variable for the drivers in this module alone. Both strings must last. */
void tf_mesa_set(const char *name, const char *value);

/* Likewise, unless the user has set it. */
void tf_mesa_set_default(const char *name, const char *value);
