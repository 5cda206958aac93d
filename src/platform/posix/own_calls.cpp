// NVML calls its own exports through the dynamic linker, which finds a stand-in's first. Those
// calls would come back through cudaload's layers, and could end in another library than their
// caller.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "platform/lock.hpp"
#include "platform/posix/module.hpp"
#include "platform/symbols.hpp"

namespace cudaload::platform {
namespace {

Mutex rewriting;

// The dynamic linker protects the whole pages of this segment once it has filled them.
bool is_protected(const Module& module, Address cell, Address page_size) {
  const auto segments = module.segments();
  return std::any_of(segments.begin(), segments.end(), [&](const auto& segment) {
    const auto start = reinterpret_cast<Address>(module.contents(segment).data());
    return segment.p_type == PT_GNU_RELRO && cell >= start / page_size * page_size &&
           cell < (start + segment.p_memsz) / page_size * page_size;
  });
}

void rewrite(const Module& module, const Module::OwnReference& reference) {
  const auto page_size = static_cast<Address>(sysconf(_SC_PAGESIZE));
  const auto cell = reinterpret_cast<Address>(reference.cell);
  const ElfW(Phdr)* segment = module.segment_at(cell);
  if (segment == nullptr || (segment->p_flags & PF_W) == 0) return;
  void* page = reinterpret_cast<char*>(reference.cell) - cell % page_size;
  const bool was_protected = is_protected(module, cell, page_size);
  if (was_protected && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0) return;
  __atomic_store_n(reference.cell, reference.own, __ATOMIC_RELAXED);
  if (was_protected) mprotect(page, page_size, PROT_READ);
}

}  // namespace

void keep_own_calls_inside(void* library) {
  const auto module = find_module(&Module::is_stand_in) ? module_of(library) : std::nullopt;
  if (!module) return;
  for (const Module::OwnReference& reference : module->own_references()) {
    const Address target = __atomic_load_n(reference.cell, __ATOMIC_RELAXED);
    // One that is bound lazily still leads into its own module.
    const bool is_astray =
        target != reference.own && find_module([&](const Module& each) {
                                     return each.segment_at(target) != nullptr &&
                                            (each.is_stand_in() || each.path() == module->path());
                                   }).has_value();
    if (!is_astray) continue;
    const Lock lock(rewriting);
    rewrite(*module, reference);
  }
}

}  // namespace cudaload::platform
