/* Random calls, valid and not, from several threads to two devices. SEQUENCE_SEED and
 * SEQUENCE_STEPS choose another run. A seed fixes each thread's calls, but not how they mingle. */
#include <pthread.h>
#include <unistd.h>

#include "actor.h"
#include "second_device.h"

#define ACTOR_COUNT 4

static const char source[] =
   "kernel void mix_in(global uchar *p, uint x) { p[get_global_id(0)] = p[get_global_id(0)] * 3 + x; }\n"
   "kernel void paint(write_only image2d_t to, uint4 colour) {\n"
   "   write_imageui(to, (int2)(get_global_id(0), get_global_id(1)), colour);\n"
   "}\n";

static action *const actions[] = {
   write_buffer,
   read_buffer,
   read_buffer,
   read_buffer,
   fill_buffer,
   copy_buffer,
   map_buffer,
   migrate_buffer,
   mix_buffer,
   mix_buffer,
   replace_sub_buffer,
   write_box,
   read_box,
   read_box,
   fill_image,
   copy_image,
   map_image,
   paint_image,
   hold_up,
   fail_on_the_side,
   mark,
   call_back,
   misuse,
};

void
require(const struct actor *a, bool condition, const char *what, int detail)
{
   if (condition)
      return;
   fprintf(stderr, "seed %u, thread %u, step %u: wrong (%d): %s\n", a->stage->seed, a->index,
           a->step, detail, what);
   _exit(EXIT_FAILURE);
}

size_t
below(struct actor *a, size_t limit)
{
   return rand_r(&a->random) % limit;
}

/* Half of the objects live in the application's memory, at an odd place. */
static void
create_objects(struct actor *a)
{
   static const size_t sizes[2][3] = {{33, 29, 1}, {13, 10, 7}};
   static const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
   const struct stage *stage = a->stage;
   cl_mem_flags flags = a->index % 2 ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
   a->buffers[0].mem = TF_CREATE(clCreateBuffer, stage->context, flags, REGION_SIZE,
                                 (char *)tf_scratch(REGION_SIZE) + 1);
   a->buffers[1].mem = TF_CREATE(clCreateSubBuffer, stage->buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                 &(cl_buffer_region){(size_t)a->index * REGION_SIZE, REGION_SIZE});
   for (unsigned i = 0; i < 2; i++) {
      a->buffers[i] = a->buffers[2 + i] =
         (struct buffer){a->buffers[i].mem, a->models[i], REGION_SIZE};
      TF_OK(clRetainMemObject(a->buffers[i].mem));
      const cl_image_desc shape = {i ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D, sizes[i][0],
                                   sizes[i][1], sizes[i][2]};
      memcpy(a->images[i].size, sizes[i], sizeof(sizes[i]));
      a->images[i].mem =
         TF_CREATE(clCreateImage, stage->context, flags, &format, &shape, tf_scratch(REGION_SIZE));
   }
}

