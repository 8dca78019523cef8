/* What the ICD loader sees: three exported functions, and the table that every object points to. */
#include "api/entry_points.h"
#include "api/extensions.h"
#include "api/platform.h"
#include "api/traced_calls.h"

/* Sharing with graphics is not advertised, but loaders call these entries without looking. The
 * callers pass more arguments than we read, which every C calling convention on Linux allows. */
static cl_int CL_API_CALL
refuse(void)
{
   return tf_error(CL_INVALID_OPERATION, "the extension is not supported");
}

/* For creations, by how many arguments come before the error code. */
static void *CL_API_CALL
refuse_2(void *a, void *b, cl_int *errcode_ret)
{
   return tf_result(NULL, refuse(), errcode_ret);
}

static void *CL_API_CALL
refuse_3(void *a, void *b, void *c, cl_int *errcode_ret)
{
   return refuse_2(a, b, errcode_ret);
}

static void *CL_API_CALL
refuse_4(void *a, void *b, void *c, void *d, cl_int *errcode_ret)
{
   return refuse_2(a, b, errcode_ret);
}

static void *CL_API_CALL
refuse_5(void *a, void *b, void *c, void *d, void *e, cl_int *errcode_ret)
{
   return refuse_2(a, b, errcode_ret);
}

PUBLIC CL_API_ENTRY cl_int CL_API_CALL clIcdGetPlatformIDsKHR(cl_uint, cl_platform_id *, cl_uint *);

CL_API_ENTRY cl_int CL_API_CALL
clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
   return clGetPlatformIDs(capacity, platforms, count);
}

PUBLIC CL_API_ENTRY void *CL_API_CALL
clGetExtensionFunctionAddress(const char *name)
{
   static const struct {
      const char *name;
      void *address;
   } functions[] = {{"clIcdGetPlatformIDsKHR", clIcdGetPlatformIDsKHR},
                    {"clGetPlatformInfo", clGetPlatformInfo},
                    {"clGetKernelSubGroupInfoKHR", clGetKernelSubGroupInfo},
                    {"clCreateProgramWithILKHR", clCreateProgramWithIL},
                    {"clCreateCommandQueueWithPropertiesKHR", clCreateCommandQueueWithProperties},
                    {"clGetKernelSuggestedLocalWorkSizeKHR", clGetKernelSuggestedLocalWorkSize},
#define ROW(name) {#name, name},
                    TF_EXTENSION_FUNCTIONS(ROW)
#undef ROW
   };
   for (unsigned i = 0; name && i < ARRAY_SIZE(functions); i++) {
      if (strcmp(functions[i].name, name) == 0)
         return tf_traced_call(functions[i].address);
   }
   return NULL;
}

CL_API_ENTRY void *CL_API_CALL
clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
   return tf_platform_from_handle(platform) ? clGetExtensionFunctionAddress(name) : NULL;
}

#define OURS(name) .earlier.name = name,

struct tf_dispatch_table tf_dispatch = {
   .clGetKernelSuggestedLocalWorkSize = clGetKernelSuggestedLocalWorkSize,

   .earlier.clRetainDeviceEXT = clRetainDevice,
   .earlier.clReleaseDeviceEXT = clReleaseDevice,
   .earlier.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo,
   .earlier.clCreateSubDevicesEXT = (void *)refuse,
   .earlier.clCreateFromGLBuffer = (void *)refuse_3,
   .earlier.clCreateFromGLTexture2D = (void *)refuse_5,
   .earlier.clCreateFromGLTexture3D = (void *)refuse_5,
   .earlier.clCreateFromGLRenderbuffer = (void *)refuse_3,
   .earlier.clGetGLObjectInfo = (void *)refuse,
   .earlier.clGetGLTextureInfo = (void *)refuse,
   .earlier.clEnqueueAcquireGLObjects = (void *)refuse,
   .earlier.clEnqueueReleaseGLObjects = (void *)refuse,
   .earlier.clGetGLContextInfoKHR = (void *)refuse,
   .earlier.clGetDeviceIDsFromD3D10KHR = (void *)refuse,
   .earlier.clCreateFromD3D10BufferKHR = (void *)refuse_3,
   .earlier.clCreateFromD3D10Texture2DKHR = (void *)refuse_4,
   .earlier.clCreateFromD3D10Texture3DKHR = (void *)refuse_4,
   .earlier.clEnqueueAcquireD3D10ObjectsKHR = (void *)refuse,
   .earlier.clEnqueueReleaseD3D10ObjectsKHR = (void *)refuse,
   .earlier.clCreateEventFromGLsyncKHR = (void *)refuse_2,
   .earlier.clCreateFromGLTexture = (void *)refuse_5,
   .earlier.clGetDeviceIDsFromD3D11KHR = (void *)refuse,
   .earlier.clCreateFromD3D11BufferKHR = (void *)refuse_3,
   .earlier.clCreateFromD3D11Texture2DKHR = (void *)refuse_4,
   .earlier.clCreateFromD3D11Texture3DKHR = (void *)refuse_4,
   .earlier.clCreateFromDX9MediaSurfaceKHR = (void *)refuse_5,
   .earlier.clEnqueueAcquireD3D11ObjectsKHR = (void *)refuse,
   .earlier.clEnqueueReleaseD3D11ObjectsKHR = (void *)refuse,
   .earlier.clGetDeviceIDsFromDX9MediaAdapterKHR = (void *)refuse,
   .earlier.clEnqueueAcquireDX9MediaSurfacesKHR = (void *)refuse,
   .earlier.clEnqueueReleaseDX9MediaSurfacesKHR = (void *)refuse,
   .earlier.clCreateFromEGLImageKHR = (void *)refuse_5,
   .earlier.clEnqueueAcquireEGLObjectsKHR = (void *)refuse,
   .earlier.clEnqueueReleaseEGLObjectsKHR = (void *)refuse,
   .earlier.clCreateEventFromEGLSyncKHR = (void *)refuse_3,

   TF_ENTRY_POINTS(OURS)};
