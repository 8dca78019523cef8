/* An entry is a file, trefoil/B/KEY, that holds a checksum and the data. It appears by a rename, so
 * processes need no lock. Each of the buckets B gets an equal share of the size limit, which keeps
 * the scan for old entries short. */
#include "compiler/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "util/tf_debug.h"
#include "util/tf_install.h"
#include "util/u_debug.h"
#include "util/u_dynarray.h"

#define BUCKET_COUNT 16
#define DEFAULT_SIZE_MIB 1024
#define BLOCK_SIZE 4096
/* A bucket is scanned about once for each such fraction of its limit that is written. */
#define SCANS_PER_FILL 32
/* A hit renews an entry's age only this often, to spare the disk. */
#define RENEWAL_SECONDS 3600

struct entry {
   blake3_hash id;
   char name[BLAKE3_HEX_LEN];
};

static void
hash_keyed(const blake3_hash key, const void *data, size_t size, blake3_hash result)
{
   struct mesa_blake3 hasher;
   blake3_hasher_init_keyed(&hasher, key);
   _mesa_blake3_update(&hasher, data, size);
   _mesa_blake3_final(&hasher, result);
}

static struct entry
name_entry(const blake3_hash key)
{
   struct entry entry;
   hash_keyed(key, tf_build_id, strlen(tf_build_id), entry.id);
   _mesa_blake3_format(entry.name, entry.id);
   return entry;
}

/* Opens a file or folder only if no other user can have written to it. */
static int
open_private(int folder, const char *path, int flags, struct stat *status)
{
   int fd = openat(folder, path, flags | O_RDONLY | O_CLOEXEC | O_NONBLOCK);
   if (fd >= 0 && (fstat(fd, status) || status->st_uid != geteuid() ||
                   (status->st_mode & (S_IWGRP | S_IWOTH)))) {
      close(fd);
      return -1;
   }
   return fd;
}

static void
make_folders(char *path)
{
   for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
      *slash = '\0';
      mkdir(path, S_IRWXU);
      *slash = '/';
   }
   mkdir(path, S_IRWXU);
}

static int
open_bucket(const struct entry *entry, bool create)
{
   const char *root = secure_getenv("XDG_CACHE_HOME"), *below = "";
   if (!root || root[0] != '/') {
      root = secure_getenv("HOME");
      below = "/.cache";
   }
   char *path;
   if (tf_debug(TF_DEBUG_NO_CACHE) || !root || root[0] != '/' ||
       asprintf(&path, "%s%s/trefoil/%c", root, below, entry->name[0]) < 0)
      return -1;
   struct stat status;
   int bucket = open_private(AT_FDCWD, path, O_DIRECTORY | O_NOFOLLOW, &status);
   if (bucket < 0 && create) {
      make_folders(path);
      bucket = open_private(AT_FDCWD, path, O_DIRECTORY | O_NOFOLLOW, &status);
   }
   free(path);
   return bucket;
}

static uint64_t
bucket_limit(void)
{
   int64_t mib = debug_parse_num_option(secure_getenv("TREFOIL_CACHE_SIZE"), DEFAULT_SIZE_MIB);
   return (uint64_t)CLAMP(mib, 0, INT32_MAX) * (1 << 20) / BUCKET_COUNT;
}

/* The checksum covers the name too, so that one entry cannot pass for another. */
static void *
read_entry(const struct entry *entry, int fd, size_t size)
{
   blake3_hash stored, actual;
   void *data = malloc(MAX2(size, 1));
   struct iovec parts[] = {{stored, sizeof(stored)}, {data, size}};
   if (data && readv(fd, parts, ARRAY_SIZE(parts)) == (ssize_t)(sizeof(stored) + size)) {
      hash_keyed(entry->id, data, size, actual);
      if (memcmp(stored, actual, sizeof(actual)) == 0)
         return data;
   }
   free(data);
   return NULL;
}

void *
tf_cache_load(const blake3_hash key, size_t *size)
{
   struct entry entry = name_entry(key);
   int bucket = open_bucket(&entry, false);
   if (bucket < 0)
      return NULL;
   struct stat status;
   int fd = open_private(bucket, entry.name, O_NOFOLLOW, &status);
   close(bucket);
   if (fd < 0)
      return NULL;

   void *data = NULL;
   if (status.st_size >= BLAKE3_OUT_LEN && (uint64_t)status.st_size <= bucket_limit()) {
      *size = status.st_size - BLAKE3_OUT_LEN;
      data = read_entry(&entry, fd, *size);
   }
   if (data && time(NULL) - status.st_mtime > RENEWAL_SECONDS)
      futimens(fd, NULL);
   close(fd);
   return data;
}

struct stored_file {
   double time;
   uint64_t size;
   char name[BLAKE3_HEX_LEN + 32];
};

static int
compare_newest_first(const void *a, const void *b)
{
   const struct stored_file *x = a, *y = b;
   return (x->time < y->time) - (x->time > y->time);
}

