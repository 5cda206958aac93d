// Counts calls, and prints a table at exit.
#include <algorithm>
#include <vector>

#include "support/strings.hpp"
#include "trace/clock.hpp"
#include "trace/files.hpp"
#include "trace/format.hpp"
#include "trace/kernels.hpp"
#include "trace/lanes.hpp"
#include "trace/recorder.hpp"

namespace cudaload::trace {
namespace {

template <typename Number>
struct Counts {
  Number calls{0};
  Number errors{0};
  Number ticks{0};
  Number longest{0};
  Number bytes{0};
};

// One thread writes it, while the one that exits may read it.
class Counter {
 public:
  explicit Counter(std::uint64_t value) : value_(value) {}
  operator std::uint64_t() const { return value_.load(std::memory_order_relaxed); }
  void set(std::uint64_t value) { value_.store(value, std::memory_order_relaxed); }
  void add(std::uint64_t more) { set(*this + more); }

 private:
  std::atomic<std::uint64_t> value_;
};

struct Tally {
  std::vector<Counts<Counter>> counts = std::vector<Counts<Counter>>(points.size());
};

struct Row : Counts<std::uint64_t> {
  const char* name = "total";

  template <typename Number>
  void add(const Counts<Number>& more) {
    calls += more.calls;
    errors += more.errors;
    ticks += more.ticks;
    longest = std::max<std::uint64_t>(longest, more.longest);
    bytes += more.bytes;
  }
};

class SummaryRecorder : public Recorder {
 public:
  explicit SummaryRecorder(const Kernels& kernels) : kernels_(kernels) {}

  void end(const Call& call) override {
    Counts<Counter>& counts = tallies_.mine([](Tally&) {}).counts[number_of(call.point)];
    const std::uint64_t ticks = ticks_between(call.start, call.end);
    counts.calls.add(1);
    counts.ticks.add(ticks);
    if (ticks > counts.longest) counts.longest.set(ticks);
    if (call.code() != 0) counts.errors.add(1);
    if (call.point.element_size != 0) counts.bytes.add(bytes_of(call));
    if (call.kernel != nullptr && call.succeeded() && is_launch(call.point))
      call.kernel->launches.fetch_add(1, std::memory_order_relaxed);
  }

  void finish() override {
    Buffer out;
    append(out, "cudaload: calls of process {}, {:?}\n", platform::process_id(),
           platform::program_name());
    append_columns(out, "calls", "errors", "time", "mean", "longest", "bytes", "entry point");
    Row total;
    for (const Row& row : rows()) {
      append_row(out, row);
      total.add(row);
    }
    total.bytes = 0;  // What is allocated and what is copied do not add up.
    append_row(out, total);
    append_kernels(out);
    tell(view_of(out));
  }

 private:
  template <typename... Columns>
  static void append_columns(Buffer& out, const Columns&... columns) {
    append(out, "{:>10} {:>7} {:>10} {:>10} {:>10} {:>10}  {}\n", columns...);
  }

  // The longest in all come first.
  std::vector<Row> rows() {
    std::vector<Row> all(points.size());
    tallies_.for_each([&](const Tally& tally) {
      for (std::size_t i = 0; i < all.size(); ++i) all[i].add(tally.counts[i]);
    });
    for (std::size_t i = 0; i < all.size(); ++i) all[i].name = points[i].symbol;
    all.erase(std::remove_if(all.begin(), all.end(), [](const Row& row) { return row.calls == 0; }),
              all.end());
    std::sort(all.begin(), all.end(), [](const Row& a, const Row& b) { return a.ticks > b.ticks; });
    return all;
  }

  void append_row(Buffer& out, const Row& row) const {
    const double time = clock_.nanoseconds(row.ticks);
    const double mean = time / static_cast<double>(std::max<std::uint64_t>(row.calls, 1));
    append_columns(out, row.calls, row.errors, duration_text(time), duration_text(mean),
                   duration_text(clock_.nanoseconds(row.longest)),
                   row.bytes != 0 ? size_text(row.bytes) : "-", row.name);
  }

  void append_kernels(Buffer& out) const {
    const auto launched = kernels_.launched_at_exit();
    if (!launched.empty()) append(out, "\n{:>10}  kernel\n", "launches");
    for (const auto& [launches, name] : launched)
      append(out, "{:>10}  {}\n", launches, support::printable(name));
  }

  const Kernels& kernels_;
  const Clock clock_;
  Lanes<Tally> tallies_;
};

}  // namespace

std::unique_ptr<Recorder> make_summary_recorder(const Kernels& kernels) {
  return std::make_unique<SummaryRecorder>(kernels);
}

}  // namespace cudaload::trace
