#pragma once

#include "core/launch.h"

/* Fills in the group size of a range that is not empty. */
void tf_choose_group_size(const struct tf_device *device, struct tf_ndrange *range);
