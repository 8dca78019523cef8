/* The instructions for textures and surfaces, in the form that lower_images.c leaves them. */
#include "drivers/nvidia/compiler/backend.h"

/* A handle, three coordinates and four channels. */
#define MAX_OPERANDS 8

struct instruction {
   struct tf_translator *t;
   char *text;
   unsigned result_count, count;
   LLVMValueRef operands[MAX_OPERANDS];
};

static const char *
geometry_name(enum glsl_sampler_dim dim, bool is_array)
{
   return dim == GLSL_SAMPLER_DIM_3D ? "3d" : is_array ? "a2d" : "2d";
}

static void
write_list(struct instruction *i, unsigned first, unsigned count)
{
   for (unsigned n = 0; n < count; n++)
      ralloc_asprintf_append(&i->text, "%s$%u", n ? ", " : "{", first + n);
}

/* PTX wants a layer first, and a fourth coordinate after any third. */
static void
write_place(struct instruction *i, nir_src handle, nir_src coordinates, enum glsl_sampler_dim dim,
            bool is_array, bool are_floats)
{
   unsigned first = i->result_count + i->count,
            count = is_array || dim == GLSL_SAMPLER_DIM_3D ? 3 : 2;
   i->operands[i->count++] = tf_nv_source(i->t, handle, 0);
   for (unsigned n = 0; n < count; n++) {
      LLVMValueRef value = tf_nv_source(i->t, coordinates, is_array ? (n + 2) % 3 : n);
      i->operands[i->count++] =
         (are_floats && (n || !is_array) ? tf_as_float : tf_as_int)(i->t, value);
   }
   ralloc_asprintf_append(&i->text, "[$%u, ", first);
   write_list(i, first + 1, count);
   if (count == 3)
      ralloc_asprintf_append(&i->text, ", $%u", first + count);
   ralloc_strcat(&i->text, "}]");
}

static void
write_results(struct instruction *i, const nir_def *def)
{
   i->result_count = def->num_components;
   write_list(i, 0, i->result_count);
   ralloc_strcat(&i->text, "}, ");
}

static void
finish(struct instruction *i, enum tf_nv_effect effect, nir_def *def, LLVMTypeRef element)
{
   struct tf_translator *t = i->t;
   LLVMTypeRef types[] = {element, element, element, element};
   LLVMTypeRef type = tf_nv_result_type(t, types, i->result_count);
   ralloc_strcat(&i->text, ";");
   LLVMValueRef result = tf_nv_ptx(t, effect, type, i->text, i->operands, i->count);
   ralloc_free(i->text);
   for (unsigned n = 0; def && n < i->result_count; n++) {
      LLVMValueRef value = tf_nv_result(t, result, n);
      tf_nv_define(t, def, n, def->bit_size == 8 ? tf_resize(t, value, 8, false) : value);
   }
}

void
tf_nv_emit_texture(struct tf_translator *t, nir_tex_instr *tex)
{
   bool samples = tex->op != nir_texop_txf, gives_floats = tex->dest_type == nir_type_float32;
   struct instruction i = {t};
   i.text =
      ralloc_asprintf(NULL, "tex.%s.v4.%s.%s ", geometry_name(tex->sampler_dim, tex->is_array),
                      gives_floats                       ? "f32"
                      : tex->dest_type == nir_type_int32 ? "s32"
                                                         : "u32",
                      samples ? "f32" : "s32");
   write_results(&i, &tex->def);
   write_place(&i, tex->src[0].src, tex->src[1].src, tex->sampler_dim, tex->is_array, samples);
   finish(&i, TF_NV_PURE, &tex->def, (gives_floats ? tf_float_type : tf_int_type)(t, 32));
}

/* Outside the surface, a load gives zeros and a store does nothing. No register has 8 bits. */
void
tf_nv_emit_surface(struct tf_translator *t, nir_intrinsic_instr *intr)
{
   static const char *const vectors[] = {[1] = "", [2] = ".v2", [4] = ".v4"};
   bool stores = intr->intrinsic == nir_intrinsic_bindless_image_store;
   nir_def *texel = stores ? intr->src[3].ssa : &intr->def;
   unsigned bits = MAX2(texel->bit_size, 16);
   enum glsl_sampler_dim dim = nir_intrinsic_image_dim(intr);
   struct instruction i = {t};
   i.text = ralloc_asprintf(NULL, "%s.b.%s%s.b%u.zero ", stores ? "sust" : "suld",
                            geometry_name(dim, nir_intrinsic_image_array(intr)),
                            vectors[texel->num_components], texel->bit_size);
   if (!stores)
      write_results(&i, texel);
   write_place(&i, intr->src[0], intr->src[1], dim, nir_intrinsic_image_array(intr), false);
   if (stores) {
      ralloc_strcat(&i.text, ", ");
      write_list(&i, i.count, texel->num_components);
      ralloc_strcat(&i.text, "}");
      for (unsigned n = 0; n < texel->num_components; n++)
         i.operands[i.count++] =
            tf_resize(t, tf_as_int(t, tf_nv_source(t, intr->src[3], n)), bits, false);
   }
   finish(&i, TF_NV_IN_PLACE, stores ? NULL : texel, tf_int_type(t, bits));
}
