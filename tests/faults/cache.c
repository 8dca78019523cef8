/* The disk cache, among other processes, other users and failing disks. Programs run in children,
 * so that each starts with nothing but the cache. */
#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../kernels/run.h"
#include "../programs/programs.h"
#include "files.h"

#define ENTRIES "trefoil/*/*"
#define BUCKETS "trefoil/*"
#define OTHER_USER 4321

/* What the children have done. */
static struct {
   _Atomic unsigned reads, requests;
} *seen;
static _Thread_local unsigned own_requests;
static _Atomic int writes_until_death = -1;
static char root[64];

static bool
is_in_trefoil(const void *address)
{
   Dl_info file;
   return dladdr(address, &file) && strcasestr(basename(file.dli_fname), "trefoil");
}

#define IS_OURS() is_in_trefoil(__builtin_return_address(0))

/* The library reads and writes an entry, and starts a request to its compiler, with these. */

__attribute__((visibility("default"))) ssize_t
readv(int fd, const struct iovec *parts, int count)
{
   seen->reads += IS_OURS();
   return syscall(SYS_readv, fd, parts, count);
}

__attribute__((visibility("default"))) ssize_t
writev(int fd, const struct iovec *parts, int count)
{
   if (IS_OURS() && writes_until_death-- == 0) {
      syscall(SYS_writev, fd, (struct iovec[]){parts[0], {parts[1].iov_base, 9}}, 2);
      kill(getpid(), SIGKILL);
   }
   return syscall(SYS_writev, fd, parts, count);
}

__attribute__((visibility("default"))) ssize_t
sendmsg(int fd, const struct msghdr *message, int flags)
{
   seen->requests += IS_OURS();
   own_requests += IS_OURS();
   return syscall(SYS_sendmsg, fd, message, flags);
}

__attribute__((constructor)) static void
prepare(void)
{
   seen = mmap(NULL, sizeof(*seen), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
   if (seen == MAP_FAILED || !tf_enter_scratch_folder() || !getcwd(root, sizeof(root)))
      abort();
}

/* It becomes the current folder. */
static void
begin_cache(void)
{
   char path[128];
   snprintf(path, sizeof(path), "%s/XXXXXX", root);
   TF_CHECK(mkdtemp(path) && chdir(path) == 0 && setenv("XDG_CACHE_HOME", path, true) == 0);
}

static void
run_program(void)
{
   TF_CHECK_EQ(result_of(tf_build(STORE("*out + 42"), NULL)), 42);
}

/* Returns whether that took the compiler. */
static bool
run_in_child(void)
{
   seen->reads = seen->requests = 0;
   tf_test_in_child(run_program);
   return seen->requests;
}

static void
begin_warm_cache(void)
{
   begin_cache();
   TF_CHECK(run_in_child());
}

/* Returns how many paths match. */
static size_t
for_each(const char *pattern, void (*visit)(const char *path))
{
   glob_t paths = {0};
   glob(pattern, 0, NULL, &paths);
   size_t count = paths.gl_pathc;
   for (size_t i = 0; visit && i < count; i++)
      visit(paths.gl_pathv[i]);
   globfree(&paths);
   return count;
}

static struct stat
status_at(const char *path)
{
   struct stat status;
   TF_CHECK(stat(path, &status) == 0);
   return status;
}

static pid_t
start_child(void (*before)(void))
{
   fflush(NULL);
   pid_t child = fork();
   TF_CHECK(child >= 0);
   if (child == 0) {
      before();
      tf_test_alone(run_program);
   }
   return child;
}

static int
wait_status(pid_t child)
{
   int status;
   TF_CHECK_EQ(waitpid(child, &status, 0), child);
   return status;
}

static int gate[2];

static void
wait_at_gate(void)
{
   close(gate[1]);
   TF_CHECK_EQ(read(gate[0], &(char){0}, 1), 0);
}

TF_TEST(many_processes_fill_it_at_once)
{
   begin_cache();
   pid_t children[8];
   TF_OK(pipe(gate));
   for (unsigned i = 0; i < TF_COUNT(children); i++)
      children[i] = start_child(wait_at_gate);
   TF_OK(close(gate[0]) | close(gate[1]));
   for (unsigned i = 0; i < TF_COUNT(children); i++)
      TF_CHECK_EQ(wait_status(children[i]), 0);
   TF_CHECK(!run_in_child());
}

static void
die_in_second_write(void)
{
   writes_until_death = 1;
}

/* Each child leaves one more entry, and a torn one. */
TF_TEST(a_kill_during_a_write_leaves_it_valid)
{
   begin_cache();
   unsigned kills = 0;
   for (int status; (status = wait_status(start_child(die_in_second_write))); kills++)
      TF_CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL && kills < 20);
   TF_CHECK(kills >= 2 && !run_in_child());
}

