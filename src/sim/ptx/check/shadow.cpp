#include "sim/ptx/check/shadow.hpp"

#include <lz4.h>

namespace cudaload::sim::ptx::check {
namespace {

// Open pages get more room when a kernel comes back to packed ones. Past the second size, they get
// it only where accesses are so scattered that packing would take most of the time.
constexpr std::size_t first_room = std::size_t{1} << 20U;
constexpr std::size_t later_room = std::size_t{8} << 20U;
constexpr std::size_t least_visits = 8;

/// Both of a page's lists. A record keeps its use, and of the rest only how it differs from the
/// record before. Empty cells stay zero, and are passed over.
using Differences = std::array<Record, 2 * page_bytes>;

Record* write_differences(const std::vector<Record>& records, Record* next) {
  Record last = 0;
  for (const Record record : records) {
    *next++ = record != 0 ? record - std::exchange(last, record & ~use::all) : 0;
  }
  return next;
}

std::vector<Record> read_differences(const Record* first, const Record* end) {
  std::vector<Record> records(first, end);
  Record last = 0;
  for (Record& record : records) {
    if (record != 0) last = (record += last) & ~use::all;
  }
  return records;
}

Record history_of(const Page& page, std::size_t cell) {
  const Record read = page.read_after_write(cell);
  return inherited(page.latest[cell], page.latest[cell] | read);
}

/// Gathers what was done to one region, in the order of its addresses.
class Footprints {
 public:
  explicit Footprints(const Region& region) : region_(region) {}

  void add(std::uint64_t begin, std::uint64_t end, Record uses) {
    begin = std::max(begin, region_.position);
    end = std::min(end, region_.position + region_.size);
    for (Touch& touch : touches_) {
      if (begin < end && (uses & history::of(touch.kind)) != 0)
        touch.bytes.append(begin - region_.position, end - begin);
    }
  }

  void add(std::uint64_t start, const Page& page) {
    for (std::size_t first = 0, cell = 0; cell < page.latest.size(); first = cell) {
      const Record uses = history_of(page, first);
      while (cell < page.latest.size() && history_of(page, cell) == uses) ++cell;
      add(start + (first << page.cell_shift), start + (cell << page.cell_shift), uses);
    }
  }

  void move_to(std::vector<Touch>& all) {
    for (Touch& touch : touches_) {
      if (!touch.bytes.is_empty()) all.push_back(std::move(touch));
    }
  }

 private:
  const Region& region_;
  std::array<Touch, 4> touches_{{{&region_, Touch::Kind::read, {}},
                                 {&region_, Touch::Kind::write, {}},
                                 {&region_, Touch::Kind::atomic, {}},
                                 {&region_, Touch::Kind::atomic_read, {}}}};
};

}  // namespace

void Page::split() {
  --cell_shift;
  for (std::vector<Record>* records : {&latest, &reads_after_write}) {
    records->resize(2 * records->size());
    for (std::size_t i = records->size(); i-- > 0;) (*records)[i] = (*records)[i / 2];
  }
}

void Page::clear() {
  cell_shift = 2;
  latest.clear();
  reads_after_write.clear();
}

void Shadow::Entry::pack() {
  Differences differences;
  const Record* end = write_differences(open->reads_after_write,
                                        write_differences(open->latest, differences.data()));
  std::array<char, LZ4_COMPRESSBOUND(sizeof differences)> buffer;
  packed_bytes = static_cast<std::uint16_t>(LZ4_compress_default(
      reinterpret_cast<const char*>(differences.data()), buffer.data(),
      static_cast<int>(sizeof(Record)) * static_cast<int>(end - differences.data()),
      static_cast<int>(buffer.size())));
  packed.reset(new char[packed_bytes]);
  std::copy_n(buffer.data(), packed_bytes, packed.get());

  Record some = 0;
  Record all = history::all;
  for (const Record record : open->latest) {
    some |= record;
    all &= record;
  }
  const bool is_uniform = (some & history::all) == all && open->reads_after_write.empty();
  only_history = static_cast<std::uint16_t>(is_uniform ? all : 0);
  cell_shift = static_cast<std::uint8_t>(open->cell_shift);
  was_brief = open->visits < least_visits;
  open.reset();
}

Page Shadow::Entry::unpacked() const {
  Differences differences;
  const int bytes = LZ4_decompress_safe(packed.get(), reinterpret_cast<char*>(differences.data()),
                                        packed_bytes, sizeof differences);
  Record* const first = differences.data();
  Record* const second = first + (page_bytes >> cell_shift);
  const std::size_t count = static_cast<std::size_t>(bytes) / sizeof(Record);
  return {cell_shift, read_differences(first, second), read_differences(second, first + count)};
}

Page& Shadow::View::open(std::uint64_t start, const Access& access,
                         std::unique_lock<std::mutex>& lock) {
  Entry& entry = entries_.at(start);
  Stripe& stripe = all_.stripes_[scatter(start) & (all_.stripes_.size() - 1)];
  if (all_.stripes_.size() > 1) lock = std::unique_lock(stripe.mutex);
  if (!entry.open) all_.open(stripe, entry);
  OpenPage& page = *entry.open;
  if (std::exchange(page.region, access.region) != access.region) all_.note(*access.region);
  page.prepare(access.shape.bytes());
  ++page.visits;
  const std::size_t bytes = sizeof(Record) * (page.latest.size() + page.reads_after_write.size());
  stripe.open_bytes += bytes - std::exchange(page.counted_bytes, bytes);
  return page;
}

void Shadow::open(Stripe& stripe, Entry& entry) {
  const std::size_t room = first_room / stripes_.size() + stripe.added_room;
  for (; stripe.open_bytes > room; stripe.open.pop_front()) {
    Entry& oldest = *stripe.open.front();
    stripe.open_bytes -= oldest.open->counted_bytes;
    oldest.pack();
  }
  entry.open = std::make_unique<OpenPage>(OpenPage{entry.packed ? entry.unpacked() : Page{}});
  entry.packed.reset();
  if (entry.was_brief || room < later_room / stripes_.size())
    stripe.added_room += sizeof(Record) * entry.open->latest.size();
  stripe.open.push_back(&entry);
}

void Shadow::note(const Region& region) {
  const std::lock_guard lock(regions_mutex_);
  regions_.emplace(region.address, &region);
}

std::vector<Touch> Shadow::touches() {
  std::vector<std::pair<std::uint64_t, const Entry*>> sorted;
  entries_.for_each(
      [&](std::uint64_t start, const Entry& entry) { sorted.emplace_back(start, &entry); });
  std::sort(sorted.begin(), sorted.end());
  std::vector<Touch> all;
  for (const auto& [address, region] : regions_) {
    Footprints footprints(*region);
    const decltype(sorted)::value_type first{region->position / page_bytes * page_bytes, nullptr};
    for (auto next = std::lower_bound(sorted.begin(), sorted.end(), first);
         next != sorted.end() && next->first < region->position + region->size; ++next) {
      const auto [start, entry] = *next;
      if (entry->open) {
        footprints.add(start, *entry->open);
      } else if (entry->only_history != 0) {
        footprints.add(start, start + page_bytes, entry->only_history);
      } else {
        footprints.add(start, entry->unpacked());
      }
    }
    footprints.move_to(all);
  }
  return all;
}

}  // namespace cudaload::sim::ptx::check
