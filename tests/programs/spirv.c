/* Programs from SPIR-V. The modules are taken out of Trefoil's own binaries. */
#include "programs.h"

enum {
   VERSION_WORD = 1,
   FIRST_INSTRUCTION = 5,
   OP_MEMORY_MODEL = 14,
   OP_ENTRY_POINT = 15,
   OP_CAPABILITY = 17,
   OP_TYPE_POINTER = 32,
   OP_VARIABLE = 59,
   OP_RETURN = 253,
   STORAGE_UNIFORM_CONSTANT = 0,
   STORAGE_INPUT = 1,
   CAPABILITY_SHADER = 1,
};

struct module {
   uint32_t *words;
   size_t size;
};

static struct module
module_of(const char *source)
{
   uint32_t *count =
      (uint32_t *)(binary_of(compiled(from_source(source), NULL)).data + WORD_COUNT_OFFSET);
   return (struct module){count + 1, *count * sizeof(uint32_t)};
}

static cl_program
from_il(struct module module)
{
   return TF_CREATE(clCreateProgramWithIL, tf_context(), module.words, module.size);
}

static uint32_t *
find_instruction(struct module module, uint32_t opcode)
{
   uint32_t *instruction = module.words + FIRST_INSTRUCTION;
   while ((*instruction & 0xffff) != opcode)
      instruction += *instruction >> 16;
   return instruction;
}

TF_TEST(a_module_builds_in_either_byte_order)
{
   struct module module = module_of(STORE("17"));
   TF_CHECK_EQ(result_of(built(from_il(module), "-D IGNORED -cl-std=CL2.0")), 17);

   for (size_t i = 0; i < module.size / sizeof(uint32_t); i++)
      module.words[i] = __builtin_bswap32(module.words[i]);
   cl_program program = from_il(module);
   TF_CHECK(!memcmp(TF_QUERY_STRING(clGetProgramInfo, program, CL_PROGRAM_IL), module.words,
                    module.size));
   TF_CHECK_STR(TF_QUERY_STRING(clGetProgramInfo, program, CL_PROGRAM_SOURCE), "");
   TF_CHECK_EQ(result_of(built(program, NULL)), 17);
}

/* As early translators wrote them. */
TF_TEST(built_in_variables_may_be_constants)
{
   struct module module = module_of(STORE("get_global_size(0) + 16"));
   uint32_t *type = find_instruction(module, OP_TYPE_POINTER);
   uint32_t *variable = find_instruction(module, OP_VARIABLE);
   TF_CHECK(type[2] == STORAGE_INPUT && variable[1] == type[1]);
   type[2] = variable[3] = STORAGE_UNIFORM_CONSTANT;

   /* Nor did they list them in the entry point, where this one is the last word. */
   uint32_t *entry = find_instruction(module, OP_ENTRY_POINT), *next = entry + (*entry >> 16);
   *entry -= 1 << 16;
   module.size -= sizeof(uint32_t);
   memmove(next - 1, next, module.size - (next - 1 - module.words) * sizeof(uint32_t));
   TF_CHECK_EQ(result_of(built(from_il(module), NULL)), 17);
}

TF_TEST(what_is_not_a_module_is_refused_at_once)
{
   struct module module = module_of(STORE("1"));
   TF_REFUSE(CL_INVALID_VALUE, clCreateProgramWithIL, tf_context(), NULL, module.size);
   TF_REFUSE(CL_INVALID_VALUE, clCreateProgramWithIL, tf_context(), module.words, 0);
   TF_REFUSE(CL_INVALID_VALUE, clCreateProgramWithIL, tf_context(), module.words, module.size - 1);
   TF_REFUSE(CL_INVALID_VALUE, clCreateProgramWithIL, tf_context(), module.words, 24);
   TF_REFUSE(CL_INVALID_VALUE, clCreateProgramWithIL, tf_context(), module.words + 1, 64);
}

static const char *
failure_of_il(struct module module)
{
   return failure_of(from_il(module), NULL, CL_BUILD_PROGRAM_FAILURE);
}

