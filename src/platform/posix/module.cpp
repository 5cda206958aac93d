#include "platform/posix/module.hpp"

#include <cstring>
#include <exception>
#include <utility>

#include "platform/target.hpp"
#include "support/patterns.hpp"

namespace cudaload::platform {
namespace {

template <typename Value>
const Value* at(Address address) {
  return reinterpret_cast<const Value*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// The dynamic linker's lock orders our reads after its writes to memory that it has allocated, but
// ThreadSanitizer cannot see that lock.
CUDALOAD_UNSEEN_BY_TSAN const ElfW(Dyn) * dynamic_of(const link_map* record) {
  return record->l_ld;
}

CUDALOAD_UNSEEN_BY_TSAN link_map* next_of(const link_map* record) { return record->l_next; }

// Calls `act` until it returns true, at a time when no module can come or go.
template <typename Act>
void with_each_object(Act act) {
  struct Visit {
    Act& act;
    std::exception_ptr failure;
  } visit{act, nullptr};
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* data) {
        auto& passed = *static_cast<Visit*>(data);
        try {
          return passed.act(*object) ? 1 : 0;
        } catch (...) {
          passed.failure = std::current_exception();
          return 1;
        }
      },
      &visit);
  if (visit.failure) std::rethrow_exception(visit.failure);
}

}  // namespace

SymbolName::SymbolName(const char* name) : text(name) {
  for (; *name != '\0'; ++name) gnu_hash = gnu_hash * 33 + static_cast<unsigned char>(*name);
}

Module::Module(const dl_phdr_info& object)
    : base_(object.dlpi_addr),
      path_(object.dlpi_name),
      segments_(object.dlpi_phdr, object.dlpi_phnum) {
  for (const auto& segment : segments_) {
    if (segment.p_type == PT_DYNAMIC) dynamic_ = at<ElfW(Dyn)>(base_ + segment.p_vaddr);
  }
  const ElfW(Dyn)* soname = nullptr;
  for (const auto* entry = dynamic_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    const Address address = address_in(*entry);
    switch (entry->d_tag) {
      case DT_STRTAB: strings_ = at<char>(address); break;
      case DT_SYMTAB: symbols_ = at<ElfW(Sym)>(address); break;
      case DT_VERSYM: versions_ = at<ElfW(Half)>(address); break;
      case DT_GNU_HASH: gnu_hash_ = at<std::uint32_t>(address); break;
      case DT_HASH: classic_hash_ = at<std::uint32_t>(address); break;
      case DT_SONAME: soname = entry; break;
      default: break;
    }
  }
  if (soname != nullptr && strings_ != nullptr) soname_ = strings_ + soname->d_un.d_val;
}

// The address is not relocated where the section is read-only.
Address Module::address_in(const ElfW(Dyn) & entry) const {
  return entry.d_un.d_ptr + (entry.d_un.d_ptr < base_ ? base_ : 0);
}

std::vector<Module::OwnReference> Module::own_references() const {
  const auto entry_of = [this](ElfW(Sxword) tag) {
    const auto* entry = dynamic_;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
    return entry->d_tag == tag ? *entry : ElfW(Dyn){};
  };
  std::vector<OwnReference> found;
  const auto read = [&](ElfW(Sxword) table, ElfW(Sxword) size, std::size_t first) {
    const auto* relocations = at<ElfW(Rela)>(address_in(entry_of(table)));
    for (std::size_t i = first; i < entry_of(size).d_un.d_val / sizeof *relocations; ++i) {
      const ElfW(Sym)& symbol = symbols_[ELF64_R_SYM(relocations[i].r_info)];
      if (symbol.st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol.st_info) != STT_FUNC ||
          relocations[i].r_addend != 0)
        continue;
      found.push_back({const_cast<Address*>(at<Address>(base_ + relocations[i].r_offset)),
                       base_ + symbol.st_value});
    }
  };
  if (dynamic_ == nullptr || symbols_ == nullptr) return found;
  // Those that name no symbol come first.
  read(DT_RELA, DT_RELASZ, entry_of(DT_RELACOUNT).d_un.d_val);
  read(DT_JMPREL, DT_PLTRELSZ, 0);
  return found;
}

