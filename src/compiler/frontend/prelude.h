/* The declarations that precede every program, precompiled. They depend on the language, the device
 * and some options, so the server keeps a few versions, and makes each when it is asked for again.
 */
#pragma once

#include "compiler/frontend/files.h"

/* Changes a run that would parse the declarations into one that loads them, if that is sure to give
 * the same result. The last argument is the file to compile. A -D, -U or -I whose value
 * is the next argument holds for that file alone; a joined one holds for the declarations too. */
void tf_prelude_precompile(void *mem_ctx, struct tf_clang_run *run, struct tf_files *files);
