#include "platform/stack.hpp"

#include <unwind.h>

#include <filesystem>
#include <map>

#include "platform/posix/file.hpp"
#include "platform/posix/module.hpp"
#include "support/bytes.hpp"

namespace cudaload::platform {
namespace {

using support::value_at;

// The places in one module, by their offsets.
using Wanted = std::multimap<std::uintptr_t, Place*>;

void name_from_table(std::string_view file, const ElfW(Shdr) & symbols, const ElfW(Shdr) & names,
                     const Wanted& wanted) {
  for (std::uint64_t at = 0; at < symbols.sh_size; at += sizeof(ElfW(Sym))) {
    const auto symbol = value_at<ElfW(Sym)>(file, symbols.sh_offset + at);
    if (!symbol || names.sh_offset + symbol->st_name >= file.size()) return;
    if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC) continue;
    for (auto each = wanted.lower_bound(symbol->st_value);
         each != wanted.end() && each->first - symbol->st_value < symbol->st_size; ++each) {
      const std::string_view name = file.substr(names.sh_offset + symbol->st_name);
      each->second->function = name.substr(0, name.find('\0'));
    }
  }
}

// `dladdr` knows only exported functions, and a program exports none.
void name_functions(const std::string& path, const Wanted& wanted) {
  File opened(path);
  const std::string_view file = opened.map();
  const auto header = value_at<ElfW(Ehdr)>(file, 0);
  const auto section = [&](std::size_t index) {
    return value_at<ElfW(Shdr)>(file, header->e_shoff + index * sizeof(ElfW(Shdr)));
  };
  for (std::size_t index = 0; header && index < header->e_shnum; ++index) {
    const auto symbols = section(index);
    if (!symbols || (symbols->sh_type != SHT_SYMTAB && symbols->sh_type != SHT_DYNSYM)) continue;
    if (const auto names = section(symbols->sh_link))
      name_from_table(file, *symbols, *names, wanted);
  }
}

}  // namespace

std::vector<std::uintptr_t> callers(std::size_t most) {
  struct Walk {
    std::vector<std::uintptr_t> addresses;
    std::size_t count = 0;
  } walk{std::vector<std::uintptr_t>(most)};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* data) {
        auto& [addresses, count] = *static_cast<Walk*>(data);
        if (count == addresses.size() || _Unwind_GetIP(frame) == 0) return _URC_END_OF_STACK;
        addresses[count++] = _Unwind_GetIP(frame);
        return _URC_NO_REASON;
      },
      &walk);
  walk.addresses.resize(walk.count);
  return std::move(walk.addresses);
}

std::vector<Place> places_of(const std::vector<std::uintptr_t>& addresses) {
  std::error_code ignored;
  const std::string program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  std::vector<Place> places(addresses.size());
  std::map<std::string, Wanted> modules;
  for_each_module([&](const Module& module) {
    for (std::size_t i = 0; i < addresses.size(); ++i) {
      const Address call = addresses[i] - 1;
      const auto* segment = module.segment_at(call);
      if (segment == nullptr) continue;
      const auto start = reinterpret_cast<Address>(module.contents(*segment).data());
      places[i].module = module.is_program() ? program : module.path();
      places[i].offset = call - start + segment->p_vaddr;
      modules[places[i].module].emplace(places[i].offset, &places[i]);
    }
  });
  for (const auto& [path, wanted] : modules) name_functions(path, wanted);
  return places;
}

}  // namespace cudaload::platform
