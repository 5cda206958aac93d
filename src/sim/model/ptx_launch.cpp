// A run of a kernel from its PTX, and the memory as that sees it.
#include <algorithm>
#include <cstdio>
#include <thread>

#include "sim/model/arguments.hpp"
#include "sim/model/deliveries.hpp"
#include "sim/model/faults.hpp"
#include "sim/model/hazards.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/launches.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/modules.hpp"
#include "sim/ptx/run.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::model {
namespace {

namespace execute = ptx::execute;
using execute::Region;

constexpr Site malloc_site{"a kernel's malloc", 0, false, true};

// An address this close to an allocation is described by its offset from that one.
constexpr std::size_t nearness = std::size_t{1} << 20U;

/// Shows a kernel the memory as it was at the launch: what is freed later in the stream's order
/// is still there.
class KernelHost final : public execute::Host {
 public:
  KernelHost(const State& state, Ref<Context> context)
      : context_(std::move(context)), last_end_number_(state.last_end_number) {}

  /// Keeps the memory that any word of the arguments points into. The mutex is held.
  void keep_arguments(const std::vector<char>& arguments) {
    for (std::size_t at = 0; at + sizeof(Address) <= arguments.size(); at += sizeof(Address)) {
      Address address = 0;
      std::memcpy(&address, &arguments[at], sizeof address);
      if (Block* block = live_block(state(), address)) keep(*block);
      keep_image(address);
    }
  }

  /// From here on, the kernel sees the copies to pinned memory that have been held back.
  void begin() {
    has_begun_ = true;
    for (const auto& [address, allocation] : allocations_) deliver_to(allocation.region);
  }

  /// Null for the grid's barrier.
  [[nodiscard]] Block* block_of(const Region& region) const {
    return allocations_.at(region.address).block.get();
  }

  Address add_workspace() {
    const Address address = number_of(workspace_.data());
    allocations_[address].region = {address, sizeof workspace_, address};
    return address;
  }

  const Region* region_at(Address address) override {
    const Lock lock(state().mutex);
    if (auto next = allocations_.upper_bound(address); next != allocations_.begin()) {
      const Region& known = (--next)->second.region;
      if (address - known.address < known.size) return &known;
    }
    Block* block = state().heap.index.find(address);
    return block != nullptr ? &keep(*block) : nullptr;
  }

  const Region* region_near(Address address) override {
    const Lock lock(state().mutex);
    Block* best = nullptr;
    std::size_t least = nearness;
    for (const auto& object :
         select(state(), [](const Object& each) { return each.type == Type::memory; })) {
      auto& block = static_cast<Block&>(*object);
      const std::size_t distance = address < block.address ? block.address - address
                                                           : address - (block.address + block.size);
      if (distance >= least) continue;
      best = &block;
      least = distance;
    }
    return best != nullptr ? &keep(*best) : nullptr;
  }

  std::string describe(const Region& region) override {
    const Lock lock(state().mutex);
    const Block* block = block_of(region);
    return block != nullptr ? model::describe(*block) : "the grid's barrier";
  }

  const execute::Image* image(Handle handle) override {
    const Lock lock(state().mutex);
    return keep_image(handle);
  }

  Address allocate(std::size_t bytes) override {
    Call call(malloc_site);
    const std::size_t limit = context_->limits[CU_LIMIT_MALLOC_HEAP_SIZE];
    if (bytes == 0 || capped_sum(context_->kernel_heap_used, bytes) > limit) return 0;
    try {
      const Ref<Block> block = model::allocate(call, context_, Memory::kernel_heap, bytes);
      block->can_leak = false;
      context_->kernel_heap_used += bytes;
      return keep(*block).address;
    } catch (const Failure&) {
      return 0;
    }
  }

  bool release(const Region& region) override {
    const Lock lock(state().mutex);
    Allocation& allocation = allocations_.at(region.address);
    const Ref<Block>& block = allocation.block;
    if (!block || block->kind != Memory::kernel_heap || block->ended_by != nullptr) return false;
    block->context->kernel_heap_used -= block->size;
    allocation.region.state = Region::State::freed;
    end(state(), block, "a kernel's free");
    return true;
  }

 private:
  struct Allocation {
    Region region;
    Ref<Block> block;
    Ref<void> storage;
    Ref<ptx::SetBytes> set;
  };

  void deliver_to(const Region& region) const {
    if (has_begun_) deliver_within(state(), region.address, region.address + region.size);
  }