bool Module::is_own() const {
  return segment_at(reinterpret_cast<Address>(&dynamic_of)) != nullptr;
}

CUDALOAD_UNSEEN_BY_TSAN std::string_view Module::path() const {
  std::size_t length = 0;
  while (static_cast<const volatile char*>(path_)[length] != '\0') ++length;
  return {path_, length};
}

CUDALOAD_UNSEEN_BY_TSAN bool Module::answers_to(std::string_view name) const {
  const std::string_view file = path();
  return support::matches(name, soname_) ||
         support::matches(name, file.substr(file.rfind('/') + 1));
}

CUDALOAD_UNSEEN_BY_TSAN bool Module::has_file() const {
  const volatile char* letter = path_;
  while (*letter != '\0' && *letter != '/') ++letter;
  return *letter == '/';
}

bool Module::only_looks_like(std::string_view name) const {
  return is_preloaded() && !support::matches(name, soname_) && answers_to(name);
}

template <typename Matches>
bool Module::needs_any(Matches matches) const {
  for (const auto* entry = dynamic_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED && matches(strings_ + entry->d_un.d_val)) return true;
  }
  return false;
}

bool Module::needs(const Module& other) const {
  return needs_any([&](std::string_view name) { return other.answers_to(name); });
}

bool Module::needs(std::string_view soname) const {
  return needs_any([&](std::string_view name) { return name == soname; });
}

link_map* Module::record() const {
  link_map* record = _r_debug.r_map;
  while (record != nullptr && !has_record(record)) record = next_of(record);
  return record;
}

bool Module::has_record(const link_map* record) const { return dynamic_of(record) == dynamic_; }

std::string_view Module::contents(const ElfW(Phdr) & segment) const {
  return {at<char>(base_ + segment.p_vaddr), segment.p_filesz};
}

const ElfW(Phdr) * Module::segment_at(Address address) const {
  for (const auto& segment : segments_) {
    if (segment.p_type == PT_LOAD && address - base_ - segment.p_vaddr < segment.p_memsz) {
      return &segment;
    }
  }
  return nullptr;
}

// A program that takes a function's address may give the import a value: its own stub for it.
bool Module::exports(std::uint32_t index, const SymbolName& name) const {
  constexpr ElfW(Half) hidden_version = 0x8000;
  const ElfW(Sym)& symbol = symbols_[index];
  return symbol.st_value != 0 && ELF64_ST_BIND(symbol.st_info) != STB_LOCAL &&
         (versions_ == nullptr || (versions_[index] & hidden_version) == 0) &&
         std::strcmp(strings_ + symbol.st_name, name.text) == 0;
}

// Four counts, a Bloom filter, the buckets, and each symbol's hash. The hash's lowest bit marks the
// last symbol of a bucket.
const ElfW(Sym) * Module::find_by_gnu_hash(const SymbolName& name) const {
  const std::uint32_t bucket_count = gnu_hash_[0];
  const std::uint32_t first_symbol = gnu_hash_[1];
  const std::uint32_t filter_words = gnu_hash_[2];
  const std::uint32_t filter_shift = gnu_hash_[3];
  const auto* filter = reinterpret_cast<const std::uint64_t*>(gnu_hash_ + 4);
  const auto* buckets = reinterpret_cast<const std::uint32_t*>(filter + filter_words);
  if (bucket_count == 0) return nullptr;
  const std::uint64_t word = filter[name.gnu_hash / 64 & (filter_words - 1)];
  if ((word >> name.gnu_hash % 64 & word >> (name.gnu_hash >> filter_shift) % 64 & 1U) == 0)
    return nullptr;
  for (std::uint32_t index = buckets[name.gnu_hash % bucket_count]; index != 0; ++index) {
    const std::uint32_t hash = buckets[bucket_count + index - first_symbol];
    if ((hash | 1U) == (name.gnu_hash | 1U) && exports(index, name)) return symbols_ + index;
    if ((hash & 1U) != 0) break;
  }
  return nullptr;
}

