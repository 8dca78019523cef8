#include "job.h"

#include <stdarg.h>
#include <string.h>

#include <CL/cl_half.h>

#include "timing.h"

#define MAX_ARGUMENTS 10

/* Written over outputs, so that a value left unwritten is wrong. As a float it is a NaN. */
#define POISON 0xff

enum role {
   INPUT,
   TEMPORARY,
   OUTPUT_FLOATS,
   OUTPUT_DOUBLES,
   OUTPUT_HALVES,
   OUTPUT_UINTS,
   OUTPUT_BYTES,
};

struct array {
   enum role role;
   void *host;
   size_t count, size;
   cl_image_format format;
   size_t extent[3]; /* Zero for a buffer. */
   cl_mem mem;
};

struct argument {
   size_t size;
   const void *value; /* NULL for local memory. */
   union {
      cl_uint i;
      float f;
      double d;
   } scalar;
};

/* A launch, or else an array to clear. */
struct step {
   const char *kernel_name;
   cl_kernel kernel;
   size_t global[3], local[3];
   struct argument arguments[MAX_ARGUMENTS];
   unsigned dimensions, argument_count;
   const struct array *cleared;
};

static struct array arrays[16];
static struct step steps[256];
static unsigned array_count, step_count;

static void *
add_array(enum role role, size_t count, size_t element_size)
{
   if (array_count == COUNT(arrays))
      bench_stop(BENCH_FAILED, "the job has too many arrays");
   void *host = bench_alloc(count * element_size);
   arrays[array_count++] = (struct array){role, host, count, count * element_size};
   return host;
}

static struct array *
find_array(const void *host)
{
   for (unsigned i = 0; i < array_count; i++) {
      if (arrays[i].host == host)
         return &arrays[i];
   }
   bench_stop(BENCH_FAILED, "the job uses an array that is not its own");
}

void *
job_input(size_t size)
{
   return add_array(INPUT, size, 1);
}

float *
job_random_floats(size_t count, float low, float high)
{
   float *values = add_array(INPUT, count, sizeof(*values));
   for (size_t i = 0; i < count; i++)
      values[i] = low + (high - low) * (float)(bench_random() >> 8) * 0x1p-24f;
   return values;
}

double *
job_random_doubles(size_t count, double low, double high)
{
   double *values = add_array(INPUT, count, sizeof(*values));
   for (size_t i = 0; i < count; i++)
      values[i] = low + (high - low) * bench_random() / (double)CL_UINT_MAX;
   return values;
}

cl_uint *
job_random_uints(size_t count, cl_uint bound)
{
   cl_uint *values = add_array(INPUT, count, sizeof(*values));
   for (size_t i = 0; i < count; i++)
      values[i] = bound ? (cl_ulong)bench_random() * bound >> 32 : bench_random();
   return values;
}

cl_uchar *
job_random_bytes(size_t count)
{
   cl_uchar *values = job_input(count);
   for (size_t i = 0; i < count; i++)
      values[i] = bench_random() >> 24;
   return values;
}

void *
job_temporary(size_t size)
{
   return add_array(TEMPORARY, size, 1);
}

float *
job_output_floats(size_t count)
{
   return add_array(OUTPUT_FLOATS, count, sizeof(float));
}

double *
job_output_doubles(size_t count)
{
   bench_require_doubles();
   return add_array(OUTPUT_DOUBLES, count, sizeof(double));
}

cl_half *
job_output_halves(size_t count)
{
   return add_array(OUTPUT_HALVES, count, sizeof(cl_half));
}

cl_uint *
job_output_uints(size_t count)
{
   return add_array(OUTPUT_UINTS, count, sizeof(cl_uint));
}

cl_uchar *
job_output_bytes(size_t count)
{
   return add_array(OUTPUT_BYTES, count, 1);
}

void
job_as_image(const void *array, cl_channel_order order, cl_channel_type type, size_t width,
             size_t height, size_t depth)
{
   bench_require_images();
   struct array *image = find_array(array);
   image->format = (cl_image_format){order, type};
   memcpy(image->extent, GLOBAL(width, height, depth), sizeof(image->extent));
}

static struct step *
add_step(void)
{
   if (step_count == COUNT(steps))
      bench_stop(BENCH_FAILED, "the job has too many steps");
   steps[step_count] = (struct step){0};
   return &steps[step_count++];
}

void
job_launch(const char *kernel, const size_t global[3], const size_t local[3], const char *signature,
           ...)
{
   struct step *step = add_step();
   step->kernel_name = kernel;
   step->dimensions = 1 + !!global[1] + !!global[2];
   memcpy(step->global, global, sizeof(step->global));
   if (local)
      memcpy(step->local, local, sizeof(step->local));

   va_list values;
   va_start(values, signature);
   for (const char *kind = signature; *kind && step->argument_count < MAX_ARGUMENTS; kind++) {
      struct argument *argument = &step->arguments[step->argument_count++];
      *argument = (struct argument){sizeof(cl_uint), &argument->scalar};
      if (*kind == 'a') {
         *argument = (struct argument){sizeof(cl_mem), &find_array(va_arg(values, void *))->mem};
      } else if (*kind == 'l') {
         *argument = (struct argument){va_arg(values, size_t)};
      } else if (*kind == 's') {
         argument->size = va_arg(values, size_t);
         argument->value = va_arg(values, const void *);
      } else if (*kind == 'i') {
         argument->scalar.i = va_arg(values, cl_uint);
      } else if (*kind == 'f') {
         argument->scalar.f = (float)va_arg(values, double);
      } else {
         argument->size = sizeof(double);
         argument->scalar.d = va_arg(values, double);
      }
   }
   va_end(values);
}

