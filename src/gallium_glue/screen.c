#include "gallium_glue/screen.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "drivers/cpu/public.h"
#include "drivers/nvidia/public.h"
#include "gallium_glue/render_nodes.h"
#include "mesa_drivers.h"
#include "util/bitscan.h"
#include "util/os_misc.h"
#include "util/os_time.h"
#include "util/tf_debug.h"
#include "util/tf_install.h"
#include "util/tf_pool.h"

struct list {
   struct tf_screen *screens;
   unsigned count, room;
};

struct driver {
   const char *name;
   void (*add_all)(struct list *list, const char *name); /* Adds each of its screens. */
};

static bool
add(struct list *list, const char *driver, struct tf_driver_screen found)
{
   if (!found.screen)
      return false;
   struct tf_screen *screen = &list->screens[list->count++];
   *screen = (struct tf_screen){driver, found.screen, found.extras};
   simple_mtx_init(&screen->lock, mtx_plain);
   return true;
}

static void
add_from_mesa(struct list *list, struct tf_mesa_request request)
{
   if (list->count == list->room)
      return;
   char *path = tf_install_path(TF_MESA_MODULE);
   void *module = path ? dlopen(path, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE) : NULL;
   free(path);
   tf_mesa_open_function *open = module ? dlsym(module, "tf_mesa_open") : NULL;
   if (!open) {
      tf_debug_log(TF_DEBUG_DEVICES, "%s", dlerror());
      return;
   }
   request.run = tf_pool_run;
   struct tf_mesa_reply reply;
   struct tf_driver_screen found = open(&request, &reply);
   add(list, reply.driver, found);
   if (reply.trouble[0])
      tf_debug_log(TF_DEBUG_DEVICES, "%s: %s", request.node, reply.trouble);
}

static void
add_cpu(struct list *list, const char *name)
{
   add(list, name, tf_cpu_open());
}

static void
add_nvidia(struct list *list, const char *name)
{
   for (unsigned i = 0; list->count < list->room && add(list, name, tf_nvidia_open(i)); i++)
      continue;
}

static void
add_without_node(struct list *list, const char *name)
{
   add_from_mesa(list, (struct tf_mesa_request){name, .software = true});
}

UNUSED static void
add_hardware(struct list *list, const char *name)
{
   u_foreach_bit64(index, tf_render_nodes()) {
      struct tf_render_node node = tf_render_node(index);
      add_from_mesa(list, (struct tf_mesa_request){name, node.path});
   }
}

#define HARDWARE(name) {name, add_hardware},
static const struct driver drivers[] = {{"cpu", add_cpu},
                                        {"llvmpipe", add_without_node},
                                        {"nvidia", add_nvidia},
                                        {"zink", add_without_node},
                                        TF_MESA_HARDWARE_DRIVERS(HARDWARE)};

static bool
add_driver(struct list *list, const struct driver *driver)
{
   unsigned before = list->count;
   if (list->count < list->room)
      driver->add_all(list, driver->name);
   if (list->count == before)
      tf_debug_log(TF_DEBUG_DEVICES, "%s finds no device that it can use", driver->name);
   return list->count > before;
}

/* Applications mostly take the first device. */
static void
put_discrete_gpus_first(struct list *list)
{
   for (unsigned i = 0, discrete = 0; i < list->count; i++) {
      struct tf_screen screen = list->screens[i];
      if (screen.pipe->caps.uma)
         continue;
      memmove(&list->screens[discrete + 1], &list->screens[discrete],
              (i - discrete) * sizeof(screen));
      list->screens[discrete++] = screen;
   }
}

/* Each once, through its best driver. Mesa's module brings LLVM in, so it is loaded only for a GPU
 * that is there and has no driver yet. */
static void
add_gpus(struct list *list)
{
   bool has_cuda = add_driver(list, &(struct driver){"nvidia", add_nvidia});
   uint64_t nodes = tf_render_nodes();
   u_foreach_bit64(index, nodes) {
      struct tf_render_node node = tf_render_node(index);
      /* Even a GPU that CUDA_VISIBLE_DEVICES hides. */
      if (has_cuda && node.vendor_id == TF_NVIDIA_VENDOR_ID)
         tf_debug_log(TF_DEBUG_DEVICES, "%s: left to nvidia", node.path);
      else
         add_from_mesa(list, (struct tf_mesa_request){.node = node.path});
   }
   /* A Vulkan device may have no node, or not say which it has. */
   if (!list->count && (nodes || access("/dev/nvidiactl", F_OK) == 0))
      add_from_mesa(list, (struct tf_mesa_request){"zink"});
   if (!list->count)
      tf_debug_log(TF_DEBUG_DEVICES, "zink finds no device that it can use");
   put_discrete_gpus_first(list);
}

static const struct driver *
find_driver(const char *name, size_t length)
{
   for (unsigned i = 0; i < ARRAY_SIZE(drivers); i++) {
      if (strlen(drivers[i].name) == length && strncasecmp(drivers[i].name, name, length) == 0)
         return &drivers[i];
   }
   tf_warn("TREFOIL_DEVICES names an unknown driver, \"%.*s\"", (int)length, name);
   return NULL;
}

unsigned
tf_screens_open(struct tf_screen screens[TF_MAX_SCREENS])
{
   static const char separators[] = ", \t";
   const char *names = os_get_option("TREFOIL_DEVICES");
   struct list list = {screens, 0, TF_MAX_SCREENS};
   if (!names || !names[strspn(names, separators)]) {
      list.room--;
      add_gpus(&list);
      list.room++;
      if (!add_driver(&list, &(struct driver){"cpu", add_cpu}))
         add_driver(&list, &(struct driver){"llvmpipe", add_without_node});
      return list.count;
   }
   while (*(names += strspn(names, separators))) {
      size_t length = strcspn(names, separators);
      const struct driver *driver = find_driver(names, length);
      if (driver)
         add_driver(&list, driver);
      names += length;
   }
   return list.count;
}

uint64_t
tf_screen_host_time(struct tf_screen *screen, uint64_t device_time)
{
   simple_mtx_lock(&screen->lock);
   /* The clocks drift apart by microseconds in a second. */
   if (os_time_get_nano() - screen->clock_checked > ONE_SECOND_IN_NS) {
      uint64_t device_now = screen->pipe->get_timestamp(screen->pipe);
      screen->clock_checked = os_time_get_nano();
      screen->clock_offset = (int64_t)(screen->clock_checked - device_now);
   }
   uint64_t time = device_time + screen->clock_offset;
   simple_mtx_unlock(&screen->lock);
   return time;
}
