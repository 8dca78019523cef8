/* What makes a kernel slow, by source line, for TREFOIL_DEBUG=report. */
#pragma once

#include <stdio.h>

#include "compiler/nir/tf_nir.h"

enum tf_finding {
   TF_FOUND_GATHER,
   TF_FOUND_TESTED_GATHER, /* Only if a test at run time finds that the lanes are not in a row. */
   TF_FOUND_SCATTER,
   TF_FOUND_TESTED_SCATTER,
   TF_FOUND_SERIAL_ATOMIC,
   TF_FOUND_KEPT_VALUE,
   TF_FOUND_SPILL,
   TF_FOUND_RELOAD,
   TF_FINDING_COUNT,
};

/* Line tables have no use for columns, so this one marks code that is rarely run. */
#define TF_RARE_COLUMN 1

struct tf_findings;

/* Spills of fewer bytes do not count. */
struct tf_findings *tf_findings_create(void *mem_ctx, unsigned least_spill);

/* Does nothing without findings, for a repeat, or for code that is rarely run. */
void tf_findings_add(struct tf_findings *findings, enum tf_finding finding, nir_instr *instr,
                     unsigned component);

/* Reads the comments that LLVM writes into assembly. */
void tf_findings_add_spills(struct tf_findings *findings, const char *assembly, size_t size);

void tf_findings_print(struct tf_findings *findings, FILE *out);
