/* Shared virtual memory. Tests whose names start with bytes_ run no kernel. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"

#define COUNT 4096
#define SIZE (COUNT * sizeof(int))

static void *
allocate(cl_svm_mem_flags flags, size_t size)
{
   tf_require_svm(flags & CL_MEM_SVM_ATOMICS             ? CL_DEVICE_SVM_ATOMICS
                  : flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER
                                                         : CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
   void *pointer = clSVMAlloc(tf_context(), flags, size, 0);
   TF_CHECK(pointer && (uintptr_t)pointer % 128 == 0);
   return pointer;
}

static void
map(void *pointer, size_t size, cl_map_flags flags)
{
   TF_OK(clEnqueueSVMMap(tf_queue(), CL_TRUE, flags, pointer, size, 0, NULL, NULL));
}

static void
unmap(void *pointer)
{
   TF_OK(clEnqueueSVMUnmap(tf_queue(), pointer, 0, NULL, NULL));
}

static void
release(void *pointer)
{
   TF_OK(clEnqueueSVMFree(tf_queue(), 1, &pointer, NULL, NULL, 0, NULL, NULL));
}

static int *
counting_numbers(void)
{
   int *numbers = allocate(0, SIZE);
   map(numbers, SIZE, CL_MAP_WRITE_INVALIDATE_REGION);
   for (int i = 0; i < COUNT; i++)
      numbers[i] = i;
   unmap(numbers);
   return numbers;
}

TF_TEST(bytes_are_copied_filled_and_mapped)
{
   int *a = counting_numbers(), *b = allocate(0, SIZE), *host = tf_scratch(SIZE);
   TF_OK(clEnqueueSVMMemFill(tf_queue(), b, (int[]){-1, -2}, 8, SIZE, 0, NULL, NULL));
   TF_OK(clEnqueueSVMMemcpy(tf_queue(), CL_FALSE, b + 3, a + 100, 40, 0, NULL, NULL));
   TF_OK(clEnqueueSVMMemcpy(tf_queue(), CL_TRUE, b + 20, &(int){77}, 4, 0, NULL, NULL));
   map(b + 30, 8, CL_MAP_READ | CL_MAP_WRITE);
   b[31] += b[30];
   unmap(b + 30);
   TF_OK(clEnqueueSVMMigrateMem(tf_queue(), 1, (const void *[]){b + 1}, (size_t[]){4},
                                CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL));
   TF_OK(clEnqueueSVMMemcpy(tf_queue(), CL_TRUE, host, b, SIZE, 0, NULL, NULL));
   for (int i = 0; i < COUNT; i++)
      TF_CHECK_EQ(host[i], i >= 3 && i < 13 ? 97 + i : i == 20 ? 77 : i == 31 ? -3 : -1 - i % 2);
   release(a);
   release(b);
}

TF_TEST(bytes_of_a_large_map_go_both_ways)
{
   const size_t size = 1 << 20, skipped = 1001, mapped = size / 2;
   uint8_t *bytes = allocate(0, size), *host = tf_scratch(size);
   TF_OK(clEnqueueSVMMemFill(tf_queue(), bytes, &(uint8_t){7}, 1, size, 0, NULL, NULL));
   map(bytes + skipped, mapped, CL_MAP_READ | CL_MAP_WRITE);
   for (size_t i = skipped; i < skipped + mapped; i++)
      bytes[i] += i % 199;
   unmap(bytes + skipped);
   TF_OK(clEnqueueSVMMemcpy(tf_queue(), CL_TRUE, host, bytes, size, 0, NULL, NULL));
   for (size_t i = 0; i < size; i++)
      TF_CHECK_EQ(host[i], 7 + (i - skipped < mapped ? i % 199 : 0));
   release(bytes);
}

TF_TEST(bytes_of_many_allocations_stay_apart)
{
   uint8_t *blocks[60];
   for (unsigned round = 0; round < 2; round++) {
      for (unsigned i = 0; i < TF_COUNT(blocks); i++) {
         size_t size = ((size_t)1 << i % 26) + i;
         blocks[i] = allocate(0, size);
         TF_OK(clEnqueueSVMMemFill(tf_queue(), blocks[i], &(uint8_t){i + round}, 1, size, 0, NULL,
                                   NULL));
      }
      for (unsigned i = 0; i < TF_COUNT(blocks); i++) {
         size_t size = ((size_t)1 << i % 26) + i;
         map(blocks[i], size, CL_MAP_READ);
         TF_CHECK(blocks[i][0] == i + round && blocks[i][size - 1] == i + round);
         unmap(blocks[i]);
         release(blocks[i]);
      }
      TF_OK(clFinish(tf_queue()));
   }
}

TF_TEST(bytes_are_shared_with_a_buffer)
{
   int *numbers = counting_numbers();
   cl_mem buffer = TF_CREATE(clCreateBuffer, tf_context(), CL_MEM_USE_HOST_PTR, 512, numbers + 32);
   cl_mem part = TF_CREATE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                           &(cl_buffer_region){128, 16});
   TF_CHECK(TF_QUERY(cl_bool, clGetMemObjectInfo, part, CL_MEM_USES_SVM_POINTER));
   TF_CHECK_EQ(TF_QUERY(size_t, clGetMemObjectInfo, buffer, CL_MEM_OFFSET), 0);
   TF_CHECK_EQ(TF_QUERY(size_t, clGetMemObjectInfo, part, CL_MEM_OFFSET), 128);
   TF_CHECK(TF_QUERY(void *, clGetMemObjectInfo, part, CL_MEM_HOST_PTR) == numbers + 64);
   TF_CHECK_EQ(((int *)tf_read(part))[1], 65);
   TF_OK(clEnqueueFillBuffer(tf_queue(), part, &(int){-5}, 4, 0, 16, 0, NULL, NULL));
   map(numbers, SIZE, CL_MAP_READ);
   TF_CHECK(numbers[63] == 63 && numbers[64] == -5 && numbers[68] == 68);
   unmap(numbers);
   TF_OK(clReleaseMemObject(part));
   TF_OK(clReleaseMemObject(buffer));
   release(numbers);
}

TF_TEST(bytes_beyond_the_rules_are_refused)
{
   char *block = allocate(0, 256), host[512];
   TF_CHECK(!clSVMAlloc(tf_context(), 0, 0, 0) && !clSVMAlloc(tf_context(), 0, 4, 3));
   TF_CHECK(!clSVMAlloc(tf_context(), CL_MEM_SVM_ATOMICS, 4, 0));
   TF_CHECK(!clSVMAlloc(tf_context(), 0, SIZE_MAX / 2, 0));
   TF_CHECK_EQ(clEnqueueSVMMemcpy(tf_queue(), CL_TRUE, block, block + 8, 9, 0, NULL, NULL),
               CL_MEM_COPY_OVERLAP);
   TF_CHECK_EQ(clEnqueueSVMMemcpy(tf_queue(), CL_TRUE, block + 1, host, 256, 0, NULL, NULL),
               CL_INVALID_VALUE);
   TF_CHECK_EQ(clEnqueueSVMMemFill(tf_queue(), block + 2, host, 4, 4, 0, NULL, NULL),
               CL_INVALID_VALUE);
   TF_REFUSE(CL_INVALID_BUFFER_SIZE, clCreateBuffer, tf_context(), CL_MEM_USE_HOST_PTR, 257, block);
   clSVMFree(tf_context(), block);
}

static void CL_CALLBACK
free_and_count(cl_command_queue queue, cl_uint count, void *pointers[], void *freed)
{
   for (cl_uint i = 0; i < count; i++, ++*(int *)freed)
      clSVMFree(tf_context(), pointers[i]);
}

TF_TEST(bytes_are_freed_by_a_callback_in_turn)
{
   void *pointers[] = {allocate(0, 4), allocate(0, 4)};
   cl_event gate = TF_CREATE(clCreateUserEvent, tf_context());
   int freed = 0;
   TF_OK(clEnqueueSVMFree(tf_queue(), 2, pointers, free_and_count, &freed, 1, &gate, NULL));
   TF_OK(clFlush(tf_queue()));
   TF_CHECK_EQ(freed, 0);
   TF_OK(clSetUserEventStatus(gate, CL_COMPLETE));
   TF_OK(clFinish(tf_queue()));
   TF_CHECK_EQ(freed, 2);
   TF_OK(clReleaseEvent(gate));
}

/* Code for aligned arguments would merge the four loads. */
TF_TEST(arguments_point_anywhere_inside)
{
   int *in = counting_numbers(), *out = allocate(0, SIZE);
   cl_kernel kernel = tf_build_kernel("kernel void k(global int *out, global const int *in) {\n"
                                      "   int i = get_global_id(0), j = 4 * (i - 100);\n"
                                      "   out[i] = in[j] + in[j + 1] + in[j + 2] + in[j + 3];\n"
                                      "}",
                                      NULL);
   for (int shift = 0; shift < 3; shift++) {
      TF_OK(clSetKernelArgSVMPointer(kernel, 0, out + shift));
      TF_OK(clSetKernelArgSVMPointer(kernel, 1, in + 512 + shift));
      tf_launch(kernel, 256, 0);
      map(out, SIZE, CL_MAP_READ);
      for (int i = 0; i < 256; i++)
         TF_CHECK_EQ(out[i + shift], 4 * (512 + shift + 4 * (i - 100)) + 6);
      unmap(out);
   }
   TF_OK(clReleaseKernel(kernel));
   release(in);
   release(out);
}

