/* C11 atomics, and those of 64 bits and of floats. */
#include <stdio.h>

#include "run.h"

/* Older headers lack cl_ext_float_atomics. */
#ifndef CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT
#define CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT 0x4231
#define CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT 0x4232
#define CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT 0x4233
#endif

#define ITEMS 4096
#define GROUP 64

static void *
run_atomics(const char *source, const char *options, size_t size, const void *data)
{
   char all[256];
   snprintf(all, sizeof(all), "-cl-std=CL3.0 %s", options);
   return tf_run_kernel(tf_build_kernel(source, all), size, data, ITEMS, GROUP);
}

TF_TEST(orders_and_scopes_need_not_be_constants)
{
   const cl_int *out = run_atomics(
      "kernel void k(global atomic_int *out) {\n"
      "   int id = get_global_id(0);\n"
      "   memory_order orders[] = {memory_order_relaxed, memory_order_acquire,\n"
      "      memory_order_release, memory_order_acq_rel, memory_order_seq_cst};\n"
      "   memory_scope scope = id % 2 ? memory_scope_device : memory_scope_all_devices;\n"
      "   atomic_fetch_add_explicit(out, 1, orders[id % 5], scope);\n"
      "   atomic_work_item_fence(id % 3 ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE,\n"
      "                          orders[id % 5], scope);\n"
      "   work_group_barrier(get_group_id(0) % 2 ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE,\n"
      "                      memory_scope_all_devices);\n"
      "   atomic_fetch_max_explicit(out + 1, id, memory_order_seq_cst, memory_scope_all_devices);\n"
      "   atomic_fetch_sub(out + 2, 2);\n"
      "   if (!atomic_flag_test_and_set((global atomic_flag *)out + 3)) atomic_fetch_add(out + 4, 1);\n"
      "}",
      "", 5 * sizeof(cl_int), NULL);
   TF_CHECK_EQ(out[0], ITEMS);
   TF_CHECK_EQ(out[1], ITEMS - 1);
   TF_CHECK_EQ(out[2], -2 * ITEMS);
   TF_CHECK_EQ(out[4], 1);
}

TF_TEST(the_last_group_sees_what_the_others_released)
{
   const cl_int *out = run_atomics(
      "kernel void k(global int *out) {\n"
      "   if (get_local_id(0)) return;\n"
      "   out[2 + get_group_id(0)] = get_group_id(0);\n"
      "   if (atomic_fetch_add_explicit((global atomic_int *)out, 1, memory_order_acq_rel) == 63)\n"
      "      for (int i = 0; i < 64; i++) out[1] += out[2 + i];\n"
      "}",
      "", (2 + ITEMS / GROUP) * sizeof(cl_int), NULL);
   TF_CHECK_EQ(out[1], 63 * 32);
}

TF_TEST(work_items_may_spin_on_a_lock)
{
   if (!tf_is_own_driver())
      tf_test_skip("Mesa's drivers run lanes in step");
   static const char *const locks[] = {
      "'-DLOCK=while (atomic_flag_test_and_set((atomic_flag *)a))' "
      "'-DUNLOCK=atomic_flag_clear((atomic_flag *)a)'",
      "'-DLOCK=for (int e = 0; !atomic_compare_exchange_weak(a, &e, 1); e = 0)' "
      "'-DUNLOCK=atomic_store(a, 0)'",
      "'-DLOCK=for (int mine = atomic_fetch_add(a + 1, 1); atomic_load(a) != mine;)' "
      "'-DUNLOCK=atomic_fetch_add(a, 1)'",
      "'-DLOCK=for (int e; e = atomic_load(a) & ~1, !atomic_compare_exchange_weak(a, &e, e | 1);)' "
      "'-DUNLOCK=atomic_fetch_add(a, 1)'",
      "'-DLOCK=for (int e; (e = atomic_load(a)) & 1 || !atomic_compare_exchange_weak(a, &e, e + 1);)' "
      "'-DUNLOCK=atomic_fetch_add(a, 1)'",
      "'-DLOCK=while (atomic_exchange(a, 1))' '-DUNLOCK=swap(a, 0)'",
      "'-DLOCK=while (swap(a, 1))' '-DUNLOCK=atomic_store(a, 0)'",
      "'-DLOCK=take(a);' '-DUNLOCK=atomic_store(a, 0)'",
   };
   for (unsigned i = 0; i < TF_COUNT(locks); i++) {
      const cl_int *out = run_atomics(
         "__attribute__((noinline)) int swap(atomic_int *a, int x) { return atomic_exchange(a, x); }\n"
         "__attribute__((noinline)) void take(atomic_int *a) { while (atomic_exchange(a, 1)) {} }\n"
         "void count(atomic_int *a, int *n, int step) { LOCK {} *n += step; UNLOCK; }\n"
         "kernel void k(global int *out) {\n"
         "   local int shared[3];\n"
         "   if (get_local_id(0) < 3) shared[get_local_id(0)] = 0;\n"
         "   barrier(CLK_LOCAL_MEM_FENCE);\n"
         "   count((atomic_int *)shared, shared + 2, 1);\n"
         "   barrier(CLK_LOCAL_MEM_FENCE);\n"
         "   if (get_local_id(0) < 4) count((atomic_int *)out, out + 2, shared[2]);\n"
         "}",
         locks[i], 3 * sizeof(cl_int), NULL);
      TF_CHECK_EQ(out[2], 4 * ITEMS);
   }
}

