/* Describes machine code as an ELF file, which is all that debuggers and profilers understand. */
#include <elf.h>

#include "drivers/cpu/cpu.h"

/* The null one, the code, its frames, the symbols and their names, and DWARF's. */
#define MAX_SECTIONS 16
#define TEXT_SECTION 1

extern const Elf64_Ehdr __ehdr_start; /* NOLINT(bugprone-reserved-identifier) */

struct writer {
   struct blob *out;
   struct blob names, symbols;
   Elf64_Shdr sections[MAX_SECTIONS];
   unsigned section_count;
   uint64_t address;
};

static Elf64_Shdr *
begin_section(struct writer *w, const char *name, Elf64_Word type, size_t size)
{
   Elf64_Shdr *section = &w->sections[w->section_count++];
   blob_align(w->out, sizeof(uint64_t));
   *section = (Elf64_Shdr){w->names.size, type, .sh_offset = w->out->size, .sh_size = size,
                           .sh_addralign = 1};
   blob_write_string(&w->names, name);
   return section;
}

static void
add_code(struct writer *w, const struct tf_cpu_sections *places, const uint8_t *code, bool is_file)
{
   Elf64_Shdr *text =
      begin_section(w, ".text", is_file ? SHT_PROGBITS : SHT_NOBITS, places->text_size);
   text->sh_flags = SHF_ALLOC | SHF_EXECINSTR;
   text->sh_addr = w->address + places->text_offset;
   Elf64_Shdr *frames = begin_section(w, ".eh_frame", SHT_PROGBITS, places->frames_size);
   frames->sh_flags = SHF_ALLOC;
   frames->sh_addr = w->address + places->frames_offset;
   if (is_file) {
      text->sh_offset = text->sh_addr;
      frames->sh_offset = frames->sh_addr;
   } else {
      blob_write_bytes(w->out, code + places->frames_offset, places->frames_size);
   }
}

static void
add_functions(struct writer *w, struct blob_reader *in, const char *kernel)
{
   blob_write_bytes(&w->symbols, &(Elf64_Sym){0}, sizeof(Elf64_Sym));
   for (uint32_t size; (size = blob_read_uint32(in));) {
      const Elf64_Sym symbol = {w->names.size, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                                .st_shndx = TEXT_SECTION,
                                .st_value = w->address + blob_read_uint32(in), .st_size = size};
      const char *name = blob_read_string(in);
      if (in->overrun)
         return;
      blob_write_bytes(&w->symbols, &symbol, sizeof(symbol));
      blob_write_bytes(&w->names, kernel, strlen(kernel));
      blob_write_bytes(&w->names, "::", *name ? 2 : 0);
      blob_write_string(&w->names, name);
   }
}

static void
add_dwarf(struct writer *w, struct blob_reader *in)
{
   for (uint32_t size; w->section_count < MAX_SECTIONS - 2 && (size = blob_read_uint32(in));) {
      const char *name = blob_read_string(in);
      const uint8_t *data = blob_read_bytes(in, size);
      if (in->overrun)
         return;
      size_t start = begin_section(w, name, SHT_PROGBITS, size)->sh_offset;
      blob_write_bytes(w->out, data, size);
      for (uint32_t end; (end = blob_read_uint32(in)) >= sizeof(uint64_t) && end <= size;) {
         uint64_t address;
         size_t place = end - sizeof(address);
         memcpy(&address, data + place, sizeof(address));
         address += w->address;
         blob_overwrite_bytes(w->out, start + place, &address, sizeof(address));
      }
   }
}

static void
add_tables(struct writer *w)
{
   Elf64_Shdr *symbols = begin_section(w, ".symtab", SHT_SYMTAB, w->symbols.size);
   symbols->sh_link = w->section_count;
   symbols->sh_info = 1;
   symbols->sh_entsize = sizeof(Elf64_Sym);
   blob_write_bytes(w->out, w->symbols.data, w->symbols.size);
   Elf64_Shdr *names = begin_section(w, ".strtab", SHT_STRTAB, 0);
   names->sh_size = w->names.size;
   blob_write_bytes(w->out, w->names.data, w->names.size);
}

static void
add_headers(struct writer *w, size_t loaded_size)
{
   blob_align(w->out, sizeof(uint64_t));
   Elf64_Ehdr header = {
      .e_type = ET_DYN,
      .e_machine = __ehdr_start.e_machine,
      .e_version = EV_CURRENT,
      .e_phoff = loaded_size ? sizeof(header) : 0,
      .e_shoff = w->out->size,
      .e_ehsize = sizeof(header),
      .e_phentsize = sizeof(Elf64_Phdr),
      .e_phnum = loaded_size != 0,
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = w->section_count,
      .e_shstrndx = w->section_count - 1,
   };
   memcpy(header.e_ident, __ehdr_start.e_ident, EI_OSABI);
   const Elf64_Phdr segment = {PT_LOAD, PF_R | PF_X, .p_filesz = loaded_size,
                               .p_memsz = loaded_size, .p_align = w->address};
   blob_write_bytes(w->out, w->sections, w->section_count * sizeof(Elf64_Shdr));
   blob_overwrite_bytes(w->out, 0, &header, sizeof(header));
   if (loaded_size)
      blob_overwrite_bytes(w->out, sizeof(header), &segment, sizeof(segment));
}

bool
tf_cpu_write_elf(struct blob *out, const struct tf_cpu_listing *listing, uint64_t address,
                 bool is_file)
{
   struct writer w = {out, .section_count = 1, .address = address};
   struct blob_reader in;
   struct tf_cpu_sections places;
   blob_reader_init(&in, listing->symbols, listing->symbols_size);
   blob_copy_bytes(&in, &places, sizeof(places));
   if (in.overrun || (uint64_t)places.frames_offset + places.frames_size > listing->code_size)
      return false;
   blob_init(&w.names);
   blob_init(&w.symbols);
   blob_write_string(&w.names, "");

   blob_write_bytes(out, &(Elf64_Ehdr){0}, sizeof(Elf64_Ehdr));
   if (is_file) {
      blob_align(out, address);
      blob_write_bytes(out, listing->code, listing->code_size);
   }
   size_t loaded_size = is_file ? out->size : 0;
   add_code(&w, &places, listing->code, is_file);
   add_functions(&w, &in, listing->kernel);
   add_dwarf(&w, &in);
   add_tables(&w);
   add_headers(&w, loaded_size);
   bool is_whole = !out->out_of_memory && !w.names.out_of_memory && !w.symbols.out_of_memory;
   blob_finish(&w.names);
   blob_finish(&w.symbols);
   return is_whole;
}
