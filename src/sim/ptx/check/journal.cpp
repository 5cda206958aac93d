#include "sim/ptx/check/journal.hpp"

#include "sim/ptx/execute/grid.hpp"

namespace cudaload::sim::ptx::check {
namespace {

using namespace execute;

constexpr std::int64_t page_cost = page_bytes * 3 / 2;

char* data_of(const Region& region) {
  return reinterpret_cast<char*>(region.address);  // NOLINT(performance-no-int-to-ptr)
}

class JournalObserver final : public Observer {
 public:
  JournalObserver(Pages<Journal::Page>& pages, std::atomic<std::int64_t>& room)
      : pages_(pages), room_(room) {}

  void accesses(Warp& /*warp*/, const Access& access) override {
    if (access.shape.space != Space::global || !access.writes()) return;
    access.for_runs([&](std::size_t offset, std::size_t bytes) {
      for (std::size_t part = 0; bytes != 0; offset += part, bytes -= part) {
        part = std::min(bytes, page_bytes - offset % page_bytes);
        SetBytes& written = page_at(*access.region, offset / page_bytes * page_bytes).written;
        if (!written.any(offset % page_bytes, part)) new_bytes_ += part;
        written.mark(offset % page_bytes, part, true);
      }
    });
  }

 private:
  Journal::Page& page_at(const Region& region, std::size_t offset) {
    Journal::Page& page = pages_.at(region.address + offset);
    const std::lock_guard lock(page.mutex);
    if (page.region != nullptr) return page;
    const auto gain = static_cast<std::int64_t>(2 * std::exchange(new_bytes_, 0));
    if ((room_ += gain - page_cost) < 0) throw NeedsOrder{};
    const std::size_t size = std::min(page_bytes, region.size - offset);
    page.bytes.assign(data_of(region) + offset, data_of(region) + offset + size);
    if (region.set != nullptr) page.were_set.copy(0, *region.set, offset, size);
    page.region = &region;
    page.offset = offset;
    return page;
  }

  Pages<Journal::Page>::View pages_;
  std::atomic<std::int64_t>& room_;
  std::size_t new_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Observer> Journal::observe() {
  return std::make_unique<JournalObserver>(pages_, room_);
}

void Journal::undo() {
  pages_.for_each([](std::uint64_t /*start*/, const Page& page) {
    for (std::size_t i = 0; i < page.bytes.size(); ++i) {
      if (!page.written.any(i, 1)) continue;
      data_of(*page.region)[page.offset + i] = page.bytes[i];
      if (page.region->set != nullptr)
        page.region->set->mark(page.offset + i, 1, page.were_set.any(i, 1));
    }
  });
}

}  // namespace cudaload::sim::ptx::check
