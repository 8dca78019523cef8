/* The kernel's list of GPUs, which can be read without loading any driver. */
#pragma once

#include <stdint.h>

struct tf_render_node {
   char path[24];
   unsigned vendor_id; /* 0 unless it is on the PCI bus. */
};

/* A bit for each node that exists, by its index. */
uint64_t tf_render_nodes(void);

struct tf_render_node tf_render_node(unsigned index);