  const Region& keep(Block& block) {
    const auto [kept, is_new] = allocations_.try_emplace(block.address);
    Allocation& own = kept->second;
    if (!is_new) return own.region;
    own.block = shared(block);
    own.storage = block.storage;
    own.set = set_bytes_of(state(), block);
    const bool is_freed = block.end_number != 0 && (block.end_number <= last_end_number_ ||
                                                    block.kind == Memory::kernel_heap);
    own.region = {block.address,
                  block.size,
                  block.address,
                  is_freed                    ? Region::State::freed
                  : can_use(*context_, block) ? Region::State::live
                                              : Region::State::unreachable,
                  is_read_only(*context_, block),
                  !block.only_on_device(),
                  own.set.get()};
    deliver_to(own.region);
    return own.region;
  }

  const execute::Image* keep_image(Handle handle) {
    if (const auto known = images_.find(handle); known != images_.end()) return known->second.get();
    const Ref<Image> found = find<Image>(state(), handle);
    if (!found || found->context != context_) return nullptr;
    return (images_[handle] = found->view).get();
  }

  Ref<Context> context_;
  std::uint64_t last_end_number_;
  bool has_begun_ = false;
  std::map<Address, Allocation> allocations_;
  std::map<Handle, Ref<const execute::Image>> images_;
  std::array<std::uint64_t, 2> workspace_{};
};

void write_all(std::FILE* file, const std::string& text) {
  if (text.empty()) return;
  std::fwrite(text.data(), 1, text.size(), file);
  std::fflush(file);
}

Touch as_touch(execute::Touch::Kind kind) {
  constexpr std::array touches{Touch::read, Touch::write, Touch::atomic, Touch::atomic_read};
  return touches.at(static_cast<std::size_t>(kind));
}

class PtxRun final : public Run {
 public:
  PtxRun(const Call& call, const Launch& asked)
      : function_(asked.function),
        program_(function_->program),
        host_(call.state, function_->context),
        launch_{*program_, *function_->code, host_} {
    std::copy_n(asked.shape.grid, 3, launch_.grid.begin());
    std::copy_n(asked.shape.block, 3, launch_.block.begin());
    launch_.arguments = asked.arguments->bytes();
    host_.keep_arguments(launch_.arguments);
    launch_.dynamic_shared_bytes = asked.shape.shared_bytes;
    if (asked.is_cooperative) launch_.grid_workspace = host_.add_workspace();
    launch_.multiprocessors = static_cast<unsigned>(
        std::max(function_->device->attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), 1));
    launch_.resident_blocks =
        resident_blocks(*function_, execute::volume(launch_.block), asked.shape.shared_bytes);
    launch_.max_steps = call.state.execution.max_steps;
    static const unsigned cores = std::thread::hardware_concurrency();
    launch_.host_threads = call.state.execution.threads != 0 ? call.state.execution.threads : cores;
  }

  void perform(State& state, Lock& lock, const Task& task) override {
    if (function_->device->sticky != CUDA_SUCCESS) return;
    host_.begin();
    execute::Outcome outcome = run(lock);
    if (outcome.error != CUDA_SUCCESS) poison(*function_->device, outcome.error);
    for (const auto& [kind, message] : outcome.findings) {
      record(state,
             make_finding(kind, task.origin.call,
                          compose("in kernel {}, {}", support::quoted(function_->name), message)));
    }
    for (execute::Touch& touch : outcome.touches) {
      if (Block* block = host_.block_of(*touch.region))
        note_touch(state, task, *block, as_touch(touch.kind), std::move(touch.bytes));
    }
  }

  [[nodiscard]] bool calls_program() const override { return false; }

 private:
  execute::Outcome run(Lock& lock) const {
    const Unlocked unlocked(lock);
    execute::Outcome outcome = ptx::run(launch_);
    write_all(stdout, outcome.printed);
    write_all(stderr, outcome.assertions);
    return outcome;
  }

  Ref<const Function> function_;
  Ref<const execute::Program> program_;
  KernelHost host_;
  execute::Launch launch_;
};

}  // namespace

void require_runnable(Call& call, const Launch& launch) {
  const Function& function = *launch.function;
  if (function.code->needs_cluster)
    call.not_modelled(compose("clusters, which {} needs", function));
  const cudaload_sim_launch& shape = launch.shape;
  const std::size_t threads = execute::volume({shape.block[0], shape.block[1], shape.block[2]});
  if (capped_product(execute::volume({shape.grid[0], shape.grid[1], shape.grid[2]}),
                     ptx::round_up(threads, execute::warp_size) / execute::warp_size) >
      execute::max_grid_warps) {
    call.not_modelled(compose("a grid of more than {} warps", execute::max_grid_warps));
  }
  if (threads > execute::max_block_threads ||
      shape.shared_bytes > execute::max_shared_variable_bytes) {
    call.not_modelled(
        compose("a block of more than {} threads or {} bytes of dynamic shared memory",
                execute::max_block_threads, execute::max_shared_variable_bytes));
  }
}

Ref<Run> start_ptx(Call& call, const Launch& launch) {
  return std::make_shared<PtxRun>(call, launch);
}

}  // namespace cudaload::sim::model
