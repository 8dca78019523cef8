/* The library's own table of imports is redirected. That takes in the parts of Mesa that it links,
 * and works beside a sanitizer's allocator. */
#include "shortage.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "test.h"

static struct link_map *library;
static atomic_long requests, first_refused = LONG_MAX, blocks_held;
static atomic_ulong place;
static atomic_bool is_lasting;

static bool
refuses(const void *caller)
{
   long ordinal = requests++, first = first_refused;
   if (ordinal < first || (ordinal > first && !is_lasting))
      return false;
   if (ordinal == first)
      place = (uintptr_t)caller - library->l_addr - 1;
   errno = ENOMEM;
   return true;
}

#define REFUSED() refuses(__builtin_return_address(0))

static void *
held(void *block)
{
   blocks_held += block != NULL;
   return block;
}

/* Each row has a name, the parameters, the result of a refusal, and that of a granted request. */
#define REQUESTS(X)                                                                                \
   X(malloc, (size_t size), NULL, held(malloc(size)))                                              \
   X(calloc, (size_t count, size_t size), NULL, held(calloc(count, size)))                         \
   X(realloc, (void *old, size_t size), NULL, old ? realloc(old, size) : held(malloc(size)))       \
   X(aligned_alloc, (size_t alignment, size_t size), NULL, held(aligned_alloc(alignment, size)))   \
   X(strdup, (const char *text), NULL, held(strdup(text)))                                         \
   X(strndup, (const char *text, size_t size), NULL, held(strndup(text, size)))                    \
   X(fopen64, (const char *path, const char *mode), NULL, fopen(path, mode))                       \
   X(fdopendir, (int fd), NULL, fdopendir(fd))                                                     \
   X(mmap64, (void *at, size_t size, int access, int flags, int fd, off_t offset), MAP_FAILED,     \
     mmap(at, size, access, flags, fd, offset))                                                    \
   X(pthread_create,                                                                               \
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *data),     \
     EAGAIN, pthread_create(thread, attributes, run, data))                                        \
   X(pthread_getattr_np, (pthread_t thread, pthread_attr_t * attributes), ENOMEM,                  \
     pthread_getattr_np(thread, attributes))                                                       \
   X(posix_spawn_file_actions_adddup2, (posix_spawn_file_actions_t * actions, int from, int to),   \
     ENOMEM, posix_spawn_file_actions_adddup2(actions, from, to))

#define DEFINE(name, parameters, refusal, grant)                                                   \
   static intptr_t own_##name parameters                                                           \
   {                                                                                               \
      return REFUSED() ? (intptr_t)(refusal) : (intptr_t)(grant);                                  \
   }
REQUESTS(DEFINE)

__attribute__((format(printf, 2, 3))) static int
own_asprintf(char **text, const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   int length = REFUSED() ? -1 : vasprintf(text, format, arguments);
   va_end(arguments);
   blocks_held += length >= 0;
   return length;
}

static void
own_free(void *block)
{
   blocks_held -= block != NULL;
   free(block);
}

#define ROW(name, ...) {#name, (void *)own_##name},
static const struct {
   const char *name;
   void *function;
} replacements[] = {REQUESTS(ROW) ROW(asprintf, ) ROW(free, )};

static uintptr_t
dynamic_entry(long tag)
{
   const ElfW(Dyn) *entry = library->l_ld;
   while (entry->d_tag != tag && entry->d_tag != DT_NULL)
      entry++;
   return entry->d_un.d_val;
}

static void
redirect(long table_tag, long size_tag)
{
   const ElfW(Rela) *table = (void *)dynamic_entry(table_tag);
   const ElfW(Sym) *symbols = (void *)dynamic_entry(DT_SYMTAB);
   const char *names = (void *)dynamic_entry(DT_STRTAB);
   for (size_t i = 0; i < dynamic_entry(size_tag) / sizeof(*table); i++) {
      for (size_t r = 0; r < TF_COUNT(replacements); r++) {
         if (strcmp(names + symbols[ELF64_R_SYM(table[i].r_info)].st_name, replacements[r].name) !=
             0)
            continue;
         uintptr_t slot = library->l_addr + table[i].r_offset, page = getpagesize();
         TF_CHECK(mprotect((void *)(slot - slot % page), page, PROT_READ | PROT_WRITE) == 0);
         *(void **)slot = replacements[r].function;
      }
   }
}

void
tf_shortage_install(void)
{
   if (library)
      return;
   char path[PATH_MAX];
   TF_CHECK(getenv("OCL_ICD_VENDORS"));
   snprintf(path, sizeof(path), "%s/trefoil.icd", getenv("OCL_ICD_VENDORS"));
   FILE *file = fopen(path, "r");
   TF_CHECK(file && fgets(path, sizeof(path), file) && fclose(file) == 0);
   path[strcspn(path, "\n")] = '\0';
   void *handle = dlopen(path, RTLD_NOW);
   TF_CHECK_MSG(handle && dlinfo(handle, RTLD_DI_LINKMAP, (void *)&library) == 0, "%s", dlerror());
   redirect(DT_JMPREL, DT_PLTRELSZ);
   redirect(DT_RELA, DT_RELASZ);
}

void
tf_shortage_begin(long ordinal, bool lasts)
{
   place = 0;
   is_lasting = lasts;
   first_refused = requests + ordinal;
}

void
tf_shortage_end(void)
{
   first_refused = LONG_MAX;
}

unsigned long
tf_shortage_place(void)
{
   return place;
}

long
tf_shortage_blocks_held(void)
{
   return blocks_held;
}