TF_TEST(the_log_names_what_is_wrong_with_a_module)
{
   struct module module = module_of(STORE("1"));
   find_instruction(module, OP_CAPABILITY)[1] = CAPABILITY_SHADER;
   TF_CHECK_CONTAINS(failure_of_il(module), "capability Shader");

   module = module_of(STORE("1"));
   find_instruction(module, OP_MEMORY_MODEL)[1] = 1;
   TF_CHECK_CONTAINS(failure_of_il(module), "Physical64");

   module = module_of(STORE("1"));
   module.words[VERSION_WORD] = 0x10900;
   TF_CHECK_CONTAINS(failure_of_il(module), "not 1.9");

   module = module_of(STORE("1"));
   *find_instruction(module, OP_RETURN) &= ~0xffffU;
   TF_CHECK_CONTAINS(failure_of_il(module), "invalid SPIR-V");

   TF_CHECK_CONTAINS(failure_of_il(module_of("int absent(void);" STORE("absent()"))), "'absent'");
}

TF_TEST(only_a_switch_skips_validation)
{
   const char *switches = getenv("TREFOIL_DEBUG");
   bool skips = switches && strstr(switches, "novalidate");
   struct module module = module_of(STORE("1"));
   find_instruction(module, OP_CAPABILITY)[1] = CAPABILITY_SHADER;
   cl_program program = from_il(module);
   TF_CHECK_EQ(build(program, NULL), skips ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE);
   TF_OK(clReleaseProgram(program));
}

TF_TEST(modules_link_with_source_and_ignore_headers)
{
   cl_program module = from_il(module_of("int f(void) { return get_work_dim() + 22; }"));
   TF_OK(clCompileProgram(module, 0, NULL, NULL, 3, NULL, NULL, NULL, NULL));
   cl_program caller = compiled(from_source("int f(void);" STORE("f()")), NULL);
   TF_CHECK_EQ(result_of(linked(NULL, 2, (cl_program[]){module, caller})), 23);
}

