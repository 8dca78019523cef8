#include "compiler/frontend/toolchain.h"

#include <map>

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>
#include <clang/Serialization/ASTWriter.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "compiler/program_limits.h"
#include "util/ralloc.h"

namespace
{

namespace vfs = llvm::vfs;

vfs::Status
status_of(const llvm::Twine &path, const tf_clang_file &file)
{
   using llvm::sys::fs::file_type;
   file_type type = file.text ? file_type::regular_file : file_type::directory_file;
   return {path, {file.device, file.inode}, {}, 0, 0, file.size, type, llvm::sys::fs::all_read};
}

struct OpenFile : vfs::File {
   OpenFile(const llvm::Twine &path, const tf_clang_file &file)
       : facts(status_of(path, file)), text(file.text, file.size)
   {
   }

   llvm::ErrorOr<vfs::Status> status() override
   {
      return facts;
   }

   llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine &name, int64_t,
                                                                bool, bool) override
   {
      return llvm::MemoryBuffer::getMemBuffer(text, facts.getName());
   }

   std::error_code close() override
   {
      return {};
   }

   vfs::Status facts;
   llvm::StringRef text;
};

struct CallbackFileSystem : vfs::FileSystem {
   explicit CallbackFileSystem(const tf_clang_run &source) : run(source)
   {
   }

   llvm::ErrorOr<vfs::Status> status(const llvm::Twine &path) override
   {
      if (const tf_clang_file *file = run.find(run.files, path.str().c_str()))
         return status_of(path, *file);
      return std::errc::no_such_file_or_directory;
   }

   llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine &path) override
   {
      const tf_clang_file *file = run.find(run.files, path.str().c_str());
      if (!file || !file->text)
         return file ? std::errc::is_a_directory : std::errc::no_such_file_or_directory;
      return std::make_unique<OpenFile>(path, *file);
   }

   vfs::directory_iterator dir_begin(const llvm::Twine &, std::error_code &error) override
   {
      error = std::make_error_code(std::errc::operation_not_supported);
      return {};
   }

   llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override
   {
      return ".";
   }

   std::error_code setCurrentWorkingDirectory(const llvm::Twine &) override
   {
      return std::make_error_code(std::errc::operation_not_supported);
   }

   const tf_clang_run &run;
};

/* Clang may leave out the body of a C99 inline definition, but never that of a weak one. */
struct KeepInlineBodies : clang::ASTConsumer {
   bool HandleTopLevelDecl(clang::DeclGroupRef group) override
   {
      for (clang::Decl *declaration : group) {
         auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
         if (function && function->doesThisDeclarationHaveABody() &&
             function->getASTContext().GetGVALinkageForFunction(function) ==
                clang::GVA_AvailableExternally)
            function->addAttr(clang::WeakAttr::CreateImplicit(function->getASTContext()));
      }
      return true;
   }
};

/* Clang makes a program-scope sampler where a call takes it. Any other use reads a variable that
 * it never defines. */
void
make_samplers_where_read(clang::CodeGenerator &generator)
{
   llvm::Module &module = *generator.GetModule();
   for (llvm::GlobalVariable &variable : llvm::make_early_inc_range(module.globals())) {
      auto *sampler = llvm::dyn_cast_or_null<clang::VarDecl>(
         generator.GetDeclForMangledName(variable.getName()));
      const clang::Expr *modes = sampler ? sampler->getAnyInitializer() : nullptr;
      clang::Expr::EvalResult bits;
      if (!modes || !sampler->getType()->isSamplerT() ||
          !modes->IgnoreParenImpCasts()->EvaluateAsInt(bits, sampler->getASTContext()))
         continue;
      for (llvm::User *user : llvm::make_early_inc_range(variable.users())) {
         auto *load = llvm::dyn_cast<llvm::LoadInst>(user);
         if (!load)
            continue;
         llvm::IRBuilder<> builder(load);
         llvm::CallInst *call =
            builder.CreateCall(module.getOrInsertFunction("__translate_sampler_initializer",
                                                          load->getType(), builder.getInt32Ty()),
                               builder.getInt32(bits.Val.getInt().getZExtValue()));
         load->replaceAllUsesWith(call);
         load->eraseFromParent();
      }
      if (variable.use_empty())
         variable.eraseFromParent();
   }
}

