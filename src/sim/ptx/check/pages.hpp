// What a check keeps about global memory, made a page at a time as a kernel touches it.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <unordered_map>

namespace cudaload::sim::ptx::check {

constexpr std::size_t page_bytes = 1024;

/// A hash of 16 bits for a page's address.
constexpr std::uint64_t scatter(std::uint64_t start) {
  return start / page_bytes * 0x9E37'79B9'7F4A'7C15U >> 48U;
}

/// Threads may ask for pages at the same time. A page never moves.
template <typename Page>
class Pages {
 public:
  /// One thread's way to the pages, which remembers the latest.
  class View {
   public:
    explicit View(Pages& all) : all_(all) {}

    Page& at(std::uint64_t start) {
      auto& [known, page] = recent_[scatter(start) % recent_.size()];
      if (page == nullptr || known != start) {
        Shard& shard = all_.shards_[scatter(start) % all_.shards_.size()];
        const std::lock_guard lock(shard.mutex);
        page = &shard.pages[start];
        known = start;
      }
      return *page;
    }

   private:
    Pages& all_;
    std::array<std::pair<std::uint64_t, Page*>, 256> recent_{};
  };

  /// Only for when no thread asks any more.
  template <typename Each>
  void for_each(Each each) {
    for (Shard& shard : shards_) {
      for (auto& [start, page] : shard.pages) each(start, page);
    }
  }

 private:
  struct Shard {
    std::mutex mutex;
    std::unordered_map<std::uint64_t, Page> pages;
  };

  std::array<Shard, 32> shards_;
};

}  // namespace cudaload::sim::ptx::check
