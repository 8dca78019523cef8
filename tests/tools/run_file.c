/* Loads the program in the file that PROGRAM names, as an application would, and runs its kernel
 * on 1024 integers. It prints the last. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"

#define MAX_SIZE (1 << 20)
#define COUNT 1024

static cl_program
load(const char *path)
{
   FILE *file = path ? fopen(path, "rb") : NULL;
   TF_CHECK(file);
   char *bytes = tf_scratch(MAX_SIZE + 1);
   size_t size = fread(bytes, 1, MAX_SIZE, file);
   fclose(file);
   cl_device_id device = tf_device();
   if (strstr(path, ".spv"))
      return TF_CREATE(clCreateProgramWithIL, tf_context(), bytes, size);
   if (strstr(path, ".bin"))
      return TF_CREATE(clCreateProgramWithBinary, tf_context(), 1, &device, &size,
                       (const unsigned char **)&bytes, NULL);
   return TF_CREATE(clCreateProgramWithSource, tf_context(), 1, (const char **)&bytes, NULL);
}

TF_TEST(runs)
{
   cl_program program = load(getenv("PROGRAM"));
   cl_int result = clBuildProgram(program, 0, NULL, getenv("OPTIONS"), NULL, NULL);
   fputs(TF_QUERY_STRING(clGetProgramBuildInfo, program, tf_device(), CL_PROGRAM_BUILD_LOG),
         stdout);
   TF_OK(result);
   cl_kernel kernel;
   TF_OK(clCreateKernelsInProgram(program, 1, &kernel, NULL));
   cl_mem buffer = tf_buffer(COUNT * sizeof(int), NULL);
   TF_SET_ARG(kernel, 0, buffer);
   tf_launch(kernel, COUNT, 0);
   printf("%d\n", ((int *)tf_read(buffer))[COUNT - 1]);
}