/* The SPIR target, whose class is private to Clang, with the inline assembly of PTX. */
struct PtxAssemblyTarget : clang::TargetInfo {
   explicit PtxAssemblyTarget(clang::TargetInfo &target) : TargetInfo(target), spir(&target)
   {
      NoAsmVariants = true;
   }

   bool validateAsmConstraint(const char *&name, ConstraintInfo &info) const override
   {
      info.setAllowsRegister();
      return true;
   }

   /* Special registers are often written with a single percent sign. */
   std::optional<std::string> handleAsmEscapedChar(char next) const override
   {
      return llvm::isAlpha(next) ? std::optional(std::string{'%', next}) : std::nullopt;
   }

   llvm::ArrayRef<const char *> getGCCRegNames() const override
   {
      return {};
   }
   llvm::ArrayRef<GCCRegAlias> getGCCRegAliases() const override
   {
      return {};
   }
   void getTargetDefines(const clang::LangOptions &options,
                         clang::MacroBuilder &macros) const override
   {
      spir->getTargetDefines(options, macros);
   }
   CallingConvCheckResult checkCallingConvention(clang::CallingConv convention) const override
   {
      return spir->checkCallingConvention(convention);
   }
   bool hasFeature(llvm::StringRef name) const override
   {
      return spir->hasFeature(name);
   }

#define AS_FOR_SPIR(name)                                                                          \
   auto name() const -> decltype(std::declval<TargetInfo &>().name()) override                     \
   {                                                                                               \
      return spir->name();                                                                         \
   }
   AS_FOR_SPIR(getTargetBuiltins)
   AS_FOR_SPIR(getBuiltinVaListKind)
   AS_FOR_SPIR(getClobbers)
   AS_FOR_SPIR(getDefaultCallingConv)
   AS_FOR_SPIR(useFP16ConversionIntrinsics)
   AS_FOR_SPIR(hasBitIntType)
   AS_FOR_SPIR(hasInt128Type)

   llvm::IntrusiveRefCntPtr<clang::TargetInfo> spir;
};

/* Clang declares all overloads of a built-in function anew wherever one is named. This stands in
 * for that, at the same point of a failed lookup, and asks Clang once for each name. */
struct BuiltinMemory : clang::ExternalSemaSource {
   explicit BuiltinMemory(clang::LangOptions &options) : language(options)
   {
      language.DeclareOpenCLBuiltins = false;
   }

   bool LookupUnqualified(clang::LookupResult &result, clang::Scope *) override
   {
      if (result.getLookupKind() != clang::Sema::LookupOrdinaryName || result.isForRedeclaration())
         return false;
      auto [entry, is_new] = overloads.try_emplace(result.getLookupName());
      if (is_new) {
         language.DeclareOpenCLBuiltins = true;
         result.getSema().LookupBuiltin(result);
         language.DeclareOpenCLBuiltins = false;
         entry->second.append(result.begin(), result.end());
      } else if (!entry->second.empty()) {
         for (clang::NamedDecl *overload : entry->second)
            result.addDecl(overload);
         result.resolveKind();
      }
      return !result.empty();
   }

   clang::LangOptions &language;
   std::map<clang::DeclarationName, llvm::SmallVector<clang::NamedDecl *, 0>> overloads;
};

/* Nothing stops the preprocessor in the middle of a macro, so the server ends. */
struct TokenCounter : clang::PPCallbacks {
   void count()
   {
      if (++total <= TF_MAX_TOKENS)
         return;
      llvm::errs() << "error: macros and includes make more than the limit of " << TF_MAX_TOKENS
                   << " tokens\n";
      exit(EXIT_FAILURE);
   }

   void MacroExpands(const clang::Token &, const clang::MacroDefinition &, clang::SourceRange,
                     const clang::MacroArgs *) override
   {
      count();
   }

   static void watch(clang::Preprocessor &preprocessor)
   {
      auto counter = std::make_unique<TokenCounter>();
      preprocessor.setPreprocessToken(true);
      preprocessor.setTokenWatcher([own = counter.get()](const clang::Token &) { own->count(); });
      preprocessor.addPPCallbacks(std::move(counter));
   }

