/* Turns an object file into one block of code and constants, with LLVM's own linker. The code is
 * position-independent and refers only to itself, so a copy of the block runs anywhere. */
#include <llvm-c/LLJIT.h>
#include <llvm-c/Object.h>
#include <llvm-c/OrcEE.h>

#include "drivers/common/compiler/machine.h"
#include "drivers/cpu/compiler/backend.h"

#define PAGE 4096

struct block {
   uint8_t *start;
   size_t used, capacity;
   struct tf_cpu_sections sections;
};

static uint8_t *
allocate_code(void *data, uintptr_t size, unsigned alignment, unsigned id, const char *name)
{
   struct block *block = data;
   size_t offset = align64(block->used, MAX2(alignment, 64));
   block->used = offset + size;
   if (strcmp(name, ".text") == 0) {
      block->sections.text_offset = offset;
      block->sections.text_size = size;
   } else if (strcmp(name, ".eh_frame") == 0) {
      block->sections.frames_offset = offset;
      block->sections.frames_size = size;
   }
   return block->used <= block->capacity ? block->start + offset : NULL;
}

static uint8_t *
allocate_data(void *data, uintptr_t size, unsigned alignment, unsigned id, const char *name,
              LLVMBool is_read_only)
{
   return allocate_code(data, size, alignment, id, name);
}

static void *
same_block(void *block)
{
   return block;
}

static void
ignore(void *block)
{
}

static LLVMBool
finalize(void *block, char **message)
{
   return false;
}

static LLVMOrcObjectLayerRef
create_layer(void *block, LLVMOrcExecutionSessionRef session, const char *triple)
{
   return LLVMOrcCreateRTDyldObjectLinkingLayerWithMCJITMemoryManagerLikeCallbacks(
      session, block, same_block, ignore, allocate_code, allocate_data, finalize, ignore);
}

/* It lasts as long as the server, and so must the block. */
static LLVMOrcLLJITRef
find_linker(struct block *block, char **log)
{
   static LLVMOrcLLJITRef jit;
   if (!jit) {
      LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
      LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator(builder, create_layer, block);
      tf_machine_succeeded(LLVMOrcCreateLLJIT(&jit, builder), log);
   }
   return jit;
}

/* Anything outside would be bound to its address in this process. */
static bool
is_self_contained(LLVMMemoryBufferRef object, char **log)
{
   char *message;
   LLVMBinaryRef binary = LLVMCreateBinary(object, NULL, &message);
   LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
   LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
   bool contained = true;
   for (; !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol); LLVMMoveToNextSymbol(symbol)) {
      LLVMMoveToContainingSection(section, symbol);
      if (LLVMObjectFileIsSectionIteratorAtEnd(binary, section) &&
          strcmp(LLVMGetSymbolName(symbol), TF_CPU_ENTRY_NAME) != 0) {
         ralloc_asprintf_append(log, "error: the machine code needs '%s'\n",
                                LLVMGetSymbolName(symbol));
         contained = false;
      }
   }
   LLVMDisposeSectionIterator(section);
   LLVMDisposeSymbolIterator(symbol);
   LLVMDisposeBinary(binary);
   return contained;
}

bool
tf_cpu_link(LLVMMemoryBufferRef object, struct tf_cpu_code_header header, struct blob *reply,
            char **log)
{
   if (!is_self_contained(object, log)) {
      LLVMDisposeMemoryBuffer(object);
      return false;
   }
   /* The linker leaves room for a stub beside each relocation. */
   static struct block block;
   block = (struct block){.capacity = align64(2 * LLVMGetBufferSize(object) + PAGE, PAGE)};
   block.start = memset(aligned_alloc(PAGE, block.capacity), 0, block.capacity);
   void *copy = ralloc_memdup(NULL, LLVMGetBufferStart(object), LLVMGetBufferSize(object));
   LLVMOrcLLJITRef jit = find_linker(&block, log);
   LLVMOrcResourceTrackerRef contents =
      jit ? LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(jit)) : NULL;
   LLVMOrcExecutorAddress entry;
   bool linked =
      jit && tf_machine_succeeded(LLVMOrcLLJITAddObjectFileWithRT(jit, contents, object), log) &&
      tf_machine_succeeded(LLVMOrcLLJITLookup(jit, &entry, TF_CPU_ENTRY_NAME), log);
   if (linked) {
      header.entry = entry - (uintptr_t)block.start;
      header.code_size = block.used;
      blob_write_bytes(reply, &header, sizeof(header));
      blob_write_bytes(reply, block.start, block.used);
      tf_cpu_write_symbols(copy, block.sections, reply);
   }
   if (contents) {
      linked &= tf_machine_succeeded(LLVMOrcResourceTrackerRemove(contents), log);
      LLVMOrcReleaseResourceTracker(contents);
   }
   ralloc_free(copy);
   free(block.start);
   return linked;
}
