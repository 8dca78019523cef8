#pragma once

#include "gallium_glue/driver.h"

struct tf_driver_screen tf_cpu_open(void);
