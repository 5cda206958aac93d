// The records of the memory that a launch has touched.
#pragma once

#include <deque>
#include <set>

#include "sim/ptx/check/pages.hpp"
#include "sim/ptx/check/records.hpp"

namespace cudaload::sim::ptx::check {

/// Memory that is only read, or read and then written, needs one record for each cell.
struct Page {
  unsigned cell_shift = 2;  ///< A cell is a word until something smaller is accessed.
  std::vector<Record> latest;
  std::vector<Record> reads_after_write;

  [[nodiscard]] Record read_after_write(std::size_t cell) const {
    return reads_after_write.empty() ? 0 : reads_after_write[cell];
  }

  /// Makes cells that are small enough for such an access.
  void prepare(unsigned access_bytes) {
    if (latest.empty()) latest.resize(page_bytes >> cell_shift);
    while (access_bytes < 1U << cell_shift) split();
  }
  void split();
  void clear();
};

/// The pages of global memory. Only those in recent use are open. The rest are compressed, which
/// leaves little, since neighbouring cells mostly have neighbouring threads at the same
/// instruction.
class Shadow {
  struct OpenPage : Page {
    const Region* region = nullptr;  ///< That of the latest access.
    std::size_t counted_bytes = 0;
    std::size_t visits = 0;
  };

  struct Entry {
    std::unique_ptr<OpenPage> open;
    std::unique_ptr<char[]> packed;  // NOLINT(modernize-avoid-c-arrays): a vector is larger.
    std::uint16_t packed_bytes = 0;
    std::uint16_t only_history = 0;  ///< If all its cells had the same.
    bool was_brief = false;          ///< It was open for too few accesses to pay for packing it.
    std::uint8_t cell_shift = 0;

    void pack();
    [[nodiscard]] Page unpacked() const;
  };

 public:
  explicit Shadow(bool is_parallel) : stripes_(is_parallel ? 64 : 1) {}

  /// One thread's way to the pages.
  class View {
   public:
    explicit View(Shadow& all) : all_(all), entries_(all.entries_) {}

    /// Prepares a page for the access. It stays open, and no other thread uses it, while `lock` is
    /// held and until the next call.
    Page& open(std::uint64_t start, const Access& access, std::unique_lock<std::mutex>& lock);

   private:
    Shadow& all_;
    Pages<Entry>::View entries_;
  };

  /// Only for when the run is over.
  std::vector<Touch> touches();

 private:
  /// A share of the pages, with its own lock and its own room for open ones.
  struct Stripe {
    std::mutex mutex;
    std::deque<Entry*> open;
    std::size_t open_bytes = 0;
    std::size_t added_room = 0;
  };

  void open(Stripe& stripe, Entry& entry);
  void note(const Region& region);

  Pages<Entry> entries_;
  std::vector<Stripe> stripes_;
  std::mutex regions_mutex_;
  std::set<std::pair<std::uint64_t, const Region*>> regions_;  ///< By address.
};

}  // namespace cudaload::sim::ptx::check
