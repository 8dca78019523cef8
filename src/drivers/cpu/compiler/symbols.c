/* Takes from an object file what debuggers and profilers need, in the form that abi.h gives. */
#include <elf.h>

#include "drivers/cpu/compiler/backend.h"

struct object {
   const uint8_t *bytes;
   const Elf64_Shdr *sections, *end;
   const Elf64_Sym *symbols, *symbols_end;
   const char *section_names, *symbol_names;
   uint64_t text_offset; /* In the block. */
};

static struct object
open_object(const uint8_t *bytes)
{
   const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
   struct object object = {bytes, (const Elf64_Shdr *)(bytes + header->e_shoff)};
   object.end = object.sections + header->e_shnum;
   object.section_names = (const char *)bytes + object.sections[header->e_shstrndx].sh_offset;
   for (const Elf64_Shdr *section = object.sections; section < object.end; section++) {
      if (section->sh_type != SHT_SYMTAB)
         continue;
      object.symbols = (const Elf64_Sym *)(bytes + section->sh_offset);
      object.symbols_end = object.symbols + section->sh_size / sizeof(Elf64_Sym);
      object.symbol_names = (const char *)bytes + object.sections[section->sh_link].sh_offset;
   }
   return object;
}

static void
write_functions(const struct object *object, struct blob *out)
{
   for (const Elf64_Sym *symbol = object->symbols; symbol < object->symbols_end; symbol++) {
      if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || !symbol->st_size)
         continue;
      const char *name = object->symbol_names + symbol->st_name;
      blob_write_uint32(out, symbol->st_size);
      blob_write_uint32(out, object->text_offset + symbol->st_value);
      blob_write_string(out, strcmp(name, TF_CPU_ENTRY_NAME) == 0 ? "" : name + (*name == ':'));
   }
   blob_write_uint32(out, 0);
}

/* DWARF has two kinds of relocation: an address in the code, and an offset in another section. */
static void
relocate(const struct object *object, const Elf64_Shdr *list, size_t data_at, struct blob *out)
{
   const Elf64_Rela *first = (const Elf64_Rela *)(object->bytes + list->sh_offset);
   for (const Elf64_Rela *entry = first; entry < first + list->sh_size / sizeof(*entry); entry++) {
      const Elf64_Sym *symbol = &object->symbols[ELF64_R_SYM(entry->r_info)];
      bool is_address = object->sections[symbol->st_shndx].sh_flags & SHF_EXECINSTR;
      uint64_t value = symbol->st_value + entry->r_addend + (is_address ? object->text_offset : 0);
      blob_overwrite_bytes(out, data_at + entry->r_offset, &value, is_address ? 8 : 4);
      if (is_address)
         blob_write_uint32(out, entry->r_offset + sizeof(value));
   }
}

static void
write_dwarf(const struct object *object, struct blob *out)
{
   for (const Elf64_Shdr *section = object->sections; section < object->end; section++) {
      const char *name = object->section_names + section->sh_name;
      if (strncmp(name, ".debug_", strlen(".debug_")) != 0 || !section->sh_size)
         continue;
      blob_write_uint32(out, section->sh_size);
      blob_write_string(out, name);
      size_t data_at = out->size;
      blob_write_bytes(out, object->bytes + section->sh_offset, section->sh_size);
      for (const Elf64_Shdr *list = object->sections; list < object->end; list++) {
         if (list->sh_type == SHT_RELA && object->sections + list->sh_info == section)
            relocate(object, list, data_at, out);
      }
      blob_write_uint32(out, 0);
   }
   blob_write_uint32(out, 0);
}

void
tf_cpu_write_symbols(const void *object_file, struct tf_cpu_sections sections, struct blob *reply)
{
   struct object object = open_object(object_file);
   object.text_offset = sections.text_offset;
   /* A blob aligns its values from its own start. */
   struct blob out;
   blob_init(&out);
   blob_write_bytes(&out, &sections, sizeof(sections));
   write_functions(&object, &out);
   write_dwarf(&object, &out);
   blob_write_bytes(reply, out.data, out.size);
   reply->out_of_memory |= out.out_of_memory;
   blob_finish(&out);
}