struct node {
   struct node *next;
   long value;
};

TF_TEST(kernels_follow_a_list_through_two_allocations)
{
   struct node *halves[] = {allocate(0, SIZE), allocate(0, SIZE)};
   map(halves[0], SIZE, CL_MAP_WRITE);
   map(halves[1], SIZE, CL_MAP_WRITE);
   for (int i = 0; i < 200; i++)
      halves[i % 2][i / 2] = (struct node){i < 199 ? &halves[(i + 1) % 2][(i + 1) / 2] : NULL, i};
   unmap(halves[0]);
   unmap(halves[1]);
   cl_kernel original = tf_build_kernel("struct node { global struct node *next; long value; };\n"
                                        "kernel void k(global struct node *n) {\n"
                                        "   for (long sum = 0; n; n = n->next)\n"
                                        "      n->value = sum += n->value;\n"
                                        "}",
                                        NULL);
   TF_OK(clSetKernelArgSVMPointer(original, 0, halves[0]));
   TF_OK(clSetKernelExecInfo(original, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void *),
                             (void *[]){halves[1] + 5}));
   cl_kernel kernel = TF_CREATE(clCloneKernel, original);
   TF_OK(clReleaseKernel(original));
   tf_launch(kernel, 1, 1);
   for (int half = 0; half < 2; half++) {
      map(halves[half], SIZE, CL_MAP_READ);
      for (int i = half; i < 200; i += 2)
         TF_CHECK_EQ(halves[half][i / 2].value, i * (i + 1) / 2);
      unmap(halves[half]);
      release(halves[half]);
   }
   TF_OK(clReleaseKernel(kernel));
}

