// The dynamic linker's records of what is in the process. Reading them waits for no constructor, as
// `dlopen`, `dlsym` and `dladdr` do, and no hook or auditor has a say in the answers.
#pragma once

#include <link.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "support/span.hpp"

namespace cudaload::platform {

using Address = ElfW(Addr);

/// A name, with the hash that ELF's symbol tables file it under.
struct SymbolName {
  SymbolName(const char* name);

  const char* text;
  std::uint32_t gnu_hash = 5381;
};

/// A view of the program or of one library. It is valid while that stays loaded.
class Module {
 public:
  [[nodiscard]] bool is_program() const { return position_ == Position::program; }
  /// Preloaded libraries come right after the program, in the order of loading and of symbols.
  [[nodiscard]] bool is_preloaded() const { return position_ == Position::preloaded; }
  /// Whether it holds this code.
  [[nodiscard]] bool is_own() const;
  /// Empty for the program.
  [[nodiscard]] std::string_view path() const;
  [[nodiscard]] bool has_file() const;
  [[nodiscard]] std::string_view soname() const { return soname_; }
  /// Whether that name or pattern matches its SONAME or the name of its file.
  [[nodiscard]] bool answers_to(std::string_view name) const;
  /// Whether it was preloaded from a file of that name. Without the SONAME too, the
  /// dynamic linker does not take it for that library.
  [[nodiscard]] bool only_looks_like(std::string_view name) const;
  /// Whether it is one of cudaload's libraries of forwarders, such as libcudaload_nvml.so.
  [[nodiscard]] bool is_stand_in() const { return find("cudaload_stand_in") != nullptr; }
  /// Whether it was linked to the other.
  [[nodiscard]] bool needs(const Module& other) const;
  [[nodiscard]] bool needs(std::string_view soname) const;
  /// Its record, which in glibc is also its handle. Null if that cannot be found without waiting.
  [[nodiscard]] link_map* record() const;
  [[nodiscard]] bool has_record(const link_map* record) const;

  [[nodiscard]] support::Span<ElfW(Phdr)> segments() const { return segments_; }
  [[nodiscard]] std::string_view contents(const ElfW(Phdr) & segment) const;
  /// The loaded segment that holds an address, or null.
  [[nodiscard]] const ElfW(Phdr) * segment_at(Address address) const;

  /// The symbol that it exports under a name, in the default version, or null.
  [[nodiscard]] const ElfW(Sym) * find(const SymbolName& name) const;
  /// The same if it is a plain function, as an address. Otherwise null.
  [[nodiscard]] void* function(const SymbolName& name) const;

  /// A cell that the dynamic linker fills with a function which the module itself defines.
  struct OwnReference {
    Address* cell;
    Address own;
  };
  [[nodiscard]] std::vector<OwnReference> own_references() const;

 private:
  enum class Position { program, preloaded, other };
  friend std::optional<Module> find_module(const std::function<bool(const Module&)>& matches);

  explicit Module(const dl_phdr_info& object);
  template <typename Matches>
  [[nodiscard]] bool needs_any(Matches matches) const;
  [[nodiscard]] Address address_in(const ElfW(Dyn) & entry) const;
  [[nodiscard]] bool exports(std::uint32_t index, const SymbolName& name) const;
  [[nodiscard]] const ElfW(Sym) * find_by_gnu_hash(const SymbolName& name) const;
  [[nodiscard]] const ElfW(Sym) * find_by_classic_hash(const SymbolName& name) const;

  Address base_;
  const char* path_;
  Position position_ = Position::other;
  support::Span<ElfW(Phdr)> segments_;
  const ElfW(Dyn) * dynamic_ = nullptr;
  const char* strings_ = nullptr;
  const char* soname_ = "";
  const ElfW(Sym) * symbols_ = nullptr;
  const ElfW(Half) * versions_ = nullptr;
  const std::uint32_t* gnu_hash_ = nullptr;
  const std::uint32_t* classic_hash_ = nullptr;
};

/// Visits the modules of this namespace in the order that they were loaded. None can come or go
/// meanwhile, so `visit` must not open a library or look a symbol up through the dynamic linker.
void for_each_module(const std::function<void(const Module&)>& visit);

/// The first module for which `matches` is true.
std::optional<Module> find_module(const std::function<bool(const Module&)>& matches);

/// The module of a handle. A hook's `dlopen` may return a handle that has none.
std::optional<Module> module_of(void* library);

/// The C library's own function of that name, whatever has replaced it. Null in a static program.
void* c_library_function(const char* name);

/// Whether the process has more than one namespace of modules, as it has with an auditor.
bool has_other_namespaces();

}  // namespace cudaload::platform
