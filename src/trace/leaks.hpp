// Keeps track of the objects that a program has not released.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "trace/call.hpp"
#include "trace/objects.hpp"

namespace cudaload::trace {

/// Thread-safe.
class Leaks {
 public:
  [[nodiscard]] std::uint64_t newest() const { return made_; }

  void note(const ObjectRole& role, const Call& call);

  /// At exit.
  [[nodiscard]] std::string report() const;

 private:
  struct Origin {
    const Point* maker;
    std::vector<std::uintptr_t> callers;

    bool operator<(const Origin& other) const {
      return std::tie(maker, callers) < std::tie(other.maker, other.callers);
    }
  };
  /// Each has the number of its objects that are live.
  using Origins = std::map<Origin, std::size_t>;

  struct Object {
    Origins::iterator origin;
    Word bytes;
  };
  /// The family, the handle, and the object's number.
  using Key = std::tuple<std::uintptr_t, Word, std::uint64_t>;

  struct Group;
  [[nodiscard]] std::vector<Group> groups() const;

  mutable std::mutex mutex_;
  std::atomic<std::uint64_t> made_{0};
  std::uint64_t untracked_ = 0;
  Origins origins_;
  std::map<Key, Object> objects_;
  std::set<std::pair<std::uintptr_t, Word>> lent_;  ///< By family and handle.
};

}  // namespace cudaload::trace
