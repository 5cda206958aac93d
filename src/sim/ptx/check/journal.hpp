// Lets a run on several threads be taken back.
#pragma once

#include "sim/ptx/check/pages.hpp"
#include "sim/ptx/execute/observer.hpp"

namespace cudaload::sim::ptx::check {

/// Keeps what global memory held before a run wrote to it. It must see an access before any check
/// that marks the bytes as set. It ends a run whose writes are so sparse that their pages take far
/// more memory than they do.
class Journal final : public execute::Check {
 public:
  std::unique_ptr<execute::Observer> observe() override;

  /// Restores the bytes that the run wrote, and no others: another stream may be using those.
  void undo();

  struct Page {
    std::mutex mutex;
    const execute::Region* region = nullptr;
    std::size_t offset = 0;
    std::vector<char> bytes;
    SetBytes were_set{page_bytes};
    SetBytes written{page_bytes};
  };

 private:
  Pages<Page> pages_;
  std::atomic<std::int64_t> room_{std::int64_t{8} << 20U};
};

}  // namespace cudaload::sim::ptx::check
