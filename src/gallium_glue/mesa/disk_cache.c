/* Keeps the machine code of Mesa's drivers in our cache, which is private and has one limit on its
 * size. Their own is switched off, and only makes the keys; the linker wraps what would use it. */
#include "util/disk_cache.h"

#include <stdlib.h>

#include "compiler/cache.h"

__typeof__(disk_cache_get) __wrap_disk_cache_get;
__typeof__(disk_cache_put) __wrap_disk_cache_put;
__typeof__(disk_cache_put_nocopy) __wrap_disk_cache_put_nocopy;

void *
__wrap_disk_cache_get(struct disk_cache *cache, const cache_key key, size_t *size)
{
   size_t found = 0;
   void *data = tf_cache_load(key, &found);
   if (size)
      *size = data ? found : 0;
   return data;
}

void
__wrap_disk_cache_put(struct disk_cache *cache, const cache_key key, const void *data, size_t size,
                      struct cache_item_metadata *metadata)
{
   tf_cache_store(key, data, size);
}

void
__wrap_disk_cache_put_nocopy(struct disk_cache *cache, const cache_key key, void *data, size_t size,
                             struct cache_item_metadata *metadata)
{
   tf_cache_store(key, data, size);
   free(data);
}