   unsigned total = 0;
};

struct Action : clang::ASTFrontendAction {
   explicit Action(bool ptx) : takes_ptx(ptx)
   {
   }

   bool BeginInvocation(clang::CompilerInstance &compiler) override
   {
      if (takes_ptx)
         compiler.setTarget(new PtxAssemblyTarget(compiler.getTarget()));
      return true;
   }

   bool takes_ptx;
};

struct Precompile : Action {
   using Action::Action;

   clang::TranslationUnitKind getTranslationUnitKind() override
   {
      return clang::TU_Prefix;
   }

   std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                         llvm::StringRef) override
   {
      return std::make_unique<clang::PCHGenerator>(
         compiler.getPreprocessor(), compiler.getModuleCache(), "", "", result,
         llvm::ArrayRef<std::shared_ptr<clang::ModuleFileExtension>>());
   }

   std::shared_ptr<clang::PCHBuffer> result = std::make_shared<clang::PCHBuffer>();
};

/* Clang's own action for this also sets up a back end and a pipeline of passes. */
struct EmitIr : Action {
   EmitIr(llvm::LLVMContext &owner, bool ptx) : Action(ptx), context(owner)
   {
   }

   void ExecuteAction() override
   {
      clang::CompilerInstance &compiler = getCompilerInstance();
      TokenCounter::watch(compiler.getPreprocessor());
      compiler.createSema(getTranslationUnitKind(), nullptr);
      /* C++ looks for them at an earlier point. */
      if (!compiler.getLangOpts().CPlusPlus) {
         builtins = llvm::makeIntrusiveRefCnt<BuiltinMemory>(compiler.getLangOpts());
         compiler.getSema().addExternalSource(builtins.get());
      }
      Action::ExecuteAction();
   }

   std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                         llvm::StringRef name) override
   {
      generator =
         clang::CreateLLVMCodeGen(compiler.getDiagnostics(), name, &compiler.getVirtualFileSystem(),
                                  compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(),
                                  compiler.getCodeGenOpts(), context);
      std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
      consumers.push_back(std::make_unique<KeepInlineBodies>());
      consumers.emplace_back(generator);
      return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
   }

   void EndSourceFileAction() override
   {
      if (generator->GetModule())
         make_samplers_where_read(*generator);
      module.reset(generator->ReleaseModule());
   }

   llvm::LLVMContext &context;
   llvm::IntrusiveRefCntPtr<BuiltinMemory> builtins;
   clang::CodeGenerator *generator = nullptr;
   std::unique_ptr<llvm::Module> module;
};

bool
execute(tf_clang_run &run, Action &action, std::string &messages)
{
   llvm::raw_string_ostream log(messages);
   clang::CompilerInstance compiler;
   clang::TextDiagnosticPrinter printer(log, &compiler.getDiagnosticOpts());
   clang::DiagnosticsEngine early(new clang::DiagnosticIDs, new clang::DiagnosticOptions, &printer,
                                  false);
   if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(),
                                                  {run.arguments, run.argument_count}, early))
      return false;
   compiler.createDiagnostics(&printer, false);
   compiler.setVerboseOutputStream(log);
   compiler.createFileManager(llvm::makeIntrusiveRefCnt<CallbackFileSystem>(run));
   if (!compiler.ExecuteAction(action))
      return false;
   run.read_clock = compiler.getPreprocessor().SawDateOrTime();
   return true;
}

} // namespace

LLVMModuleRef
tf_clang_compile(tf_clang_run *run, LLVMContextRef context, char **log)
{
   std::string messages;
   EmitIr action(*llvm::unwrap(context), run->takes_ptx);
   bool succeeded = execute(*run, action, messages);
   ralloc_strcat(log, messages.c_str());
   return succeeded ? llvm::wrap(action.module.release()) : nullptr;
}

const char *
tf_clang_precompile(void *mem_ctx, tf_clang_run *run, size_t *size)
{
   std::string messages;
   Precompile action(run->takes_ptx);
   if (!execute(*run, action, messages) || !messages.empty())
      return nullptr;
   *size = action.result->Data.size();
   action.result->Data.push_back('\0');
   return static_cast<const char *>(ralloc_memdup(mem_ctx, action.result->Data.data(), *size + 1));
}