/* Many that try at once can keep each other out for ever, so there is one group. */
TF_TEST(work_items_may_spin_on_a_semaphore)
{
   tf_need_cpu_driver();
   const cl_int *out = tf_run("kernel void k(global int *x) {\n"
                              "   while (atomic_dec(x) <= 0) atomic_inc(x);\n"
                              "   atomic_inc(x + 1);\n"
                              "   atomic_inc(x);\n"
                              "}",
                              2 * sizeof(cl_int), (cl_int[]){2, 0}, 16, 16);
   TF_CHECK(out[0] == 2 && out[1] == 16);
}

/* Enough launches for `cpu` to try them on one thread too, while the other queue's come and go. */
TF_TEST(scattered_atomics_lose_nothing_over_many_launches)
{
   enum {
      CELLS = 64,
      RANGE = 4096,
      LAUNCHES = 200
   };
   cl_kernel kernel = tf_build_kernel(
      "kernel void k(global uint *counts) {\n"
      "   uint cell = get_global_id(0) * get_global_id(0) / 3 % 2 * 32 + get_global_id(0) * 7 % 32;\n"
      "   atomic_inc(&counts[cell]);\n"
      "}",
      "");
   cl_mem counts = tf_buffer(CELLS * sizeof(cl_uint), (cl_uint[CELLS]){0});
   TF_SET_ARG(kernel, 0, counts);
   cl_command_queue queues[] = {
      tf_queue(), TF_CREATE(clCreateCommandQueueWithProperties, tf_context(), tf_device(), NULL)};
   for (unsigned i = 0; i < LAUNCHES; i++) {
      cl_command_queue queue = queues[tf_is_own_driver() && i % 4 == 0];
      TF_OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){RANGE}, NULL, 0, NULL, NULL));
      TF_OK(clFlush(queue));
   }
   TF_OK(clFinish(queues[1]));
   cl_uint expected[CELLS] = {0};
   for (unsigned i = 0; i < RANGE; i++)
      expected[i * i / 3 % 2 * 32 + i * 7 % 32] += LAUNCHES;
   TF_CHECK(!memcmp(tf_read(counts), expected, sizeof(expected)));
   TF_OK(clReleaseCommandQueue(queues[1]));
   TF_OK(clReleaseMemObject(counts));
   TF_OK(clReleaseKernel(kernel));
}

TF_TEST(atomics_take_64_bits)
{
   tf_need_extension("cl_khr_int64_extended_atomics");
   const cl_long *out = run_atomics(
      "kernel void k(global long *out) {\n"
      "   local long sum;\n"
      "   long wide = (long)get_global_id(0) << 32;\n"
      "   if (get_local_id(0) == 0) atom_xchg(&sum, 0);\n"
      "   barrier(CLK_LOCAL_MEM_FENCE);\n"
      "   atom_add(&sum, wide + 1);\n"
      "   barrier(CLK_LOCAL_MEM_FENCE);\n"
      "   if (get_local_id(0) == 0) atomic_fetch_add((global atomic_long *)out, sum);\n"
      "   atom_min(out + 1, -wide);\n"
      "   atom_or(out + 2, wide);\n"
      "   for (long old = 0, seen; (seen = atom_cmpxchg(out + 3, old, old + (1l << 33))) != old;)\n"
      "      old = seen;\n"
      "}",
      "", 4 * sizeof(cl_long), NULL);
   TF_CHECK_EQ(out[0], ((cl_long)ITEMS * (ITEMS - 1) << 31) + ITEMS);
   TF_CHECK_EQ(out[1], -((cl_long)(ITEMS - 1) << 32));
   TF_CHECK_EQ(out[2], (cl_long)(ITEMS - 1) << 32);
   TF_CHECK_EQ(out[3], (cl_long)ITEMS << 33);
}