void
job_clear(const void *array)
{
   add_step()->cleared = find_array(array);
}

static bool
is_output(const struct array *array)
{
   return array->role >= OUTPUT_FLOATS;
}

static void
upload(const struct array *array, const void *data)
{
   if (array->extent[0])
      CL(clEnqueueWriteImage, bench_queue(), array->mem, CL_TRUE, GLOBAL(0), array->extent, 0, 0,
         data, 0, NULL, NULL);
   else
      CL(clEnqueueWriteBuffer, bench_queue(), array->mem, CL_TRUE, 0, array->size, data, 0, NULL,
         NULL);
}

static void
download(const struct array *array, void *data)
{
   if (array->extent[0])
      CL(clEnqueueReadImage, bench_queue(), array->mem, CL_TRUE, GLOBAL(0), array->extent, 0, 0,
         data, 0, NULL, NULL);
   else
      CL(clEnqueueReadBuffer, bench_queue(), array->mem, CL_TRUE, 0, array->size, data, 0, NULL,
         NULL);
}

static void
describe(const struct kernel *kernel, enum kernel_size size)
{
   array_count = step_count = 0;
   kernel->describe(kernel->n[size]);
}

/* Steps that name the same kernel share one cl_kernel, as in an application. */
static void
create_objects(cl_program program)
{
   for (struct array *array = arrays; array < &arrays[array_count]; array++) {
      cl_mem_flags access = is_output(array) ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY;
      array->mem = array->extent[0] ? bench_image(access, array->format, array->extent)
                                    : bench_buffer(array->size, NULL);
      if (array->role == INPUT)
         upload(array, array->host);
   }
   for (struct step *step = steps; step < &steps[step_count]; step++) {
      if (step->cleared)
         continue;
      const struct step *first = steps;
      while (first->cleared || strcmp(first->kernel_name, step->kernel_name) != 0)
         first++;
      step->kernel = first == step ? bench_kernel(program, step->kernel_name) : first->kernel;
   }
}

static void
enqueue_steps(void)
{
   for (const struct step *step = steps; step < &steps[step_count]; step++) {
      if (step->cleared) {
         CL(clEnqueueFillBuffer, bench_queue(), step->cleared->mem, &(cl_uint){0}, sizeof(cl_uint),
            0, step->cleared->size, 0, NULL, NULL);
         continue;
      }
      for (unsigned i = 0; i < step->argument_count; i++)
         CL(clSetKernelArg, step->kernel, i, step->arguments[i].size, step->arguments[i].value);
      CL(clEnqueueNDRangeKernel, bench_queue(), step->kernel, step->dimensions, NULL, step->global,
         step->local[0] ? step->local : NULL, 0, NULL, NULL);
   }
}

static double
element(const struct array *array, const void *data, size_t i)
{
   switch (array->role) {
   case OUTPUT_FLOATS:
      return ((const float *)data)[i];
   case OUTPUT_DOUBLES:
      return ((const double *)data)[i];
   case OUTPUT_HALVES:
      return cl_half_to_float(((const cl_half *)data)[i]);
   case OUTPUT_UINTS:
      return ((const cl_uint *)data)[i];
   default:
      return ((const cl_uchar *)data)[i];
   }
}

static void
compare(const struct kernel *kernel, const struct array *array, const void *actual)
{
   if (memcmp(actual, array->host, array->size) == 0)
      return;
   bool relative = array->role < OUTPUT_UINTS;
   size_t wrong = 0, first = 0;
   for (size_t i = 0; i < array->count; i++) {
      double expected = element(array, array->host, i);
      double scale = relative && fabs(expected) > 1 ? fabs(expected) : 1;
      if (!(fabs(element(array, actual, i) - expected) <= kernel->tolerance * scale) && !wrong++)
         first = i;
   }
   if ((double)wrong > kernel->outliers * (double)array->count)
      bench_stop(BENCH_WRONG, "%zu of %zu values differ; [%zu] is %.17g, not %.17g", wrong,
                 array->count, first, element(array, actual, first),
                 element(array, array->host, first));
}

/* Returns the time from the first launch until the device finished. */
static double
run_and_check(const struct kernel *kernel)
{
   void *actual[COUNT(arrays)] = {0};
   for (unsigned i = 0; i < array_count; i++) {
      if (is_output(&arrays[i])) {
         actual[i] = memset(bench_alloc(arrays[i].size), POISON, arrays[i].size);
         upload(&arrays[i], actual[i]);
      }
   }
   double start = bench_now();
   enqueue_steps();
   CL(clFinish, bench_queue());
   double elapsed = bench_now() - start;
   for (unsigned i = 0; i < array_count; i++) {
      if (actual[i]) {
         download(&arrays[i], actual[i]);
         compare(kernel, &arrays[i], actual[i]);
      }
   }
   return elapsed;
}

double
job_time(const struct kernel_family *family, const struct kernel *kernel, enum kernel_size size)
{
   describe(kernel, size);
   create_objects(bench_program_with(family->source, family->options));
   double seconds = run_and_check(kernel);
   if (bench_seconds_per_case > 0) {
      seconds = bench_time(enqueue_steps);
      /* By now a driver may have swapped in other code. */
      run_and_check(kernel);
   }
   return seconds;
}

double
job_time_first_results(const struct kernel_family *family)
{
   double seconds = 0;
   for (const struct kernel *kernel = family->kernels; kernel->name; kernel++) {
      describe(kernel, KERNEL_SMALL);
      double start = bench_now();
      create_objects(bench_program_with(family->source, family->options));
      seconds += bench_now() - start;
      seconds += run_and_check(kernel);
   }
   return seconds;
}
