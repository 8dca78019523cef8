/* The driver beside whatever else is in the process. Each test runs in a child. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <glob.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../kernels/run.h"
#include "../programs/programs.h"
#include "files.h"
#include "text.h"

/* The time keeps it out of the cache. */
static void
build_and_run(void)
{
   const char *source = tf_text(STORE("sizeof(__TIME__) + %d"), getpid());
   TF_CHECK_EQ(result_of(tf_build(source, NULL)), 9 + getpid());
}

/* Other copies of Mesa, and the application's children, would heed a variable that we set. */
TF_TEST_IN_CHILD(the_environment_and_the_locale_stay)
{
   TF_CHECK(setlocale(LC_ALL, "C.UTF-8"));
   const char *before = "";
   for (char **variable = environ; *variable; variable++)
      before = tf_text("%s\n%s", before, *variable);
   build_and_run();
   for (char **variable = environ; *variable; variable++)
      TF_CHECK_MSG(strstr(before, *variable) || strstr(*variable, "CUDA"), "%s is new", *variable);
   TF_CHECK_STR(setlocale(LC_ALL, NULL), "C.UTF-8");
   TF_CHECK(uselocale(NULL) == LC_GLOBAL_LOCALE);
}

static volatile sig_atomic_t has_heard;

static void
hear(int signal)
{
   has_heard = true;
}

TF_TEST_IN_CHILD(the_compiler_is_no_child_and_keeps_no_descriptor)
{
   int ends[2];
   TF_CHECK(signal(SIGCHLD, hear) != SIG_ERR && pipe2(ends, O_NONBLOCK) == 0);
   build_and_run();
   TF_CHECK(close(ends[1]) == 0 && read(ends[0], &(char){0}, 1) == 0);
   TF_OK(clUnloadPlatformCompiler(tf_platform()));
   TF_CHECK(wait(NULL) < 0 && errno == ECHILD && !has_heard);
}

TF_TEST_IN_CHILD(the_applications_traps_and_rounding_do_not_reach_a_kernel)
{
   cl_program program = tf_build(STORE("as_int(1.0f / (*out + 3)) + isinf(1.0f / *out)"), NULL);
   cl_int expected = run(program);
   TF_OK(clReleaseProgram(program));
   program = tf_build(STORE("isinf(1.0f / *out) + as_int(1.0f / (*out + 3))"), NULL);
   tf_need_cpu_driver();
   fesetround(FE_DOWNWARD);
   feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
   TF_CHECK_EQ(result_of(program), expected);
   TF_CHECK_EQ(fegetexcept(), FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
}

static const char *library_path;

static void
run_beside_llvm(void)
{
   void *library = dlopen(library_path, RTLD_NOW | RTLD_GLOBAL);
   TF_CHECK_MSG(library, "%s", dlerror());
   void *(*create)(void) = dlsym(library, "LLVMContextCreate");
   void (*dispose)(void *) = dlsym(library, "LLVMContextDispose");
   void *context = create();
   build_and_run();
   dispose(context);
   dispose(create());
}

TF_TEST(the_application_may_have_any_llvm)
{
   glob_t paths;
   if (glob("/usr/lib/*-linux-gnu/libLLVM-*.so.1", 0, NULL, &paths))
      tf_test_skip("no LLVM is installed");
   for (size_t i = 0; i < paths.gl_pathc; i++) {
      library_path = paths.gl_pathv[i];
      tf_test_in_child(run_beside_llvm);
   }
   globfree(&paths);
}

static void
build_on(cl_platform_id platform)
{
   cl_device_id device;
   TF_OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
   cl_context context = TF_CREATE(clCreateContext, NULL, 1, &device, NULL, NULL);
   cl_command_queue queue = TF_CREATE(clCreateCommandQueue, context, device, 0);
   const char *source = tf_text(STORE("%d"), getpid());
   cl_program program = TF_CREATE(clCreateProgramWithSource, context, 1, &source, NULL);
   TF_OK(build(program, NULL));
   cl_kernel kernel = TF_CREATE(clCreateKernel, program, "k");
   cl_mem out = TF_CREATE(clCreateBuffer, context, 0, sizeof(cl_int), NULL);
   cl_int result;
   TF_SET_ARG(kernel, 0, out);
   TF_OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
   TF_OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof(result), &result, 0, NULL, NULL));
   TF_CHECK_EQ(result, getpid());
   TF_OK(clReleaseMemObject(out) | clReleaseKernel(kernel) | clReleaseProgram(program) |
         clReleaseCommandQueue(queue) | clReleaseContext(context));
}

