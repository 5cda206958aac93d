#include <gelf.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string_view>

#include "info/imports.hpp"

namespace cudaload::info {
namespace {

using Handle = std::unique_ptr<Elf, int (*)(Elf*)>;

[[noreturn]] void damaged(const std::string& file, const char* evidence) {
  throw std::runtime_error(file + " is damaged or cut short: " + evidence);
}

template <typename T>
T* checked(T* result, const std::string& file) {
  if (result == nullptr) damaged(file, elf_errmsg(-1));
  return result;
}

void add_table(Elf* elf, Elf_Scn* table, std::size_t strings_index, const std::string& file,
               Linkage& linkage) {
  Elf_Data* symbols = checked(elf_getdata(table, nullptr), file);
  // elf_strptr would bring in zlib and zstd, for compressed sections. These never are.
  const Elf_Data* data = checked(elf_getdata(elf_getscn(elf, strings_index), nullptr), file);
  if (data->d_buf == nullptr) damaged(file, "its symbols have no names");
  const std::string_view strings(static_cast<const char*>(data->d_buf), data->d_size);

  GElf_Sym symbol{};
  for (int i = 0; gelf_getsym(symbols, i, &symbol) != nullptr; ++i) {
    const std::size_t end = strings.find('\0', symbol.st_name);
    if (end == std::string_view::npos) damaged(file, "a symbol's name is out of bounds");
    const std::string_view name = strings.substr(symbol.st_name, end - symbol.st_name);
    if (name == "__gnu_lto_slim") {
      throw std::runtime_error(file +
                               " holds only code for link-time optimization. Try: gcc-nm -u "
                               "FILE | cudaload-info --needs");
    }
    if (GELF_ST_BIND(symbol.st_info) == STB_LOCAL) continue;
    (symbol.st_shndx == SHN_UNDEF ? linkage.imports : linkage.exports).emplace_back(name);
  }
}

void add_file(Elf* elf, const std::string& file, Linkage& linkage) {
  GElf_Ehdr header{};
  if (gelf_getehdr(elf, &header) == nullptr) {
    throw std::runtime_error(file + " has no valid ELF header. It is damaged, or not for Linux.");
  }
  if (header.e_shoff == 0) {
    throw std::runtime_error(file +
                             " has no section headers. Name the file as it was before they were "
                             "removed.");
  }
  Elf_Scn* section = elf_nextscn(elf, nullptr);
  if (section == nullptr) damaged(file, "its section headers are missing");
  // Stripping a linked file leaves the symbols that the dynamic linker needs.
  const GElf_Word wanted = header.e_type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM;
  for (; section != nullptr; section = elf_nextscn(elf, section)) {
    GElf_Shdr about{};
    checked(gelf_getshdr(section, &about), file);
    if (about.sh_type == wanted) add_table(elf, section, about.sh_link, file, linkage);
  }
}

void add_members(Elf* archive, int descriptor, const std::string& file, Linkage& linkage) {
  std::uintmax_t end = 0;
  for (Elf_Cmd next = ELF_C_READ; next != ELF_C_NULL;) {
    const Handle member(checked(elf_begin(descriptor, next, archive), file), elf_end);
    const Elf_Arhdr* about = checked(elf_getarhdr(member.get()), file);
    end = static_cast<std::uintmax_t>(elf_getbase(member.get()) + about->ar_size);
    // The names of the archive's own indexes start with a slash.
    if (about->ar_name[0] != '/')
      add_file(member.get(), file + "(" + about->ar_name + ")", linkage);
    next = elf_next(member.get());
  }
  // libelf stops at a bad member as it does at the end. Members are padded to an even size.
  if (end + 1 < std::filesystem::file_size(file)) damaged(file, "a member's header is not valid");
}

}  // namespace

Linkage linkage_of(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  if (!file) throw std::runtime_error("cannot open " + path);
  const int descriptor = fileno(file.get());
  elf_version(EV_CURRENT);
  const Handle elf(checked(elf_begin(descriptor, ELF_C_READ, nullptr), path), elf_end);
  Linkage linkage;
  if (elf_kind(elf.get()) == ELF_K_AR) {
    add_members(elf.get(), descriptor, path, linkage);
  } else {
    add_file(elf.get(), path, linkage);
  }
  return linkage;
}

}  // namespace cudaload::info
