#include "runtime/api/outside/imports.h"

#include "support/text.h"

#include <sys/mman.h>
#include <unistd.h>

static const Elf64_Phdr *segment(const struct dl_phdr_info *object, unsigned type) {
  for (int i = 0; i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_type == type)
      return &object->dlpi_phdr[i];
  return NULL;
}

static const Elf64_Dyn *dynamic_section(const struct dl_phdr_info *object) {
  const Elf64_Phdr *header = segment(object, PT_DYNAMIC);
  return header ? (const Elf64_Dyn *)(object->dlpi_addr + header->p_vaddr) : NULL;
}

static uint64_t value_of(const struct dl_phdr_info *object, int64_t tag) {
  for (const Elf64_Dyn *entry = dynamic_section(object); entry && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  return 0;
}

// The loader relocates these entries, except in an object whose dynamic section is read-only.
static const void *address_of(const struct dl_phdr_info *object, int64_t tag) {
  uint64_t address = value_of(object, tag);
  return (const void *)(address < object->dlpi_addr ? address + object->dlpi_addr : address);
}

bool gs_object_is_runtime(const struct dl_phdr_info *object) {
  return dynamic_section(object) == _DYNAMIC;
}

bool gs_object_needs(const struct dl_phdr_info *object, const char *prefix) {
  const char *names = address_of(object, DT_STRTAB);
  for (const Elf64_Dyn *entry = dynamic_section(object); entry && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_NEEDED && gs_starts_with(names + entry->d_un.d_val, prefix))
      return true;
  return false;
}

static bool store(const struct dl_phdr_info *object, uint64_t offset, void *function) {
  uint64_t page_size = getpagesize();
  void **place = (void **)(object->dlpi_addr + offset);
  void *page = (void *)((uint64_t)place / page_size * page_size);
  // The loader has made the whole pages of this segment read-only.
  const Elf64_Phdr *sealed = segment(object, PT_GNU_RELRO);
  bool is_sealed = sealed && offset >= sealed->p_vaddr / page_size * page_size &&
                   offset < (sealed->p_vaddr + sealed->p_memsz) / page_size * page_size;
  if (value_of(object, DT_FLAGS) & DF_TEXTREL ||
      (is_sealed && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0))
    return false;
  *place = function;
  return !is_sealed || mprotect(page, page_size, PROT_READ) == 0;
}

static bool replace_in(const struct dl_phdr_info *object, int64_t table_tag, int64_t size_tag,
                       gs_import_choice *choose) {
  const Elf64_Sym *symbols = address_of(object, DT_SYMTAB);
  const char *names = address_of(object, DT_STRTAB);
  const Elf64_Rela *table = address_of(object, table_tag);
  size_t count = value_of(object, size_tag) / sizeof *table;
  bool complete = true;
  for (size_t i = 0; i < count; i++) {
    unsigned type = ELF64_R_TYPE(table[i].r_info);
    const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
    bool holds_address =
        type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64;
    void *function = holds_address && symbol->st_shndx == SHN_UNDEF &&
                             ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT
                         ? choose(names + symbol->st_name)
                         : NULL;
    if (function)
      complete &= store(object, table[i].r_offset, function);
  }
  return complete;
}

bool gs_imports_replace(const struct dl_phdr_info *object, gs_import_choice *choose) {
  return replace_in(object, DT_RELA, DT_RELASZ, choose) &&
         replace_in(object, DT_JMPREL, DT_PLTRELSZ, choose);
}
