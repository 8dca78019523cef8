/* What this copy of Trefoil is, and where its parts lie. */
#pragma once

/* The version and a hash of the sources and dependencies: it changes whenever generated code can.
 */
extern const char tf_build_id[];

/* The absolute path of a file in the private folder beside the library. The caller frees it. */
char *tf_install_path(const char *name);

/* For a program in that folder which has the driver linked in. */
void tf_install_find_from_program(void);