static void
init_actor(struct actor *a, const struct stage *stage, unsigned index)
{
   a->stage = stage;
   a->index = index;
   a->random = stage->seed * ACTOR_COUNT + index;
   create_objects(a);
   for (unsigned i = 0; i < 2; i++) {
      TF_OK(clRetainCommandQueue(a->queues[i] = stage->queues[i]));
      a->queues[2 + i] = TF_CREATE(clCreateCommandQueue, stage->context, stage->devices[i],
                                   CL_QUEUE_PROFILING_ENABLE);
      a->queues[4 + i] = TF_CREATE(clCreateCommandQueue, stage->context, stage->devices[i],
                                   CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
   }
   if (stage->program) {
      a->mix = TF_CREATE(clCreateKernel, stage->program, "mix_in");
      a->paint = TF_CREATE(clCreateKernel, stage->program, "paint");
   }
   a->queue = a->queues[0];
   TF_OK(clEnqueueMarkerWithWaitList(a->queue, 0, NULL, &a->last));
}

static void
finish_actor(struct actor *a)
{
   TF_OK(clReleaseEvent(a->last));
   for (unsigned i = 0; i < TF_COUNT(a->queues); i++)
      TF_OK(clReleaseCommandQueue(a->queues[i]));
   for (unsigned i = 0; i < TF_COUNT(a->buffers); i++)
      TF_OK(clReleaseMemObject(a->buffers[i].mem));
   for (unsigned i = 0; i < TF_COUNT(a->images); i++)
      TF_OK(clReleaseMemObject(a->images[i].mem));
   if (a->mix)
      TF_OK(clReleaseKernel(a->mix) | clReleaseKernel(a->paint));
}

static void *
act(void *data)
{
   struct actor *a = data;
   for (; a->step < a->stage->steps; a->step++) {
      if (below(a, 3) == 0)
         a->queue = a->queues[below(a, TF_COUNT(a->queues))];
      actions[below(a, TF_COUNT(actions))](a);
   }
   settle(a);
   return NULL;
}

static unsigned
setting(const char *name, unsigned otherwise)
{
   const char *text = getenv(name);
   return text ? strtoul(text, NULL, 10) : otherwise;
}

static void
perform(bool has_kernels)
{
   struct stage stage = {.seed = setting("SEQUENCE_SEED", 1) + has_kernels,
                         .steps = setting("SEQUENCE_STEPS", 2000)};
   TF_OK(clGetDeviceIDs(tf_platform(), CL_DEVICE_TYPE_ALL, 2, stage.devices, NULL));
   TF_CHECK(stage.devices[0] == tf_device() && stage.devices[1]);
   stage.context = TF_CREATE(clCreateContext, NULL, 2, stage.devices, NULL, NULL);
   const size_t size = (size_t)ACTOR_COUNT * REGION_SIZE;
   stage.buffer =
      TF_CREATE(clCreateBuffer, stage.context, CL_MEM_COPY_HOST_PTR, size, tf_scratch(size));
   for (unsigned i = 0; i < 2; i++)
      stage.queues[i] = TF_CREATE(clCreateCommandQueue, stage.context, stage.devices[i], 0);
   if (has_kernels) {
      stage.program =
         TF_CREATE(clCreateProgramWithSource, stage.context, 1, &(const char *){source}, NULL);
      TF_OK(clBuildProgram(stage.program, 0, NULL, "", NULL, NULL));
   }

   struct actor *actors = tf_scratch(ACTOR_COUNT * sizeof(*actors));
   pthread_t threads[ACTOR_COUNT];
   for (unsigned i = 0; i < ACTOR_COUNT; i++)
      init_actor(&actors[i], &stage, i);
   for (unsigned i = 0; i < ACTOR_COUNT; i++)
      TF_CHECK_EQ(pthread_create(&threads[i], NULL, act, &actors[i]), 0);
   for (unsigned i = 0; i < ACTOR_COUNT; i++)
      pthread_join(threads[i], NULL);

   const uint8_t *all = tf_scratch(size);
   TF_OK(clEnqueueReadBuffer(stage.queues[0], stage.buffer, CL_TRUE, 0, size, (void *)all, 0, NULL,
                             NULL));
   for (size_t i = 0; i < ACTOR_COUNT; i++) {
      TF_CHECK(memcmp(all + i * REGION_SIZE, actors[i].models[1], REGION_SIZE) == 0);
      finish_actor(&actors[i]);
   }
   if (has_kernels)
      TF_OK(clReleaseProgram(stage.program));
   TF_OK(clReleaseCommandQueue(stage.queues[0]) | clReleaseCommandQueue(stage.queues[1]));
   TF_OK(clReleaseMemObject(stage.buffer));
   TF_OK(clReleaseContext(stage.context));
}

TF_TEST(transfers_match_the_model)
{
   perform(false);
}

TF_TEST(transfers_and_kernels_match_the_model)
{
   perform(true);
}
