#include "sim/model/hazards.hpp"

#include <algorithm>

#include "sim/model/findings.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::model {

/// The latest touches of a block, oldest first.
struct History {
  struct Entry {
    Ticket ticket;
    Touch how;
    ptx::Footprint bytes;
    Origin origin;
    Ref<const Function> kernel;
    bool is_blocking_upload;
  };

  std::list<Entry> entries;
  std::size_t weight = 0;
  Ticket reported;  ///< A task has one finding for each block at most.
};

namespace {

using Entry = History::Entry;

// These bound the time and the memory that a check takes. What is dropped is no longer checked.
constexpr std::size_t max_entries = 1024;
constexpr std::size_t spare_weight = 65536;

bool is_lifetime(Touch how) { return how == Touch::allocate || how == Touch::free; }
bool is_atomic(Touch how) { return how == Touch::atomic || how == Touch::atomic_read; }
bool writes(Touch how) { return how == Touch::write || how == Touch::atomic; }

bool conflict(Touch a, Touch b) {
  if (is_lifetime(a) || is_lifetime(b)) return true;
  if (a == Touch::unknown || b == Touch::unknown) return false;
  return (writes(a) || writes(b)) && !(is_atomic(a) && is_atomic(b));
}

// Whether all that would race with the earlier touch also races with the later one, which follows.
bool stands_for(const Entry& later, const Entry& earlier) {
  if (is_lifetime(later.how)) return true;
  const bool is_stronger =
      later.how == Touch::write && (earlier.how == Touch::read || is_atomic(earlier.how));
  return (later.how == earlier.how || is_stronger) && later.bytes == earlier.bytes;
}

const char* verb(Touch how) {
  constexpr std::array verbs{
      "reads",     "writes", "atomically updates", "atomically reads", "uses",
      "allocates", "frees"};  // As in Touch.
  return verbs.at(static_cast<std::size_t>(how));
}

std::string doer(const Entry& entry) {
  const Origin& origin = entry.origin;
  const std::string kernel = entry.kernel ? "kernel " + support::quoted(entry.kernel->name) : "";
  const std::string what = origin.node == 0 ? (entry.kernel ? kernel : origin.call)
                           : entry.kernel   ? compose("{} as graph node {}", kernel, origin.node)
                                            : compose("graph node {}", origin.node);
  return compose("{} in {}", what, name_of(*origin.stream));
}

const char* advice(const Entry& earlier, const Entry& later) {
  if (earlier.is_blocking_upload) {
    return "A blocking copy from pageable memory returns before its data has arrived, so "
           "synchronize after it.";
  }
  return earlier.origin.node != 0 && later.origin.node != 0 &&
                 earlier.origin.stream == later.origin.stream
             ? "Make one of the nodes depend on the other."
             : "Make one stream wait for an event of the other, or synchronize between them.";
}

void report(State& state, const Block& block, const Entry& earlier, const Entry& later,
            std::uint64_t offset) {
  const bool is_whole = is_lifetime(later.how) || later.how == Touch::unknown;
  record(state,
         make_finding(CUDALOAD_SIM_STREAM_RACE, later.origin.call,
                      compose("{} {} {}{}, which {} {}. Nothing orders the two. {}", doer(later),
                              verb(later.how), is_whole ? "" : compose("offset {} of ", offset),
                              block, doer(earlier), verb(earlier.how), advice(earlier, later))));
}

Entry entry_for(const Task& task, Touch how, ptx::Footprint bytes) {
  const auto* launch = std::get_if<Launch>(&task.work);
  const auto* copy = std::get_if<Copy>(&task.work);
  return {task.mark.ticket,
          how,
          std::move(bytes),
          task.origin,
          launch != nullptr ? launch->function : nullptr,
          copy != nullptr && copy->is_awaited && !copy->from.block};
}

}  // namespace

void note_touch(State& state, const Task& task, Block& block, Touch how, ptx::Footprint bytes) {
  if (!block.history) block.history = std::make_shared<History>();
  auto& [entries, weight, reported] = *block.history;
  Entry own = entry_for(task, how, std::move(bytes));
  // Work runs in an order that its dependencies allow, so none of these comes after the task.
  for (auto at = entries.end(); at != entries.begin();) {
    const Entry& other = *--at;
    if (!own.bytes.may_share(other.bytes)) continue;
    if (state.order.precedes(other.ticket, task.mark)) {
      if (!state.order.is_settled(other.ticket) && !stands_for(own, other)) continue;
      weight -= other.bytes.weight();
      at = entries.erase(at);
    } else if (reported != own.ticket && conflict(how, other.how)) {
      const auto offset = own.bytes.first_shared(other.bytes);
      if (!offset) continue;
      report(state, block, other, own, *offset);
      reported = own.ticket;
    }
  }
  while (!entries.empty() && (entries.size() >= max_entries || weight > block.size + spare_weight ||
                              state.order.is_settled(entries.front().ticket))) {
    weight -= entries.front().bytes.weight();
    entries.pop_front();
  }
  weight += entries.emplace_back(std::move(own)).bytes.weight();
}

void note_touch(State& state, const Task& task, Block& block, Touch how) {
  note_touch(state, task, block, how, {0, block.size});
}

void check_idle(State& state, const char* call, const Block& block) {
  if (!block.history) return;
  const auto& entries = block.history->entries;
  const auto busy = std::find_if(entries.rbegin(), entries.rend(), [&](const Entry& entry) {
    return !is_lifetime(entry.how) && !state.order.is_settled(entry.ticket);
  });
  if (busy == entries.rend()) return;
  record(state, make_finding(CUDALOAD_SIM_STREAM_RACE, call,
                             compose("it frees {}, which {} {}. It does not wait for memory of a "
                                     "pool, so synchronize first, or use cuMemFreeAsync.",
                                     block, doer(*busy), verb(busy->how))));
}

}  // namespace cudaload::sim::model