/* Another user may have put a link to one of our folders on the way, whose own files must stay. */
static bool
is_ours(const char *name)
{
   return strspn(name, "0123456789abcdef") == BLAKE3_HEX_LEN - 1 &&
          strlen(name) < sizeof(((struct stored_file *)NULL)->name);
}

/* Removes the oldest files, those of killed writers among them, until the rest fit. */
static void
trim_bucket(int bucket, uint64_t limit)
{
   int fd = openat(bucket, ".", O_RDONLY | O_CLOEXEC);
   DIR *listing = fd < 0 ? NULL : fdopendir(fd);
   if (!listing) {
      if (fd >= 0)
         close(fd);
      return;
   }
   struct util_dynarray files = UTIL_DYNARRAY_INIT;
   for (struct dirent *item; (item = readdir(listing));) {
      struct stat status;
      struct stored_file *file;
      if (!is_ours(item->d_name) || fstatat(bucket, item->d_name, &status, AT_SYMLINK_NOFOLLOW) ||
          !S_ISREG(status.st_mode) || !(file = util_dynarray_grow(&files, struct stored_file, 1)))
         continue;
      file->time = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9;
      file->size = ALIGN_POT((uint64_t)status.st_size, BLOCK_SIZE);
      memcpy(file->name, item->d_name, strlen(item->d_name) + 1);
   }
   closedir(listing);

   if (files.size)
      qsort(files.data, util_dynarray_num_elements(&files, struct stored_file),
            sizeof(struct stored_file), compare_newest_first);
   uint64_t total = 0;
   util_dynarray_foreach(&files, struct stored_file, file) {
      total += file->size;
      if (total > limit)
         unlinkat(bucket, file->name, 0);
   }
   util_dynarray_fini(&files);
}

static void
write_entry(const struct entry *entry, int bucket, const void *data, size_t size)
{
   /* Thread ids repeat across hosts that share a home; the clock tells them apart. */
   struct timespec now;
   clock_gettime(CLOCK_REALTIME, &now);
   char temporary[sizeof(entry->name) + 24];
   snprintf(temporary, sizeof(temporary), "%s.%x.%x", entry->name, gettid(), (int)now.tv_nsec);
   int fd = openat(bucket, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
   if (fd < 0)
      return;
   blake3_hash checksum;
   hash_keyed(entry->id, data, size, checksum);
   struct iovec parts[] = {{checksum, sizeof(checksum)}, {(void *)data, size}};
   bool written = writev(fd, parts, ARRAY_SIZE(parts)) == (ssize_t)(sizeof(checksum) + size);
   if (close(fd) || !written || renameat(bucket, temporary, bucket, entry->name))
      unlinkat(bucket, temporary, 0);
}

void
tf_cache_store(const blake3_hash key, const void *data, size_t size)
{
   /* Writing past the process's limit on file size would raise a signal. */
   uint64_t limit = bucket_limit(), file_size = ALIGN_POT(size + BLAKE3_OUT_LEN, BLOCK_SIZE);
   struct rlimit allowed;
   if (file_size > limit || getrlimit(RLIMIT_FSIZE, &allowed) || file_size > allowed.rlim_cur)
      return;
   struct entry entry = name_entry(key);
   int bucket = open_bucket(&entry, true);
   if (bucket < 0)
      return;
   write_entry(&entry, bucket, data, size);

   /* The id serves as a random number, so that processes need share no counter. */
   uint64_t lot;
   memcpy(&lot, entry.id + sizeof(lot), sizeof(lot));
   if (lot % MAX2(limit / SCANS_PER_FILL, 1) < file_size)
      trim_bucket(bucket, limit);
   close(bucket);
}

/* The entry is the reply, then the log, then the size of the reply. */
bool
tf_cache_load_reply(const blake3_hash key, struct tf_reply *reply)
{
   size_t size;
   *reply = (struct tf_reply){.data = tf_cache_load(key, &size)};
   if (reply->data && size >= sizeof(reply->size)) {
      const char *bytes = reply->data;
      size -= sizeof(reply->size);
      memcpy(&reply->size, bytes + size, sizeof(reply->size));
      if (reply->size <= size)
         reply->log = strndup(bytes + reply->size, size - reply->size);
   }
   if (!reply->log)
      tf_reply_finish(reply);
   return reply->log;
}

void
tf_cache_store_reply(const blake3_hash key, const struct tf_reply *reply)
{
   struct blob entry;
   blob_init(&entry);
   blob_write_bytes(&entry, reply->data, reply->size);
   blob_write_bytes(&entry, reply->log, strlen(reply->log));
   if (blob_write_bytes(&entry, &reply->size, sizeof(reply->size)))
      tf_cache_store(key, entry.data, entry.size);
   blob_finish(&entry);
}

bool
tf_cache_call(const blake3_hash key, enum tf_request type, const struct blob *request,
              struct tf_reply *reply)
{
   if (tf_cache_load_reply(key, reply))
      return true;
   if (!tf_server_call(type, request, reply))
      return false;
   tf_cache_store_reply(key, reply);
   return true;
}