// Two counts, the buckets, and each symbol's successor. The System V ABI defines the hash.
const ElfW(Sym) * Module::find_by_classic_hash(const SymbolName& name) const {
  std::uint32_t hash = 0;
  for (const char c : std::string_view(name.text)) {
    hash = (hash << 4U) + static_cast<unsigned char>(c);
    hash = (hash ^ (hash >> 24U & 0xf0U)) & 0x0fffffffU;
  }
  const std::uint32_t bucket_count = classic_hash_[0];
  const std::uint32_t* buckets = classic_hash_ + 2;
  if (bucket_count == 0) return nullptr;
  for (auto index = buckets[hash % bucket_count]; index != 0;
       index = buckets[bucket_count + index]) {
    if (exports(index, name)) return symbols_ + index;
  }
  return nullptr;
}

const ElfW(Sym) * Module::find(const SymbolName& name) const {
  if (gnu_hash_ != nullptr) return find_by_gnu_hash(name);
  return classic_hash_ != nullptr ? find_by_classic_hash(name) : nullptr;
}

void* Module::function(const SymbolName& name) const {
  const ElfW(Sym)* symbol = find(name);
  const bool plain = symbol != nullptr && symbol->st_shndx != SHN_UNDEF &&
                     ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
  return plain ? const_cast<void*>(at<void>(base_ + symbol->st_value)) : nullptr;
}

// After the program come the kernel's own module, which has no file, the preloaded libraries, and
// those that the program needs, the last of which is the C library. The first module of another
// namespace is a library, and has a name.
std::optional<Module> find_module(const std::function<bool(const Module&)>& matches) {
  bool first = true;
  std::optional<Module> program;
  std::optional<Module> found;
  with_each_object([&](const dl_phdr_info& object) {
    Module module(object);
    if (std::exchange(first, false) && module.path().empty()) {
      module.position_ = Module::Position::program;
      program = module;
    } else if (module.soname() == "libc.so.6") {
      program.reset();
    } else if (program && module.has_file() && !program->needs(module)) {
      module.position_ = Module::Position::preloaded;
    }
    if (matches(module)) found = module;
    return found.has_value();
  });
  return found;
}

void for_each_module(const std::function<void(const Module&)>& visit) {
  find_module([&visit](const Module& module) {
    visit(module);
    return false;
  });
}

// A handle is read only once it is known to be a record. Those of another namespace than the first
// are in no list that we can reach.
std::optional<Module> module_of(void* library) {
  bool in_first_namespace = false;
  return find_module([&](const Module& module) {
    const link_map* record = module.record();
    in_first_namespace = in_first_namespace || module.is_program();
    return in_first_namespace && _r_debug.r_map != nullptr
               ? record == library
               : module.has_record(static_cast<const link_map*>(library));
  });
}

void* c_library_function(const char* name) {
  // Before glibc 2.34 the dynamic linker's functions are in libdl.
  const auto holder = find_module([name](const Module& module) {
    return (module.soname() == "libc.so.6" || module.soname() == "libdl.so.2") &&
           module.function(name) != nullptr;
  });
  return holder ? holder->function(name) : nullptr;
}

// The difference of the two counters takes in every namespace.
bool has_other_namespaces() {
  unsigned long long here = 0;
  unsigned long long everywhere = 0;
  with_each_object([&](const dl_phdr_info& object) {
    ++here;
    everywhere = object.dlpi_adds - object.dlpi_subs;
    return false;
  });
  return everywhere != here;
}

}  // namespace cudaload::platform
