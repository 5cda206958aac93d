#include "sim/ptx/check/shadow.hpp"

namespace cudaload::sim::ptx::check {
namespace {

constexpr std::array kinds{Touch::Kind::read, Touch::Kind::write, Touch::Kind::atomic};

using Footprints = std::array<Footprint, kinds.size()>;

void add_page(Footprints& footprints, const Region& region, std::uint64_t start, const Page& page) {
  const auto history_of = [&](std::size_t cell) {
    const Record read = page.reads_after_write.empty() ? 0 : page.reads_after_write[cell];
    return (page.latest[cell] | read) & history::all;
  };
  for (std::size_t cell = 0; cell < page.latest.size();) {
    const Record uses = history_of(cell);
    const std::uint64_t begin = std::max(start + (cell << page.cell_shift), region.position);
    while (++cell < page.latest.size() && history_of(cell) == uses) {
    }
    const std::uint64_t end =
        std::min(start + (cell << page.cell_shift), region.position + region.size);
    for (std::size_t i = 0; i < kinds.size() && begin < end; ++i) {
      if ((uses & history::of(kinds[i])) != 0)
        footprints[i].append(begin - region.position, end - begin);
    }
  }
}

}  // namespace

void Page::prepare(unsigned access_bytes) {
  if (latest.empty()) latest.resize(page_bytes >> cell_shift);
  for (; access_bytes < 1U << cell_shift; --cell_shift) {
    for (std::vector<Record>* records : {&latest, &reads_after_write}) {
      records->resize(2 * records->size());
      for (std::size_t i = records->size(); i-- > 0;) (*records)[i] = (*records)[i / 2];
    }
  }
}

void Page::clear() {
  cell_shift = 2;
  latest.clear();
  reads_after_write.clear();
}

void Shadow::note(const Region& region) {
  const std::lock_guard lock(mutex);
  regions.emplace(region.address, &region);
}

std::vector<Touch> Shadow::touches() {
  std::vector<std::pair<std::uint64_t, const Page*>> sorted;
  pages.for_each([&](std::uint64_t start, const Page& page) { sorted.emplace_back(start, &page); });
  std::sort(sorted.begin(), sorted.end());
  std::vector<Touch> all;
  for (const auto& [address, region] : regions) {
    Footprints footprints;
    const decltype(sorted)::value_type first{region->position / page_bytes * page_bytes, nullptr};
    for (auto next = std::lower_bound(sorted.begin(), sorted.end(), first);
         next != sorted.end() && next->first < region->position + region->size; ++next)
      add_page(footprints, *region, next->first, *next->second);
    for (std::size_t i = 0; i < kinds.size(); ++i) {
      if (!footprints[i].is_empty()) all.push_back({region, kinds[i], std::move(footprints[i])});
    }
  }
  return all;
}

}  // namespace cudaload::sim::ptx::check
