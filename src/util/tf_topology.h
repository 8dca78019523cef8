/* The share of the machine that this process may use. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct tf_topology {
   unsigned cores;                     /* Within the affinity mask and the container's quota. */
   uint64_t memory;                    /* Likewise. */
   size_t cache_size, cache_line_size; /* Of the last level. */
};

const struct tf_topology *tf_topology(void);

/* In MHz, or 0 if it is not known. Too slow to ask for at every start. */
unsigned tf_topology_clock(void);
