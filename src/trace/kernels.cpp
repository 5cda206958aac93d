#include "trace/kernels.hpp"

#include <algorithm>

#include "platform/stack.hpp"
#include "trace/locks.hpp"
#include "trace/word.hpp"

namespace cudaload::trace {
namespace {

constexpr std::size_t most_handles = std::size_t{1} << 18U;
constexpr std::size_t most_name_bytes = std::size_t{64} << 20U;

}  // namespace

KernelNews kernel_news_of(const Point& point) {
  const std::string_view base = point.base;
  if (base == "cuModuleGetFunction" || base == "cuLibraryGetKernel")
    return KernelNews::found_by_name;
  if (base == "cuKernelGetFunction") return KernelNews::found_in_kernel;
  if (base == "cuModuleUnload" || base == "cuLibraryUnload") return KernelNews::owner_unloaded;
  return KernelNews::none;
}

const Field* kernel_field_of(const Point& point) {
  const Field* found = std::find_if(point.fields.begin(), point.fields.end(),
                                    [](const Field& field) { return field.kind == Kind::kernel; });
  return found != point.fields.end() ? found : nullptr;
}

void Kernels::learn(KernelNews news, const Call& call) {
  const Word* arguments = call.arguments;
  const Turn turn(mutex_);
  if (!turn) return;
  if (news == KernelNews::owner_unloaded) return forget(arguments[0]);
  if (arguments[0] == 0) return;
  const Word handle = *pointer_in<Word>(arguments[0]);
  handles_.erase(handle);
  if (news == KernelNews::found_by_name) {
    if (arguments[2] != 0) remember(handle, {named(pointer_in<char>(arguments[2])), arguments[1]});
  } else if (const auto kernel = handles_.find(arguments[1]); kernel != handles_.end()) {
    remember(handle, kernel->second);
  }
}

Kernel* Kernels::find(Word handle) const {
  const Turn turn(mutex_);
  if (!turn) return nullptr;
  const auto found = handles_.find(handle);
  return found != handles_.end() ? found->second.kernel : nullptr;
}

// A launch takes either kind of handle, and each of these refuses the other's.
Kernel* Kernels::ask(Word handle, const layers::Source& source) {
  for (const char* question : {"cuFuncGetName", "cuKernelGetName"}) {
    const auto get_name =
        reinterpret_cast<int (*)(const void*, const void*)>(source.find(source, question));
    const char* symbol = nullptr;
    if (get_name == nullptr || get_name(&symbol, pointer_in<void>(handle)) != 0) continue;
    const Turn turn(mutex_);
    return turn && symbol != nullptr ? remember(handle, {named(symbol), 0}) : nullptr;
  }
  return nullptr;
}

std::vector<std::pair<std::uint64_t, std::string_view>> Kernels::launched_at_exit() const {
  std::vector<std::pair<std::uint64_t, std::string_view>> launched;
  const Lock lock = lock_at_exit(mutex_);
  if (!lock) return launched;
  for (const auto& [symbol, kernel] : by_symbol_) {
    if (kernel.launches != 0) launched.emplace_back(kernel.launches, kernel.name);
  }
  std::sort(launched.rbegin(), launched.rend());
  return launched;
}

Kernel* Kernels::named(const char* symbol) {
  if (const auto found = by_symbol_.find(symbol); found != by_symbol_.end()) return &found->second;
  if (name_bytes_ > most_name_bytes) return nullptr;
  std::string name = platform::demangled(symbol);
  const auto added = by_symbol_.try_emplace(symbol).first;
  name_bytes_ += sizeof *added + added->first.size() + name.size();
  added->second.name = std::move(name);
  return &added->second;
}

Kernel* Kernels::remember(Word handle, Known known) {
  if (handles_.size() == most_handles) handles_.clear();
  handles_[handle] = known;
  return known.kernel;
}

void Kernels::forget(Word owner) {
  for (auto each = handles_.begin(); each != handles_.end();) {
    const bool may_be_gone = each->second.owner == owner || each->second.owner == 0;
    each = may_be_gone ? handles_.erase(each) : std::next(each);
  }
}

}  // namespace cudaload::trace
