#pragma once

#include "api/util.h"
#include "core/platform.h"

/* NULL stands for our platform too. */
cl_int tf_check_platform(cl_platform_id handle);

/* The devices that a type asks for; there is at least one. */
cl_int tf_find_devices(cl_device_type type, struct tf_device *found[TF_MAX_SCREENS],
                       unsigned *count);