TF_TEST_IN_CHILD(pocl_and_its_llvm_may_be_loaded_too)
{
   const char *pocl = "/etc/OpenCL/vendors/pocl.icd";
   if (access(pocl, R_OK))
      tf_test_skip("PoCL is not installed");
   TF_CHECK(tf_enter_scratch_folder());
   TF_OK(symlink(pocl, "pocl.icd"));
   TF_OK(symlink(tf_text("%s/trefoil.icd", getenv("OCL_ICD_VENDORS")), "trefoil.icd"));
   TF_OK(setenv("OCL_ICD_VENDORS", "./", true));
   cl_platform_id platforms[2];
   cl_uint count;
   TF_OK(clGetPlatformIDs(2, platforms, &count));
   TF_CHECK_EQ(count, 2);
   for (unsigned i = 0; i < 3; i++)
      build_on(platforms[i % 2]);
}

static cl_mem shared;
static cl_kernel kernel;
static _Atomic bool is_stopping;

static cl_int
use_everything(void)
{
   cl_int err;
   cl_mem buffer = clCreateBuffer(tf_context(), 0, 4 << 20, NULL, &err);
   return err | clEnqueueTask(tf_queue(), kernel, 0, NULL, NULL) |
          clEnqueueCopyBuffer(tf_queue(), shared, buffer, 0, 0, 1 << 20, 0, NULL, NULL) |
          clFinish(tf_queue()) | clReleaseMemObject(buffer);
}

static void *
keep_using(void *unused)
{
   while (!is_stopping)
      use_everything();
   return NULL;
}

static void
use_or_be_refused(void)
{
   use_everything();
   _exit(EXIT_SUCCESS);
}

static void
use(void)
{
   TF_OK(use_everything());
}

static void *
use_and_sleep(void *barrier)
{
   use_everything();
   pthread_barrier_wait(barrier);
   pthread_barrier_wait(barrier);
   return NULL;
}

static void
prepare_use(void)
{
   shared = tf_buffer(1 << 20, NULL);
   kernel = tf_build_kernel(STORE("1"), NULL);
   TF_SET_ARG(kernel, 0, shared);
   use();
}

TF_TEST_IN_CHILD(a_child_never_hangs_on_what_another_thread_was_doing)
{
   prepare_use();
   pthread_t thread;
   TF_OK(pthread_create(&thread, NULL, keep_using, NULL));
   for (unsigned i = 0; i < 30; i++)
      tf_test_in_child(use_or_be_refused);
   is_stopping = true;
   TF_OK(pthread_join(thread, NULL));
   use();
}

static void
use_if_accepted(void)
{
   if (clRetainContext(tf_context()) != CL_SUCCESS)
      _exit(EXIT_FAILURE);
   use();
   _exit(EXIT_SUCCESS);
}

/* On a loaded machine, some thread may not be asleep in time. */
TF_TEST_IN_CHILD(a_child_works_if_the_other_threads_were_idle)
{
   tf_need_cpu_driver();
   prepare_use();
   pthread_t thread;
   pthread_barrier_t barrier;
   TF_OK(pthread_barrier_init(&barrier, NULL, 2));
   TF_OK(pthread_create(&thread, NULL, use_and_sleep, &barrier));
   pthread_barrier_wait(&barrier);
   for (int status = 1; status; TF_CHECK(wait(&status) > 0)) {
      if (fork() == 0)
         tf_test_alone(use_if_accepted);
   }
   pthread_barrier_wait(&barrier);
   TF_OK(pthread_join(thread, NULL));
}
