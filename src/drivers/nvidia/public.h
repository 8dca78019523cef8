#pragma once

#include "gallium_glue/driver.h"

/* The screen of the index-th GPU that the driver can use, if there are so many. */
struct tf_driver_screen tf_nvidia_open(unsigned index);

/* Before that: makes the driver find one GPU of a compute capability, such as 90, whether or not
 * there is any. Its screen can check kernels, as far as PTX, and do nothing else. */
void tf_nvidia_use_model(unsigned capability);
