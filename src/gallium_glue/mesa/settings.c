/* Mesa's drivers are steered through the environment, but the application's other copies of Mesa
 * and its children would read that too. So the linker wraps this module's getenv. */
#include "gallium_glue/mesa/settings.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

__typeof__(getenv) __real_getenv, __wrap_getenv;

/* Only the thread that opens the screens adds to these. */
static struct {
   const char *name, *value;
} settings[16] = {
   /* Mesa's own cache trusts any file; disk_cache.c takes its place. */
   {"MESA_SHADER_CACHE_DISABLE", "true"},
};
static atomic_uint setting_count = 1;

char *
__wrap_getenv(const char *name)
{
   for (unsigned i = setting_count; i-- > 0;) {
      if (strcmp(settings[i].name, name) == 0)
         return (char *)settings[i].value;
   }
   return __real_getenv(name);
}

void
tf_mesa_set(const char *name, const char *value)
{
   if (__wrap_getenv(name) == value || setting_count == sizeof(settings) / sizeof(*settings))
      return;
   settings[setting_count].name = name;
   settings[setting_count].value = value;
   setting_count++;
}

void
tf_mesa_set_default(const char *name, const char *value)
{
   if (!__wrap_getenv(name))
      tf_mesa_set(name, value);
}
