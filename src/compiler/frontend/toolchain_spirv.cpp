#include "compiler/frontend/toolchain.h"

#include <sstream>

#include <LLVMSPIRVLib.h>
#include <llvm/IR/Module.h>
#include <spirv-tools/linker.hpp>

#include "util/ralloc.h"

namespace
{

tf_words
copy_words(void *mem_ctx, const void *data, size_t size)
{
   return {static_cast<uint32_t *>(ralloc_memdup(mem_ctx, data, size)), size / sizeof(uint32_t)};
}

void
allow_extension(SPIRV::TranslatorOpts &options, llvm::StringRef name)
{
   static const std::map<llvm::StringRef, SPIRV::ExtensionID> known = {
#define EXT(X) {#X, SPIRV::ExtensionID::X},
#include <LLVMSPIRVExtensions.inc>
#undef EXT
   };
   if (auto found = known.find(name); found != known.end())
      options.setAllowedToUseExtension(found->second);
}

} // namespace

tf_words
tf_translate_to_spirv(void *mem_ctx, LLVMModuleRef module, const tf_translator_options *options,
                      char **log)
{
   SPIRV::TranslatorOpts settings(static_cast<SPIRV::VersionNumber>(options->max_version));
   for (unsigned i = 0; i < options->extension_count; i++)
      allow_extension(settings, options->extensions[i]);
   if (options->always_contract)
      settings.setFPContractMode(SPIRV::FPContractMode::Fast);

   std::ostringstream stream;
   std::string error;
   if (!llvm::writeSpirv(llvm::unwrap(module), settings, stream, error)) {
      ralloc_asprintf_append(log, "error: %s\n", error.c_str());
      return {};
   }
   std::string bytes = stream.str();
   return copy_words(mem_ctx, bytes.data(), bytes.size());
}

tf_words
tf_link_spirv(void *mem_ctx, const tf_words *modules, unsigned count, char **log)
{
   spvtools::Context context(SPV_ENV_UNIVERSAL_1_6);
   context.SetMessageConsumer(
      [log](spv_message_level_t level, const char *, const spv_position_t &, const char *message) {
         if (level <= SPV_MSG_ERROR)
            ralloc_asprintf_append(log, "error: %s\n", message);
      });
   spvtools::LinkerOptions options;
   options.SetCreateLibrary(true);
   options.SetAllowPartialLinkage(true);
   options.SetUseHighestVersion(true);
   options.SetAllowPtrTypeMismatch(true);

   std::vector<std::vector<uint32_t>> inputs;
   for (const tf_words &module : llvm::ArrayRef(modules, count))
      inputs.emplace_back(module.data, module.data + module.count);
   std::vector<uint32_t> linked;
   if (spvtools::Link(context, inputs, &linked, options) != SPV_SUCCESS)
      return {};
   return copy_words(mem_ctx, linked.data(), linked.size() * sizeof(uint32_t));
}
