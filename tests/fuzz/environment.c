/* The values of our variables. Each in turn is set to the input, and whatever reads it is run. */
#include <glob.h>
#include <unistd.h>

#include "compiler/cache.h"
#include "drivers/nvidia/public.h"
#include "fuzz.h"
#include "gallium_glue/screen.h"
#include "util/tf_debug.h"
#include "util/tf_text.h"
#include "util/tf_trace_file.h"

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

/* The name stays within the scratch folder. The driver keeps the file open, so it is closed here.
 */
static void
open_trace(char *name)
{
   for (char *slash = name; (slash = strchr(slash, '/'));)
      *slash = '_';
   char *path, *pattern;
   TF_REQUIRE(asprintf(&path, "%s/trace%s", tf_fuzz_scratch_folder(), name) > 0 &&
              asprintf(&pattern, "%s/trace*", tf_fuzz_scratch_folder()) > 0);
   int first_free = dup(STDIN_FILENO);
   if (tf_trace_file_open(path)) {
      glob_t found;
      TF_REQUIRE(glob(pattern, 0, NULL, &found) == 0 && unlink(found.gl_pathv[0]) == 0);
      globfree(&found);
   }
   close_range(first_free, first_free + 2, 0);
   free(pattern);
   free(path);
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
   open_trace(value);
   tf_text_make_printable(value);
   TF_REQUIRE(!strpbrk(value, "\n\033"));
   free(value);
   return 0;
}
