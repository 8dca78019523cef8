/* Including this gives the platform a device of another driver, after the one under test. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((constructor)) static void
ask_for_a_second_device(void)
{
   const char *named = getenv("TREFOIL_DEVICES"), *first = named ? named : "llvmpipe";
   char both[64];
   snprintf(both, sizeof(both), "%s,%s", first,
            strcmp(first, "llvmpipe") == 0 ? "zink"
            : strcmp(first, "nvidia") == 0 ? "cpu"
                                           : "llvmpipe");
   setenv("TREFOIL_DEVICES", both, true);
}
