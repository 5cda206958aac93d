#include "sim/model/perform.hpp"

#include <algorithm>

#include "sim/model/deliveries.hpp"
#include "sim/model/graph_memory.hpp"
#include "sim/model/hazards.hpp"
#include "sim/model/launches.hpp"
#include "sim/model/queue.hpp"
#include "sim/model/transfer.hpp"
#include "sim/ptx/set_bytes.hpp"

namespace cudaload::sim::model {
namespace {

// Moving this much takes less than handing the mutex over might.
constexpr std::size_t brief_bytes = 65536;

void touch(State& state, const Task& task, const Place& place, const Extent& extent, Touch how) {
  if (!place.block) return;
  if (place.block->on_host()) deliver_within(state, place.row(0, 0), end_of(place, extent));
  const auto within = [&](Block& block) {
    ptx::Footprint bytes;
    for_each_row(extent, [&](std::size_t y, std::size_t z) {
      const Address begin = std::max(place.row(y, z), block.address);
      const Address end = std::min(place.row(y, z) + extent.width, block.address + block.size);
      if (begin < end) bytes.append(begin - block.address, end - begin);
    });
    note_touch(state, task, block, how, std::move(bytes));
  };
  within(*place.block);
  for (const Ref<Block>& block : place.further) within(*block);
}

template <typename Move>
void move(Lock& lock, const Extent& extent, Move body) {
  std::optional<Unlocked> unlocked;
  if (extent.width * extent.height * extent.depth > brief_bytes) unlocked.emplace(lock);
  body();
}

void perform(State& state, Lock& lock, const Task& task, const Copy& copy) {
  touch(state, task, copy.from, copy.extent, Touch::read);
  touch(state, task, copy.to, copy.extent, Touch::write);
  // A copy within the host may be done before its call returns, so it shows no missing wait.
  const bool is_download =
      copy.to.block && copy.to.block->on_host() && copy.from.block && !copy.from.block->on_host();
  if (copy.is_awaited || !is_download || task.origin.stream->device->sticky != CUDA_SUCCESS)
    return move(lock, copy.extent, [&] { move_bytes(copy); });
  Place data = unified(0);
  move(lock, copy.extent, [&] { data = stage(copy); });
  hold_back(state, task.mark.ticket, copy, std::move(data));
}

// From there, the program can tell its other threads that the stream has come this far.
template <typename Body>
void call_program(State& state, Lock& lock, const Task& task, Body body) {
  settle(state, task.mark);
  const Unlocked unlocked(lock);
  body();
}

}  // namespace

void prepare(Call& call, Work& work) {
  const auto require_live = [&](const Object& object) {
    if (object.ended_by != nullptr)
      call.violation(CUDA_ERROR_INVALID_HANDLE, stale_use(call.site.name, object, false));
  };
  std::visit(
      Each{[&](Copy& copy) { take_hold(call, copy); }, [&](Fill& fill) { take_hold(call, fill); },
           [&](Launch& launch) {
             require_live(*launch.function);
             launch.run = start(call, launch);
           },
           [&](Record& record) {
             require_live(*record.event);
             record.time = std::make_shared<std::chrono::steady_clock::time_point>();
           },
           [&](Wait& wait) { require_live(*wait.event); },
           [&](Allocate& allocate) { bring_back(*allocate.block); },
           [&](Free& free) {
             free.storage = free.block->storage;
             give_up(call, free.block);
           },
           [](auto&) {}},
      work);
}

void perform(State& state, Lock& lock, const Task& task) {
  const CUresult status = task.origin.stream->device->sticky;
  std::visit(Each{[&](const Copy& copy) { perform(state, lock, task, copy); },
                  [&](const Fill& fill) {
                    touch(state, task, fill.to, fill.extent, Touch::write);
                    move(lock, fill.extent, [&] { set_bytes(fill); });
                  },
                  [&](const Launch& launch) { launch.run->perform(state, lock, task); },
                  [&](const HostCall& host) {
                    if (status != CUDA_SUCCESS) return;
                    call_program(state, lock, task, [&] { host.function(host.user); });
                  },
                  [&](const Callback& host) {
                    call_program(state, lock, task,
                                 [&] { host.function(host.stream, status, host.user); });
                  },
                  [](const Record& record) { *record.time = std::chrono::steady_clock::now(); },
                  [&](const Allocate& allocate) {
                    Block& block = *allocate.block;
                    note_touch(state, task, block, Touch::allocate);
                    if (block.kind == Memory::graph && block.set)
                      block.set->mark(0, block.size, false);
                  },
                  [&](const Free& free) { note_touch(state, task, *free.block, Touch::free); },
                  [](const auto&) {}},
             task.work);
}

bool calls_program(const Work& work) {
  if (const auto* launch = std::get_if<Launch>(&work)) return launch->run->calls_program();
  return std::holds_alternative<HostCall>(work) || std::holds_alternative<Callback>(work);
}

}  // namespace cudaload::sim::model