/* Cells 0 and 16 share a lock where there are locks, and the argument lies behind those. */
TF_TEST(local_atomics_take_64_bits)
{
   tf_need_extension("cl_khr_int64_extended_atomics");
   cl_kernel kernel = tf_build_kernel(
      "kernel void k(global long *out, local long *given) {\n"
      "   local long cells[17];\n"
      "   int id = get_local_id(0);\n"
      "   long wide = (long)id << 32 | 0xffffffff;\n"
      "   if (id < 17) atomic_store((local atomic_long *)cells + id, 0);\n"
      "   given[id] = -1;\n"
      "   barrier(CLK_LOCAL_MEM_FENCE);\n"
      "   if (id % 3) atom_add(cells + id % 2 * 16, wide);\n"
      "   atom_min(cells + 1, -wide);\n"
      "   atom_max((local ulong *)cells + 2, (ulong)(id == 7 ? -wide : wide));\n"
      "   for (long old = 0, seen; (seen = atom_cmpxchg(cells + 3, old, old + wide)) != old;)\n"
      "      old = seen;\n"
      "   atom_add(cells + 4, atom_xchg(cells + 5, wide));\n"
      "   atom_xor(given + id / 2, wide);\n"
      "   barrier(CLK_LOCAL_MEM_FENCE);\n"
      "   if (id == 0) cells[6] = cells[4] + cells[5], cells[7] = given[0], cells[8] = given[63];\n"
      "   barrier(CLK_LOCAL_MEM_FENCE);\n"
      "   if (id < 17) out[id] = atomic_load((local atomic_long *)cells + id);\n"
      "}",
      "-cl-std=CL3.0");
   TF_OK(clSetKernelArg(kernel, 1, GROUP * sizeof(cl_long), NULL));
   const cl_long *out = tf_run_kernel(kernel, 17 * sizeof(cl_long), NULL, GROUP, GROUP);
   cl_long wide[GROUP], sums[2] = {0}, total = 0;
   for (cl_long id = 0; id < GROUP; id++) {
      total += wide[id] = id << 32 | UINT32_MAX;
      sums[id % 2] += id % 3 ? wide[id] : 0;
   }
   TF_CHECK_EQ(out[0], sums[0]);
   TF_CHECK_EQ(out[16], sums[1]);
   TF_CHECK_EQ(out[1], -wide[GROUP - 1]);
   TF_CHECK_EQ(out[2], -wide[7]);
   TF_CHECK_EQ(out[3], total);
   TF_CHECK_EQ(out[6], total);
   TF_CHECK_EQ(out[7], ~(wide[0] ^ wide[1]));
   TF_CHECK_EQ(out[8], -1);
}

/* The values are small integers, so any order gives the same sums. They come back as floats. */
static void
check_float_atomics(const char *type, cl_device_info query)
{
   if (!TF_QUERY(cl_bitfield, clGetDeviceInfo, tf_device(), query))
      tf_test_skip(type);
   cl_program program = tf_build(
      "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n"
      "#define JOIN(a, b) a##b\n#define ATOMIC(t) JOIN(atomic_, t)\n"
      "kernel void update(global ATOMIC(T) *a) {\n"
      "   local ATOMIC(T) sums[2];\n"
      "   int id = get_global_id(0);\n"
      "   if (get_local_id(0) < 2) atomic_store(&sums[get_local_id(0)], (T)0);\n"
      "   barrier(CLK_LOCAL_MEM_FENCE);\n"
      "   atomic_fetch_add_explicit(&sums[1], (T)0.25f, memory_order_relaxed);\n"
      "   barrier(CLK_LOCAL_MEM_FENCE);\n"
      "   if (get_local_id(0) == 0) atomic_fetch_add(a, atomic_exchange(&sums[1], (T)0));\n"
      "   if (id < 1000) atomic_fetch_sub(a + 1, (T)1);\n"
      "   atomic_fetch_max(a + 2, (T)(id % 777));\n"
      "   atomic_fetch_min(a + 3, id == 5 ? (T)NAN : (T)-(id % 555));\n"
      "   if (id < 40) atomic_fetch_add(a + 5, atomic_fetch_add(a + 4, (T)1));\n"
      "   atomic_fetch_add(a + 6 + id % 2, (T)0.5f);\n"
      "}\n"
      "kernel void read(global float *out, global ATOMIC(T) *a) {\n"
      "   out[get_global_id(0)] = atomic_load(a + get_global_id(0));\n"
      "}",
      type);
   static const float expected[] = {1024, -1000, 776, -554, 40, 780, 1024, 1024};
   cl_mem values = tf_buffer(TF_COUNT(expected) * sizeof(cl_double), NULL);
   cl_kernel update = TF_CREATE(clCreateKernel, program, "update");
   cl_kernel read = TF_CREATE(clCreateKernel, program, "read");
   TF_SET_ARG(update, 0, values);
   TF_SET_ARG(read, 1, values);
   tf_launch(update, ITEMS, GROUP);
   const float *out = tf_run_kernel(read, sizeof(expected), NULL, TF_COUNT(expected), 0);
   for (unsigned i = 0; i < TF_COUNT(expected); i++)
      TF_CHECK_MSG(out[i] == expected[i], "result %u is %g, not %g", i, out[i], expected[i]);
   TF_OK(clReleaseKernel(update));
   TF_OK(clReleaseMemObject(values));
   TF_OK(clReleaseProgram(program));
}