static void
flip_a_bit(const char *path)
{
   int fd = open(path, O_RDWR);
   off_t middle = status_at(path).st_size / 2;
   char byte = 0;
   TF_CHECK(pread(fd, &byte, 1, middle) == 1 && pwrite(fd, &(char){byte ^ 4}, 1, middle) == 1);
   close(fd);
}

static void
cut_short(const char *path)
{
   TF_OK(truncate(path, status_at(path).st_size % 2 ? 0 : status_at(path).st_size - 1));
}

static void
make_pipe(const char *path)
{
   TF_OK(remove(path) | mkfifo(path, S_IRWXU));
}

/* The first has no entry before it to take. */
static void
swap_with_last(const char *path)
{
   static char last[128];
   if (*last)
      TF_OK(renameat2(AT_FDCWD, last, AT_FDCWD, path, RENAME_EXCHANGE));
   snprintf(last, sizeof(last), "%s", path);
}

TF_TEST(damaged_entries_are_replaced)
{
   void (*const damages[])(const char *) = {flip_a_bit, cut_short, make_pipe, swap_with_last};
   begin_warm_cache();
   for (unsigned i = 0; i < TF_COUNT(damages); i++) {
      TF_CHECK(for_each(ENTRIES, damages[i]) >= 3);
      TF_CHECK_MSG(run_in_child(), "damage %u went unseen", i);
   }
   TF_CHECK(!run_in_child());
}

static void
check_private(const char *path)
{
   TF_CHECK_MSG(!(status_at(path).st_mode & (S_IRWXG | S_IRWXO)), "%s is not private", path);
}

static void
open_to_group(const char *path)
{
   TF_OK(chmod(path, S_IRWXU | S_IWGRP));
}

static void
open_to_all(const char *path)
{
   TF_OK(chmod(path, S_IRWXU | S_IWOTH));
}

static void
give_away(const char *path)
{
   TF_OK(chmod(path, S_IRWXU));
   if (chown(path, OTHER_USER, -1))
      tf_test_skip("not permitted to give a file to another user");
}

static void
check_distrust(void (*expose)(const char *path))
{
   begin_warm_cache();
   const char *const patterns[] = {ENTRIES, BUCKETS};
   for (unsigned i = 0; i < TF_COUNT(patterns); i++) {
      TF_CHECK(for_each(patterns[i], expose));
      TF_CHECK(run_in_child());
      TF_CHECK_EQ(seen->reads, 0);
   }
}

TF_TEST(it_is_private_whatever_the_mask)
{
   mode_t mask = umask(0);
   begin_warm_cache();
   umask(mask);
   TF_CHECK(for_each("trefoil", check_private) && for_each(BUCKETS, check_private) &&
            for_each(ENTRIES, check_private));
   TF_CHECK(!run_in_child() && seen->reads);
}

TF_TEST(what_others_could_write_is_not_read)
{
   check_distrust(open_to_group);
   check_distrust(open_to_all);
}

TF_TEST(nor_is_what_another_user_owns)
{
   check_distrust(give_away);
}

