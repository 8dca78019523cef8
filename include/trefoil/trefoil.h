/* For applications that want to tell Trefoil from other OpenCL platforms. */
#ifndef TREFOIL_TREFOIL_H
#define TREFOIL_TREFOIL_H

/* CL_PLATFORM_NAME and CL_PLATFORM_VENDOR. */
#define TREFOIL_PLATFORM_NAME "Trefoil"

#endif
