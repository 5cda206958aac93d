// The records of the memory that a launch has touched.
#pragma once

#include <set>

#include "sim/ptx/check/pages.hpp"
#include "sim/ptx/check/records.hpp"

namespace cudaload::sim::ptx::check {

/// Memory that is only read, or read and then written, needs one record for each cell.
struct Page {
  std::mutex mutex;
  const Region* region = nullptr;  ///< That of the latest access.
  unsigned cell_shift = 2;         ///< A cell is a word until something smaller is accessed.
  std::vector<Record> latest;
  std::vector<Record> reads_after_write;

  void prepare(unsigned access_bytes);
  void clear();
};

/// The shadow of global memory.
struct Shadow {
  void note(const Region& region);

  /// Only for when the run is over.
  std::vector<Touch> touches();

  Pages<Page> pages;
  std::mutex mutex;
  std::set<std::pair<std::uint64_t, const Region*>> regions;
};

}  // namespace cudaload::sim::ptx::check