TF_TEST(a_kernel_from_a_module_has_no_attributes)
{
   struct module module =
      module_of("__attribute__((reqd_work_group_size(3, 2, 1))) kernel void k(void) {}");
   cl_program program = built(from_il(module), NULL);
   cl_kernel kernel = TF_CREATE(clCreateKernel, program, "k");
   TF_CHECK_STR(TF_QUERY_STRING(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES), "");
   size_t size[3];
   TF_OK(clGetKernelWorkGroupInfo(kernel, tf_device(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                  sizeof(size), size, NULL));
   TF_CHECK(size[0] == 3 && size[1] == 2 && size[2] == 1);
   TF_OK(clReleaseKernel(kernel));
   TF_OK(clReleaseProgram(program));
}

/* The translator turns these calls into constants: the id, then the default. */
static const char specialisable[] =
   "__attribute__((overloadable)) int __spirv_SpecConstant(int, int);"
   "__attribute__((overloadable)) long __spirv_SpecConstant(int, long);"
   "__attribute__((overloadable)) bool __spirv_SpecConstant(int, bool);"
   "kernel void k(global int *out) {"
   "  *out = __spirv_SpecConstant(1, 5) + (__spirv_SpecConstant(2, 0L) >> 32);"
   "  if (__spirv_SpecConstant(3, (bool)false)) *out = -*out;"
   "}";

#define SET_CONSTANT(program, id, T, value)                                                        \
   clSetProgramSpecializationConstant(program, id, sizeof(T), &(T){value})

TF_TEST(the_last_value_of_a_constant_wins)
{
   struct module module = module_of(specialisable);
   cl_program program = from_il(module);
   TF_CHECK_EQ(run(built(program, NULL)), 5);
   TF_OK(SET_CONSTANT(program, 1, cl_int, 6));
   TF_OK(SET_CONSTANT(program, 1, cl_int, 7));
   TF_CHECK_EQ(run(program), 5);
   TF_CHECK_EQ(run(built(program, NULL)), 7);
   TF_OK(SET_CONSTANT(program, 2, cl_long, 100LL << 32));
   TF_OK(SET_CONSTANT(program, 3, cl_uchar, 2));
   TF_CHECK_EQ(run(built(program, NULL)), -107);

   TF_CHECK(!memcmp(TF_QUERY_STRING(clGetProgramInfo, program, CL_PROGRAM_IL), module.words,
                    module.size));
   TF_CHECK_EQ(result_of(built(from_binary(binary_of(program)), NULL)), -107);
}

TF_TEST(constants_are_checked)
{
   cl_program program = from_il(module_of(specialisable));
   TF_CHECK_EQ(SET_CONSTANT(program, 4, cl_int, 1), CL_INVALID_SPEC_ID);
   TF_CHECK_EQ(SET_CONSTANT(program, 1, cl_long, 1), CL_INVALID_VALUE);
   TF_CHECK_EQ(SET_CONSTANT(program, 3, cl_int, 1), CL_INVALID_VALUE);
   TF_CHECK_EQ(clSetProgramSpecializationConstant(program, 1, 4, NULL), CL_INVALID_VALUE);
   TF_CHECK_EQ(result_of(built(program, NULL)), 5);

   program = from_source("");
   TF_CHECK_EQ(SET_CONSTANT(program, 1, cl_int, 1), CL_INVALID_PROGRAM);
   TF_OK(clReleaseProgram(program));
}

TF_TEST(a_module_may_use_the_arithmetic_extensions)
{
   static const struct {
      const char *extension, *source;
   } uses[] = {
      {"cl_khr_fp16", "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" STORE("exp2((half)4) + 1")},
      {"cl_khr_integer_dot_product", STORE("dot_acc_sat((char4)-2, (uchar4)1, 25)")},
      {"cl_khr_extended_bit_ops", STORE("bitfield_insert(1, bit_reverse(INT_MIN), 4, 1)")},
      {"cl_khr_expect_assume", STORE("__builtin_expect(get_global_id(0) + 17, 0)")},
      {"cl_khr_kernel_clock", STORE("clock_read_work_group() ? 17 : 0")},
   };
   for (unsigned i = 0; i < TF_COUNT(uses); i++) {
      if (tf_has_extension(uses[i].extension))
         TF_CHECK_EQ(result_of(built(from_il(module_of(uses[i].source)), NULL)), 17);
   }
}

/* Other producers than our own use constants that are made from addresses within functions. */
TF_TEST(functions_may_use_constant_addresses)
{
#define OP(opcode, ...) (1 + TF_COUNT(((uint32_t[]){__VA_ARGS__}))) << 16 | (opcode), __VA_ARGS__
   enum {
      K = 1,
      VOID,
      INT,
      PAIR,
      TO_INT,
      TO_PAIR,
      TO_POINTER,
      KERNEL,
      ZERO,
      ONE,
      TWO,
      VALUES,
      ARRAY,
      SECOND,
      OUT,
      LABEL,
      OWN,
      POINTER,
      FIRST_READ,
      SECOND_READ,
      SUM,
      BOUND
   };
   enum {
      GLOBAL = 5,
      PRIVATE = 7,
      PTR_ACCESS_CHAIN = 70
   };
   /* clang-format off */
   uint32_t words[] = {
      0x07230203, 0x10000, 0, BOUND, 0,
      OP(OP_CAPABILITY, 4), OP(OP_CAPABILITY, 6), OP(OP_MEMORY_MODEL, 2, 2),
      OP(15, 6, K, 'k'),                                       /* OpEntryPoint */
      OP(19, VOID), OP(21, INT, 32, 0),                        /* Types and constants */
      OP(43, INT, ZERO, 0), OP(43, INT, ONE, 1), OP(43, INT, TWO, 2),
      OP(28, PAIR, INT, TWO), OP(32, TO_INT, GLOBAL, INT), OP(32, TO_PAIR, GLOBAL, PAIR),
      OP(32, TO_POINTER, PRIVATE, TO_INT), OP(33, KERNEL, VOID, TO_INT),
      OP(44, PAIR, VALUES, ONE, TWO),
      OP(59, TO_PAIR, ARRAY, GLOBAL, VALUES),                  /* int array[] = {1, 2}; */
      OP(52, TO_INT, SECOND, PTR_ACCESS_CHAIN, ARRAY, ZERO, ONE),
      OP(54, VOID, K, 0, KERNEL), OP(55, TO_INT, OUT), OP(248, LABEL),
      OP(59, TO_POINTER, OWN, PRIVATE, SECOND),                /* int *own = &array[1]; */
      OP(61, TO_INT, POINTER, OWN), OP(61, INT, FIRST_READ, POINTER),
      OP(61, INT, SECOND_READ, SECOND), OP(128, INT, SUM, FIRST_READ, SECOND_READ),
      OP(62, SECOND, SUM), OP(62, OUT, SUM),                   /* *out = array[1] += *own; */
      1 << 16 | OP_RETURN, 1 << 16 | 56,
   };
   /* clang-format on */
   cl_program program = built(from_il((struct module){words, sizeof(words)}), NULL);
   TF_CHECK_EQ(run(program), 4);
   TF_CHECK_EQ(result_of(program), 8);
}
