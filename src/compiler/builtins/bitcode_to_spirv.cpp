// A build step: translates the built-ins' LLVM bitcode to SPIR-V.
#include <fstream>

#include <LLVMSPIRVLib.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

int
main(int argc, char **argv)
{
   if (argc != 3) {
      llvm::errs() << "usage: bitcode-to-spirv INPUT.bc OUTPUT.spv\n";
      return 2;
   }
   llvm::LLVMContext context;
   llvm::SMDiagnostic diagnostic;
   auto module = llvm::parseIRFile(argv[1], diagnostic, context);
   if (!module) {
      diagnostic.print(argv[0], llvm::errs());
      return 1;
   }
   std::ofstream out(argv[2], std::ios::binary);
   std::string error = "cannot be written";
   if (!llvm::writeSpirv(module.get(), SPIRV::TranslatorOpts(), out, error) || !out.flush()) {
      llvm::errs() << argv[2] << ": " << error << "\n";
      return 1;
   }
   return 0;
}
