/* The limits that a module's declarations can pass. */
#pragma once

#include "compiler/frontend/spirv_index.h"

/* It comes before anything that walks types, which takes time for each member of a member. */
bool tf_spirv_check_limits(const struct tf_spirv_index *index, char **log);
