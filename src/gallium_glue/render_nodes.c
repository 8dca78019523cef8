#include "gallium_glue/render_nodes.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FOLDER "/dev/dri"
#define PREFIX "renderD"
#define DRM_MAJOR 226
#define FIRST_MINOR 128

uint64_t
tf_render_nodes(void)
{
   DIR *folder = opendir(FOLDER);
   if (!folder)
      return 0;
   uint64_t nodes = 0;
   for (const struct dirent *entry; (entry = readdir(folder));) {
      if (strncmp(entry->d_name, PREFIX, strlen(PREFIX)) != 0)
         continue;
      unsigned long index = strtoul(entry->d_name + strlen(PREFIX), NULL, 10) - FIRST_MINOR;
      nodes |= index < 64 ? UINT64_C(1) << index : 0;
   }
   closedir(folder);
   return nodes;
}

struct tf_render_node
tf_render_node(unsigned index)
{
   struct tf_render_node node = {0};
   snprintf(node.path, sizeof(node.path), FOLDER "/" PREFIX "%u", FIRST_MINOR + index);
   char text[64];
   snprintf(text, sizeof(text), "/sys/dev/char/%u:%u/device/vendor", DRM_MAJOR,
            FIRST_MINOR + index);
   FILE *file = fopen(text, "re");
   if (file) {
      if (fgets(text, sizeof(text), file))
         node.vendor_id = strtoul(text, NULL, 16);
      fclose(file);
   }
   return node;
}