static off_t total_size;

static void
add_size(const char *path)
{
   total_size += status_at(path).st_size;
}

static void
add_strangers_file(const char *bucket)
{
   char path[64];
   snprintf(path, sizeof(path), "%s/letter", bucket);
   tf_write_file(path, "Not an entry.");
}

/* Each module holds a table of 40 KB. */
static void
build_many(void)
{
   for (int i = 0; i < 48; i++) {
      char options[16];
      snprintf(options, sizeof(options), "-DN=%d", i);
      const char *source = "constant int table[10000] = {[0 ... 9999] = N};" STORE("table[*out]");
      TF_OK(clReleaseProgram(compiled(from_source(source), options)));
   }
}

TF_TEST_IN_CHILD(it_keeps_to_its_size_and_removes_only_its_own_files)
{
   begin_warm_cache();
   size_t letters = for_each(BUCKETS, add_strangers_file);
   setenv("TREFOIL_CACHE_SIZE", "1", true);
   tf_test_in_child(build_many);
   for_each(ENTRIES, add_size);
   TF_CHECK_MSG(total_size > 1 << 18 && total_size <= 1 << 20, "%ld bytes", total_size);
   TF_CHECK_EQ(for_each(BUCKETS "/letter", NULL), letters);
}

TF_TEST_IN_CHILD(the_disk_may_be_full_or_read_only)
{
   begin_cache();
   const char *path = getenv("XDG_CACHE_HOME");
   /* A Vulkan driver from Mesa maps a cache of its own, and crashes if the disk has no room. */
   setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
   tf_cover_folder(path, "4k");
   TF_CHECK(chdir(path) == 0 && run_in_child() && run_in_child());
   TF_CHECK_EQ(for_each(ENTRIES ".*", NULL), 0);

   TF_OK(mount("none", path, NULL, MS_REMOUNT | MS_RDONLY, NULL));
   TF_CHECK(run_in_child());
   TF_CHECK(mount("none", path, NULL, MS_REMOUNT, "size=16m") == 0 && run_in_child());
   TF_CHECK(mount("none", path, NULL, MS_REMOUNT | MS_RDONLY, NULL) == 0 && !run_in_child());
}

/* A write past this limit raises a signal. Other drivers make files of their own. */
TF_TEST_IN_CHILD(the_size_of_files_may_be_limited)
{
#if __has_feature(thread_sanitizer)
   tf_test_skip("the sanitizer writes a file as a process starts");
#endif
   begin_cache();
   tf_test_in_child(tf_need_cpu_driver);
   dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
   TF_OK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100}));
   TF_CHECK(run_in_child());
}

TF_TEST_IN_CHILD(there_may_be_no_home)
{
   begin_cache();
   TF_OK(unsetenv("XDG_CACHE_HOME") | unsetenv("HOME"));
   TF_CHECK(run_in_child() && for_each("*", NULL) == 0);
   TF_OK(setenv("HOME", "/dev/null/home", true));
   TF_CHECK(run_in_child());
}

static void
need_wide_vectors(void)
{
   tf_need_cpu_driver();
   if (strstr(TF_QUERY_STRING(clGetDeviceInfo, tf_device(), CL_DEVICE_NAME), "(baseline)"))
      tf_test_skip("the processor has only one instruction set");
}

TF_TEST_IN_CHILD(another_processor_gets_other_code)
{
   tf_test_in_child(need_wide_vectors);
   begin_warm_cache();
   setenv("TREFOIL_CPU", "baseline", true);
   TF_CHECK(run_in_child() && !run_in_child());
}

TF_TEST_IN_CHILD(asking_for_a_binary_compiles_nothing)
{
   begin_cache();
   cl_program program = tf_build(STORE("1"), NULL);
   unsigned requests = own_requests;
   TF_CHECK(requests && binary_of(program).size);
   TF_CHECK_EQ(own_requests, requests);
}
