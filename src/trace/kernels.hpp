// The names of kernels, by their handles.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "support/strings.hpp"
#include "trace/call.hpp"

namespace cudaload::trace {

/// What a point's calls tell of kernels.
enum class KernelNews : std::uint8_t {
  none,
  found_by_name,    ///< (handle*, owner, name)
  found_in_kernel,  ///< (function*, kernel)
  owner_unloaded,   ///< (owner)
};
KernelNews kernel_news_of(const Point& point);

/// The field that names a kernel, or null.
const Field* kernel_field_of(const Point& point);

inline bool is_launch(const Point& point) { return support::starts_with(point.base, "cuLaunch"); }

/// Thread-safe. Past its limits it forgets handles, and learns no more names.
class Kernels {
 public:
  /// For a call that has succeeded.
  void learn(KernelNews news, const Call& call);

  /// Null if the handle is not known.
  Kernel* find(Word handle) const;

  /// Asks the driver about a handle that a call has just shown to be good.
  Kernel* ask(Word handle, const layers::Source& source);

  /// Counts and names, from the most launched down.
  [[nodiscard]] std::vector<std::pair<std::uint64_t, std::string_view>> launched_at_exit() const;

 private:
  struct Known {
    Kernel* kernel;
    Word owner;  ///< Its module or library; zero if that is not known.
  };

  Kernel* named(const char* symbol);
  Kernel* remember(Word handle, Known known);
  void forget(Word owner);

  mutable std::mutex mutex_;
  std::unordered_map<Word, Known> handles_;
  std::map<std::string, Kernel> by_symbol_;
  std::size_t name_bytes_ = 0;
};

}  // namespace cudaload::trace
