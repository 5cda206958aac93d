// Reads the dynamic linker's records of what is in the process.
#include <dlfcn.h>
#include <link.h>

#include "platform/library.hpp"
#include "platform/posix/own_module.hpp"
#include "platform/process.hpp"

// A program that is linked with -static has none.
#pragma weak _DYNAMIC

namespace cudaload::platform {
namespace {

using Address = ElfW(Addr);

template <typename Value>
const Value* at(Address address) {
  return reinterpret_cast<const Value*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// The dynamic linker's lock orders these two after its writes, but ThreadSanitizer cannot see that
// lock.
struct Record {
  Address base;
  const ElfW(Dyn) * dynamic;
  link_map* next;
};
__attribute__((no_sanitize("thread"), noinline)) Record read(const link_map* map) {
  return {map->l_addr, map->l_ld, map->l_next};
}

__attribute__((no_sanitize("thread"), noinline)) std::string_view path_of(
    const dl_phdr_info& object) {
  std::size_t length = 0;
  while (static_cast<const volatile char*>(object.dlpi_name)[length] != '\0') ++length;
  return {object.dlpi_name, length};
}

class DynamicSection {
 public:
  DynamicSection(Address base, const ElfW(Dyn) * entries) : base_(base), entries_(entries) {}
  DynamicSection(const dl_phdr_info& object, const ElfW(Phdr) & segment)
      : DynamicSection(object.dlpi_addr, at<ElfW(Dyn)>(object.dlpi_addr + segment.p_vaddr)) {}

  [[nodiscard]] const ElfW(Dyn) * find(ElfW(Sxword) tag) const {
    for (const auto* entry = entries_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry;
    }
    return nullptr;
  }

  template <typename Value>
  [[nodiscard]] const Value* table(ElfW(Sxword) tag) const {
    const auto* entry = find(tag);
    if (entry == nullptr) return nullptr;
    // The address is not relocated where the section is read-only.
    return at<Value>(entry->d_un.d_ptr + (entry->d_un.d_ptr < base_ ? base_ : 0));
  }

 private:
  Address base_;
  const ElfW(Dyn) * entries_;
};

// Calls `visit(object, segment)` for each segment of one type in the process.
template <typename Visit>
void for_each_segment(ElfW(Word) type, Visit visit) {
  auto visit_object = [&](const dl_phdr_info& object) {
    for (int i = 0; i < object.dlpi_phnum; ++i) {
      if (object.dlpi_phdr[i].p_type == type) visit(object, object.dlpi_phdr[i]);
    }
  };
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* data) {
        (*static_cast<decltype(visit_object)*>(data))(*object);
        return 0;
      },
      &visit_object);
}

// GPU sharing tools and profilers replace dlsym, or audit it, to hand out their own functions.
bool is_dlsym_hooked() {
  bool beside_dlinfo = false;
  for_each_segment(PT_LOAD, [&](const dl_phdr_info& object, const ElfW(Phdr) & segment) {
    const auto holds = [&](auto* function) {
      return reinterpret_cast<Address>(function) - object.dlpi_addr - segment.p_vaddr <
             segment.p_memsz;
    };
    beside_dlinfo = beside_dlinfo || (holds(&dlsym) && holds(&dlinfo));
  });
  return !beside_dlinfo || environment("LD_AUDIT").has_value();
}

}  // namespace

// dlopen(nullptr) gives the same, but waits for the dynamic linker's lock. Without it, a search
// that finds no driver never takes that lock.
link_map* program_link_map() {
  link_map* program = nullptr;
  for_each_segment(PT_DYNAMIC, [&](const dl_phdr_info& object, const ElfW(Phdr) & segment) {
    if (program != nullptr) return;
    const auto* debug = DynamicSection(object, segment).find(DT_DEBUG);
    if (debug != nullptr && debug->d_un.d_ptr != 0) program = at<r_debug>(debug->d_un.d_ptr)->r_map;
  });
  return program != nullptr ? program : static_cast<link_map*>(dlopen(nullptr, RTLD_LAZY));
}

// dladdr would compare the address with every symbol of the module. The list cannot change during
// an iteration, so it is walked inside one.
link_map* own_link_map() {
  link_map* map = program_link_map();
  dl_iterate_phdr(
      [](dl_phdr_info*, std::size_t, void* data) {
        link_map*& each = *static_cast<link_map**>(data);
        while (each != nullptr && read(each).dynamic != _DYNAMIC) each = read(each).next;
        return 1;
      },
      static_cast<void*>(&map));
  return map;
}

std::vector<std::string> loaded_libraries(std::string_view name) {
  std::vector<std::string> paths;
  for_each_segment(PT_DYNAMIC, [&](const dl_phdr_info& object, const ElfW(Phdr) & segment) {
    const DynamicSection dynamic(object, segment);
    const auto* soname = dynamic.find(DT_SONAME);
    const std::string_view path = path_of(object);
    if (path.substr(path.rfind('/') + 1) == name ||
        (soname != nullptr && dynamic.table<char>(DT_STRTAB) + soname->d_un.d_val == name)) {
      paths.emplace_back(path);
    }
  });
  return paths;
}

bool list_functions(void* library, const FunctionVisitor& visit) {
  link_map* map = nullptr;
  if (is_dlsym_hooked() || dlinfo(library, RTLD_DI_LINKMAP, &map) != 0) return false;
  const Record record = read(map);
  const DynamicSection dynamic(record.base, record.dynamic);
  // The classic hash table, which NVIDIA's libraries have, is what gives the number of symbols.
  const auto* hash = dynamic.table<ElfW(Word)>(DT_HASH);
  if (hash == nullptr || dynamic.find(DT_VERDEF) != nullptr || dynamic.find(DT_FILTER) != nullptr ||
      dynamic.find(DT_AUXILIARY) != nullptr) {
    return false;
  }
  const auto* symbols = dynamic.table<ElfW(Sym)>(DT_SYMTAB);
  const char* names = dynamic.table<char>(DT_STRTAB);
  for (const auto* symbol = symbols; symbol != symbols + hash[1]; ++symbol) {
    if (symbol->st_shndx == SHN_UNDEF || symbol->st_info != ELF64_ST_INFO(STB_GLOBAL, STT_FUNC))
      continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    visit(names + symbol->st_name, reinterpret_cast<Function>(record.base + symbol->st_value));
  }
  return true;
}

}  // namespace cudaload::platform