TF_TEST(floats_are_added_and_compared_atomically)
{
   check_float_atomics("-cl-std=CL3.0 -DT=float", CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT);
}

TF_TEST(doubles_are_added_and_compared_atomically)
{
   check_float_atomics("-cl-std=CL3.0 -DT=double", CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT);
}

TF_TEST(halves_are_added_and_compared_atomically)
{
   check_float_atomics("-cl-std=CL3.0 -DT=half", CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT);
}

/* Each value comes out once: to another work-item, or as what is left in its place. */
TF_TEST(exchanges_of_halves_lose_no_value)
{
   if (!TF_QUERY(cl_bitfield, clGetDeviceInfo, tf_device(),
                 CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT))
      tf_test_skip("no atomics on halves");
   enum {
      PLACES = 3
   };
   const cl_ushort *out = run_atomics(
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
      "kernel void k(global half *a) {\n"
      "   local atomic_half staged[2];\n"
      "   int id = get_global_id(0), first = get_local_id(0) == 0;\n"
      "   half value = as_half((ushort)(id + 1));\n"
      "   if (first) atomic_store(staged + 1, value);\n"
      "   barrier(CLK_LOCAL_MEM_FENCE);\n"
      "   if (!first) value = atomic_exchange(staged + 1, value);\n"
      "   barrier(CLK_LOCAL_MEM_FENCE);\n"
      "   if (first) value = atomic_load(staged + 1);\n"
      "   if (id % 7) value = atomic_exchange((global atomic_half *)a + id % 3, value);\n"
      "   a[4 + id] = value;\n"
      "}",
      "", (4 + ITEMS) * sizeof(cl_half), NULL);
   static unsigned counts[ITEMS + 1];
   for (unsigned i = 0; i < 4 + ITEMS; i++) {
      TF_CHECK(out[i] <= ITEMS);
      counts[out[i]]++;
   }
   TF_CHECK_EQ(out[PLACES], 0);
   for (unsigned value = 1; value <= ITEMS; value++)
      TF_CHECK_EQ(counts[value], 1);
}

/* Each addition alone is lost in rounding, though several together would not be. */
TF_TEST(each_atomic_addition_is_rounded)
{
   const float *out =
      run_atomics("kernel void k(global atomic_float *a) { atomic_fetch_add(a, 0.5f); }", "",
                  sizeof(float), &(float){0x1p24f});
   TF_CHECK(*out == 0x1p24f);
}

TF_TEST(atomic_additions_keep_denormals_if_the_device_does)
{
   if (!(TF_QUERY(cl_device_fp_config, clGetDeviceInfo, tf_device(), CL_DEVICE_SINGLE_FP_CONFIG) &
         CL_FP_DENORM))
      tf_test_skip("no denormals");
   const cl_uint *out = run_atomics("kernel void k(global atomic_float *a) {\n"
                                    "   atomic_fetch_add(a, as_float((int)get_global_id(0) % 2));\n"
                                    "}",
                                    "", sizeof(float), NULL);
   TF_CHECK_EQ(*out, ITEMS / 2);
}

/* Work-items add to four places by the given function, which returns what the place held. The
 * result has those places, and then the sum of all that it returned. */
static const cl_float *
add_by(const char *function, const char *term)
{
   char source[2048];
   snprintf(
      source, sizeof(source),
      "#define SWAP(old, new) as_float(atomic_cmpxchg((global int *)p, as_int(old), as_int(new)))\n"
      "float add(volatile global float *p, float term, global int *tries) { %s }\n"
      "kernel void k(global float *x) {\n"
      "   float old = add(x + get_global_id(0) %% 4, %s, (global int *)x + 5);\n"
      "   atomic_add((global int *)x + 4, (int)old);\n"
      "}",
      function, term);
   return tf_run(source, 6 * sizeof(cl_float), NULL, 4096, 0);
}

