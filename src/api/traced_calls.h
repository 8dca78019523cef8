/* While tracing, the application reaches each entry point through a wrapper that times it. So the
 * entry points themselves pay nothing for it. */
#pragma once

/* The entry point's wrapper; or the same address if there is no trace, or no wrapper. */
void *tf_traced_call(void *function);