TF_TEST(a_followed_pointer_may_lead_into_an_argument)
{
   int *numbers = counting_numbers(), **table = allocate(0, sizeof(int *));
   TF_OK(clEnqueueSVMMemcpy(tf_queue(), CL_TRUE, (void *)table, (void *)&numbers, sizeof(int *), 0,
                            NULL, NULL));
   cl_kernel kernel = tf_build_kernel("kernel void k(global int *a, global const ulong *table) {\n"
                                      "   global int *same = (global int *)table[0];\n"
                                      "   int i = get_global_id(0), before = a[i];\n"
                                      "   same[i] = before + 1;\n"
                                      "   same[i] = a[i] + before;\n"
                                      "}",
                                      NULL);
   TF_OK(clSetKernelArgSVMPointer(kernel, 0, numbers));
   TF_OK(clSetKernelArgSVMPointer(kernel, 1, (void *)table));
   tf_launch(kernel, COUNT, 0);
   map(numbers, SIZE, CL_MAP_READ);
   for (int i = 0; i < COUNT; i++)
      TF_CHECK_EQ(numbers[i], 2 * i + 1);
   unmap(numbers);
   TF_OK(clReleaseKernel(kernel));
   release(numbers);
   release((void *)table);
}

TF_TEST(kernels_use_any_memory_of_the_host)
{
   tf_require_svm(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
   int on_stack[COUNT + 1], *on_heap = tf_scratch(SIZE);
   for (int i = 0; i <= COUNT; i++)
      on_stack[i] = 3 * i;
   cl_kernel kernel = tf_build_kernel("typedef struct { global int *p; } box;\n"
                                      "kernel void k(global int *in, box out) {\n"
                                      "   out.p[get_global_id(0)] = in[get_global_id(0)] + 1;\n"
                                      "}",
                                      NULL);
   TF_OK(clSetKernelArgSVMPointer(kernel, 0, on_stack + 1));
   TF_SET_ARG(kernel, 1, on_heap);
   tf_launch(kernel, COUNT, 0);
   TF_OK(clFinish(tf_queue()));
   for (int i = 0; i < COUNT; i++)
      TF_CHECK_EQ(on_heap[i], 3 * i + 4);
   TF_OK(clReleaseKernel(kernel));
}

/* The first launches end at once, which must not tempt the last onto the enqueuing thread. Nor may
 * the kernel read the message before it has seen the flag. */
TF_TEST(a_kernel_polls_the_host)
{
   const cl_svm_mem_flags flags = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
   atomic_int *words = allocate(flags, 3 * sizeof(int));
   int *message = allocate(flags, sizeof(int));
   cl_kernel kernel = tf_build_kernel("kernel void k(global int *words, global int *message) {\n"
                                      "   int before = *message;\n"
                                      "   atomic_xchg(&words[1], before);\n"
                                      "   while (!atomic_add(&words[0], 0));\n"
                                      "   mem_fence(CLK_GLOBAL_MEM_FENCE);\n"
                                      "   atomic_xchg(&words[2], *message - before);\n"
                                      "}",
                                      NULL);
   TF_OK(clSetKernelArgSVMPointer(kernel, 0, (void *)words));
   TF_OK(clSetKernelArgSVMPointer(kernel, 1, message));
   words[0] = *message = 1;
   for (int i = 0; i < 20; i++) {
      tf_launch(kernel, 1, 1);
      TF_OK(clFinish(tf_queue()));
   }
   words[0] = words[1] = 0;
   tf_launch(kernel, 1, 1);
   TF_OK(clFlush(tf_queue()));
   while (!words[1])
      ;
   *message = 43;
   words[0] = 1;
   TF_OK(clFinish(tf_queue()));
   TF_CHECK_EQ(words[2], 42);
   TF_OK(clReleaseKernel(kernel));
   clSVMFree(tf_context(), (void *)words);
   clSVMFree(tf_context(), message);
}