static cl_uint
bits_of(const cl_float *value)
{
   cl_uint bits;
   memcpy(&bits, value, sizeof(bits));
   return bits;
}

static const char *const additions[] = {
   "float old; do old = *p; while (as_int(SWAP(old, old + term)) != as_int(old)); return old;",
   "float old, seen = *p; do seen = (old = seen, SWAP(old, term + old)); while (as_int(seen) != as_int(old));"
   "return seen;",
   "float old = 7, sum, seen; while ((seen = SWAP(old, sum = old + term)) != old) old = seen;"
   "return sum - term;",
   "float old = *p, seen = SWAP(old, old + term); if (as_int(seen) == as_int(old)) return old;"
   "do seen = (old = seen, SWAP(old, old + term)); while (as_int(seen) != as_int(old)); return old;",
};

TF_TEST(floats_are_added_by_swaps)
{
   for (unsigned i = 0; i < TF_COUNT(additions); i++) {
      const cl_float *x = add_by(additions[i], "1");
      TF_CHECK_MSG(x[0] == 1024 && x[3] == 1024, "way %u", i);
      /* Debian 12's lavapipe loses what a loop's last round has loaded. */
      if (!strstr(TF_QUERY_STRING(clGetDeviceInfo, tf_device(), CL_DEVICE_NAME), "MESA_LLVMPIPE"))
         TF_CHECK_MSG(bits_of(x + 4) == 4 * 1024 * 1023 / 2, "way %u", i);
   }
   const cl_float *x = add_by(
      "while ((term = atomic_xchg(p, atomic_xchg(p, 0.0f) + term)) != 0.0f); return 0;", "2");
   TF_CHECK(x[0] == 2048 && x[3] == 2048);
   x = add_by(
      "float old = *p, seen = SWAP(old, old + term); if (as_int(seen) != as_int(old))"
      "do seen = (old = seen, SWAP(old, old + term)); while (as_int(seen) != as_int(old)); return 0;",
      "3");
   TF_CHECK(x[0] == 3072 && x[3] == 3072);
}

TF_TEST(such_sums_keep_denormals)
{
   if (!(TF_QUERY(cl_device_fp_config, clGetDeviceInfo, tf_device(), CL_DEVICE_SINGLE_FP_CONFIG) &
         CL_FP_DENORM))
      tf_test_skip("no denormals");
   TF_CHECK_EQ(bits_of(add_by(additions[1], "as_float(3)")), 3 * 1024);
}

TF_TEST(other_loops_of_swaps_keep_their_meaning)
{
   const cl_float *x =
      add_by("float old; do old = *p;"
             "while (as_int(SWAP(old, fmax(old, term))) != as_int(old)); return 0;",
             "get_global_id(0)");
   TF_CHECK(x[0] == 4092 && x[3] == 4095);
   /* The term depends on the place. */
   x = add_by("float old; do old = *p;"
              "while (as_int(SWAP(old, old + (old < 100 ? term : 0))) != as_int(old)); return 0;",
              "1");
   TF_CHECK(x[0] == 100 && x[3] == 100);
   /* The first guess is wrong, and each attempt is counted. */
   x = add_by(
      "float old, seen = -1; do { atomic_inc(tries); seen = (old = seen, SWAP(old, old + term)); }"
      "while (as_int(seen) != as_int(old)); return 0;",
      "1");
   TF_CHECK(x[0] == 1024 && bits_of(x + 5) >= 2 * 4096);
}

TF_TEST(a_place_is_empty_between_two_exchanges)
{
   const cl_float *x = tf_run("kernel void k(global float *p) {\n"
                              "   float term = 1, old;\n"
                              "   do {\n"
                              "      old = atomic_xchg(p, 0.0f);\n"
                              "      term = atomic_xchg(p, old + (term + p[get_global_id(0)]));\n"
                              "   } while (term != 0.0f);\n"
                              "}",
                              sizeof(cl_float), &(cl_float){10}, 1, 1);
   TF_CHECK_EQ(*x, 11);
}

/* A GPU's plain load may find a stale value in its cache. */
TF_TEST(a_term_may_read_the_place_by_an_index)
{
   tf_need_cpu_driver();
   const cl_float *x =
      add_by("float old; do old = *p; while (as_int(SWAP(old, old +"
             "(((global float *)p)[*tries] < 100 ? term : 0))) != as_int(old)); return 0;",
             "1");
   TF_CHECK(x[0] == 100 && x[3] == 100);
}
