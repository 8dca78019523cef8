/* The values of our variables. Each in turn is set to the input, and whatever reads it is run. */
#include "compiler/cache.h"
#include "drivers/nvidia/public.h"
#include "fuzz.h"
#include "gallium_glue/screen.h"
#include "util/tf_debug.h"

/* Stands in for the driver, which would open the machine's own GPUs. */
struct tf_driver_screen
tf_nvidia_open(unsigned index)
{
   static struct pipe_screen screen;
   return (struct tf_driver_screen){index < 3 ? &screen : NULL};
}

static void
open_screens(void)
{
   struct tf_screen screens[TF_MAX_SCREENS];
   TF_REQUIRE(tf_screens_open(screens) <= TF_MAX_SCREENS);
}

static void
use_cache(void)
{
   static const blake3_hash key;
   static const char entry[] = "entry";
   size_t size;
   tf_cache_store(key, entry, sizeof(entry));
   char *loaded = tf_cache_load(key, &size);
   TF_REQUIRE(!loaded || (size == sizeof(entry) && strcmp(loaded, entry) == 0));
   free(loaded);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   static const struct {
      const char *name;
      void (*read)(void);
   } variables[] = {
      {"TREFOIL_DEVICES", open_screens},
      {"TREFOIL_CPU", open_screens},
      {"TREFOIL_CACHE_SIZE", use_cache},
   };
   tf_fuzz_scratch_folder();
   char *value = strndup((const char *)data, size);
   tf_debug_parse(value);
   for (unsigned i = 0; i < ARRAY_SIZE(variables); i++) {
      /* Unlike setenv, this keeps no copy of each value that it has seen. */
      char *setting;
      TF_REQUIRE(asprintf(&setting, "%s=%s", variables[i].name, value) > 0 && !putenv(setting));
      variables[i].read();
      unsetenv(variables[i].name);
      free(setting);
   }
   free(value);
   return 0;
}
