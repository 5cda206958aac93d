#include "sim/model/ptx_launch.hpp"

#include <algorithm>
#include <cstdio>
#include <thread>

#include "sim/model/faults.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/modules.hpp"
#include "sim/ptx/run.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::model {
namespace {

namespace execute = ptx::execute;
using execute::Region;

constexpr Site malloc_site{"a kernel's malloc", 0, false, true, false};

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
    const Ref<Block>& block = allocations_.at(region.address).block;
    return block ? model::describe(*block) : "the grid's barrier";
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

  const Region& keep(Block& block) {
    const auto [kept, is_new] = allocations_.try_emplace(block.address);
    Allocation& own = kept->second;
    if (!is_new) return own.region;
    own.block = std::static_pointer_cast<Block>(block.shared_from_this());
    own.storage = block.storage;
    own.set = set_bytes_of(state(), block);
    const bool is_freed = block.ended_by != nullptr && (block.end_number <= last_end_number_ ||
                                                        block.kind == Memory::kernel_heap);
    own.region = {block.address,
                  block.size,
                  block.address,
                  is_freed                    ? Region::State::freed
                  : can_use(*context_, block) ? Region::State::live
                                              : Region::State::unreachable,
                  block.kind == Memory::constant,
                  !block.only_on_device(),
                  own.set.get()};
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
  std::map<Address, Allocation> allocations_;
  std::map<Handle, Ref<const execute::Image>> images_;
  std::array<std::uint64_t, 2> workspace_{};
};

void write_all(std::FILE* file, const std::string& text) {
  if (text.empty()) return;
  std::fwrite(text.data(), 1, text.size(), file);
  std::fflush(file);
}

struct PtxLaunch {
  PtxLaunch(const Call& call, const Ref<Function>& own)
      : name(call.site.name),
        function(own),
        program(own->program),
        host(call.state, own->context),
        launch{*program, *own->code, host} {}

  // As on a GPU, the launch itself has succeeded, and later calls report an error.
  void run() {
    const execute::Outcome outcome = ptx::run(launch);
    write_all(stdout, outcome.printed);
    write_all(stderr, outcome.assertions);
    const Lock lock(state().mutex);
    if (outcome.error != CUDA_SUCCESS) poison(*function->device, outcome.error);
    for (const auto& [kind, message] : outcome.findings) {
      record(state(),
             make_finding(kind, name,
                          compose("in kernel {}, {}", support::quoted(function->name), message)));
    }
  }

  const char* name;
  Ref<const Function> function;
  Ref<const execute::Program> program;
  KernelHost host;
  execute::Launch launch;
};

}  // namespace

Work ptx_launch(Call& call, const Ref<Function>& function, const cudaload_sim_launch& shape,
                std::vector<char> arguments, bool is_cooperative) {
  if (function->code->needs_cluster)
    call.not_modelled(compose("clusters, which {} needs", *function));
  auto own = std::make_shared<PtxLaunch>(call, function);
  execute::Launch& launch = own->launch;
  std::copy_n(shape.grid, 3, launch.grid.begin());
  std::copy_n(shape.block, 3, launch.block.begin());
  const std::size_t threads = execute::volume(launch.block);
  if (capped_product(execute::volume(launch.grid),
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
  own->host.keep_arguments(arguments);
  launch.arguments = std::move(arguments);
  launch.dynamic_shared_bytes = shape.shared_bytes;
  if (is_cooperative) launch.grid_workspace = own->host.add_workspace();
  launch.multiprocessors = static_cast<unsigned>(
      std::max(function->device->attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), 1));
  launch.resident_blocks = resident_blocks(*function, threads, shape.shared_bytes);
  launch.max_steps = call.state.execution.max_steps;
  static const unsigned cores = std::thread::hardware_concurrency();
  launch.host_threads = call.state.execution.threads != 0 ? call.state.execution.threads : cores;
  return [own = std::move(own)](CUresult status) {
    if (status == CUDA_SUCCESS) own->run();
  };
}

}  // namespace cudaload::sim::model
