#include "compiler/frontend/spirv_tools.h"

#include <stdio.h>
#include <string.h>

/* The header defines this variable in each C file that includes it, and one of Mesa's may. */
#define kDefaultMaxIdBound tf_spirv_default_id_bound
#include <spirv-tools/libspirv.h>

#include "compiler/spirv_words.h"
#include "util/ralloc.h"

/* Rules follow a module's own version; the environment only bounds that. */
static spv_const_context
tools_context(void)
{
   static spv_const_context context;
   if (!context)
      context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
   return context;
}

bool
tf_spirv_validate(struct tf_words words, uint32_t max_parameter_size, char **log)
{
   spv_validator_options options = spvValidatorOptionsCreate();
   /* A kernel may have as many arguments as there are bytes for them. */
   spvValidatorOptionsSetUniversalLimit(options, spv_validator_limit_max_function_args,
                                        max_parameter_size);
   spv_diagnostic diagnostic = NULL;
   spv_const_binary_t binary = {words.data, words.count};
   bool is_valid =
      spvValidateWithOptions(tools_context(), options, &binary, &diagnostic) == SPV_SUCCESS;
   if (!is_valid)
      ralloc_asprintf_append(log, "error: invalid SPIR-V: %s\n",
                             diagnostic ? diagnostic->error : "it cannot be read");
   spvDiagnosticDestroy(diagnostic);
   spvValidatorOptionsDestroy(options);
   return is_valid;
}

void
tf_spirv_dump(struct tf_words words)
{
   spv_text text = NULL;
   if (spvBinaryToText(tools_context(), words.data, words.count,
                       SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT,
                       &text, NULL) == SPV_SUCCESS)
      fputs(text->str, stderr);
   spvTextDestroy(text);
}

static bool
is_id_operand(spv_operand_type_t type)
{
   return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID ||
          type == SPV_OPERAND_TYPE_RESULT_ID || type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID ||
          type == SPV_OPERAND_TYPE_SCOPE_ID;
}

/* Nothing after the front end reads debug information, names and lines aside. */
static bool
is_debug_information(const spv_parsed_instruction_t *instruction)
{
   switch (instruction->opcode) {
   case SpvOpSourceContinued:
   case SpvOpSource:
   case SpvOpSourceExtension:
   case SpvOpNoLine:
   case SpvOpModuleProcessed:
      return true;
   default:
      return instruction->ext_inst_type == SPV_EXT_INST_TYPE_OPENCL_DEBUGINFO_100;
   }
}

static spv_result_t
join_instruction(void *data, const spv_parsed_instruction_t *instruction)
{
   struct tf_spirv_joiner *joiner = data;
   if (is_debug_information(instruction))
      return SPV_SUCCESS;
   memcpy(joiner->words + joiner->count, instruction->words,
          instruction->num_words * sizeof(uint32_t));
   for (unsigned i = 0; i < instruction->num_operands; i++) {
      if (is_id_operand(instruction->operands[i].type)) {
         size_t place = joiner->count + instruction->operands[i].offset;
         joiner->words[place] += joiner->first_id;
         joiner->is_id[place] = true;
      }
   }
   joiner->count += instruction->num_words;
   return SPV_SUCCESS;
}

bool
tf_spirv_join(struct tf_spirv_joiner *joiner, struct tf_words module)
{
   spv_result_t result = spvBinaryParse(tools_context(), joiner, module.data, module.count, NULL,
                                        join_instruction, NULL);
   joiner->first_id += module.data[TF_SPIRV_BOUND_WORD];
   return result == SPV_SUCCESS;
}
