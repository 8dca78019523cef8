#include "compiler/frontend/conversions.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <llvm-c/Core.h>

#define PREFIX "convert_"
#define MAX_NAME 64

/* The parts of _Z<length>convert_<result>[_sat][_rt?]<parameter>. */
struct conversion {
   char result[MAX_NAME];
   bool saturates;
   char rounding[sizeof("_rte")];
   const char *parameter; /* Mangled. */
};

static bool
is_type_name(const char *name)
{
   static const char *const scalars[] = {"char", "short", "int", "long", "half", "float", "double"};
   name += *name == 'u';
   size_t length = strcspn(name, "12348");
   for (unsigned i = 0; i < sizeof(scalars) / sizeof(scalars[0]); i++) {
      if (strlen(scalars[i]) == length && strncmp(name, scalars[i], length) == 0)
         return !name[length + strspn(name + length, "123468")];
   }
   return false;
}

static bool
parse_conversion(const char *symbol, struct conversion *conversion)
{
   if (strncmp(symbol, "_Z", 2) != 0 || strlen(symbol) >= MAX_NAME)
      return false;
   char *name;
   size_t length = strtoul(symbol + 2, &name, 10);
   if (strncmp(name, PREFIX, strlen(PREFIX)) != 0 || length <= strlen(PREFIX) ||
       length >= strlen(name))
      return false;
   *conversion = (struct conversion){.parameter = name + length};
   memcpy(conversion->result, name + strlen(PREFIX), length - strlen(PREFIX));

   char *suffix = strstr(conversion->result, "_rt");
   if (suffix && strlen(suffix) == strlen("_rte")) {
      memcpy(conversion->rounding, suffix, sizeof(conversion->rounding));
      *suffix = '\0';
   }
   suffix = strchr(conversion->result, '_');
   conversion->saturates = suffix && strcmp(suffix, "_sat") == 0;
   if (conversion->saturates)
      *suffix = '\0';
   return is_type_name(conversion->result);
}

static bool
is_integer(LLVMTypeRef type)
{
   if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
      type = LLVMGetElementType(type);
   return LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
}

/* Drops the suffixes that the instruction implies. Returns NULL if the conversion changes no bits,
 * which the translator deals with well. */
static const char *
choose_instruction(struct conversion *conversion, LLVMTypeRef from, LLVMTypeRef to)
{
   bool from_signed = strchr("acsil", conversion->parameter[strlen(conversion->parameter) - 1]);
   bool to_signed = conversion->result[0] != 'u';
   if (!is_integer(from))
      return is_integer(to) ? (to_signed ? "ConvertFToS" : "ConvertFToU")
             : from == to   ? NULL
                            : "FConvert";
   if (!is_integer(to))
      return from_signed ? "ConvertSToF" : "ConvertUToF";

   conversion->rounding[0] = '\0';
   if (conversion->saturates && from_signed != to_signed) {
      conversion->saturates = false;
      return from_signed ? "SatConvertSToU" : "SatConvertUToS";
   }
   return from == to ? NULL : from_signed ? "SConvert" : "UConvert";
}

static void
name_conversion(LLVMModuleRef module, LLVMValueRef function)
{
   size_t length;
   struct conversion conversion;
   if (!LLVMIsDeclaration(function) || LLVMCountParams(function) != 1 ||
       !parse_conversion(LLVMGetValueName2(function, &length), &conversion))
      return;
   const char *instruction =
      choose_instruction(&conversion, LLVMTypeOf(LLVMGetParam(function, 0)),
                         LLVMGetReturnType(LLVMGlobalGetValueType(function)));
   if (!instruction)
      return;

   char name[2 * MAX_NAME], symbol[4 * MAX_NAME];
   snprintf(name, sizeof(name), "__spirv_%s_R%s%s%s", instruction, conversion.result,
            conversion.saturates ? "_sat" : "", conversion.rounding);
   snprintf(symbol, sizeof(symbol), "_Z%zu%s%s", strlen(name), name, conversion.parameter);
   LLVMValueRef same = LLVMGetNamedFunction(module, symbol);
   if (same)
      LLVMReplaceAllUsesWith(function, same);
   else
      LLVMSetValueName2(function, symbol, strlen(symbol));
}

void
tf_llvm_name_conversions(LLVMModuleRef module)
{
   for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
      name_conversion(module, f);
}
