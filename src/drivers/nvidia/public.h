#pragma once

#include "gallium_glue/driver.h"

/* The screen of the index-th GPU that the driver can use, if there are so many. */
struct tf_driver_screen tf_nvidia_open(unsigned index);
