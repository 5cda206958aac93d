// A run of the host function that a test has defined for a kernel.
#include "sim/model/arguments.hpp"
#include "sim/model/deliveries.hpp"
#include "sim/model/faults.hpp"
#include "sim/model/hazards.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/launches.hpp"

namespace cudaload::sim::model {
namespace {

class HostRun final : public Run {
 public:
  HostRun(Call& call, const Launch& launch, Ref<const Kernel> kernel)
      : function_(launch.function),
        module_(call.get<Module>(pointer_to(function_->module))),
        kernel_(std::move(kernel)),
        arguments_(call, kernel_->parameters, launch.arguments->addresses(), nullptr),
        shape_(launch.shape) {
    shape_.arguments = arguments_.addresses();
    shape_.module = module_.get();
    for (std::size_t i = 0; i < kernel_->parameters.size(); ++i) inspect_argument(call, i);
    call.state.heap.last_set_id = call.state.last_id;
  }

  void perform(State& state, Lock& lock, const Task& task) override {
    const bool runs = function_->device->sticky == CUDA_SUCCESS && !faults_;
    if (runs) {
      // Nothing tells what it reads.
      deliver_within(state, 0, UINT64_MAX);
      for (const auto& [block, storage] : used_) note_touch(state, task, *block, Touch::unknown);
    }
    const int code = run(lock, runs);
    if (faults_) poison(*function_->device, CUDA_ERROR_ILLEGAL_ADDRESS);
    if (code == CUDA_SUCCESS) return;
    const bool is_code = code > 0 && code <= CUDA_ERROR_UNKNOWN;
    poison(*function_->device, is_code ? static_cast<CUresult>(code) : CUDA_ERROR_LAUNCH_FAILED);
    record(state, make_finding(CUDALOAD_SIM_KERNEL_FAILED, task.origin.call,
                               compose("{} ended with {}.", *function_, result_name(code))));
  }

  [[nodiscard]] bool calls_program() const override { return true; }

 private:
  // This may hold the last of a test's kernel, which is disposed of without the mutex too.
  int run(Lock& lock, bool runs) {
    const Unlocked unlocked(lock);
    const Ref<const Kernel> kernel = std::move(kernel_);
    return runs ? kernel->run(&shape_, kernel->user.get()) : 0;
  }

  // Any word of an argument that points into an allocation is taken for a pointer.
  std::optional<Finding> inspect_word(const Call& call, std::size_t index, Address address) {
    const Context& context = *function_->context;
    Block* block = call.state.heap.index.find(address);
    const bool is_pointer = kernel_->parameters[index].is_pointer != 0;
    if (block == nullptr && is_pointer && address != 0) {
      block = live_block(call.state, address - 1);  // The end of a range.
      if (block == nullptr &&
          context.device->attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) == 0) {
        block = ended_block(call.state, address);
        if (block == nullptr) {
          return make_finding(CUDALOAD_SIM_INVALID_ARGUMENT, call.site.name,
                              compose("argument {} of {} is {:#x}, which is not in any allocation.",
                                      index, *function_, address));
        }
      }
    }
    if (block == nullptr) return std::nullopt;
    if (block->end_number != 0) {
      Finding finding = stale_use(call.site.name, *block, false);
      finding.message += compose(" It is argument {} of {}.", index, *function_);
      return finding;
    }
    used_.emplace_back(shared(*block), block->storage);
    if (can_use(context, *block)) return std::nullopt;
    return make_finding(
        CUDALOAD_SIM_NO_PEER_ACCESS, call.site.name,
        compose("argument {} of {} is in {}, and {}.", index, *function_, *block,
                block->kind == Memory::mapped ? "cuMemSetAccess has not allowed that"
                                              : "peer access is not enabled"));
  }

  void inspect_argument(const Call& call, std::size_t index) {
    const auto* bytes = static_cast<const char*>(arguments_.addresses()[index]);
    const cudaload_sim_parameter& parameter = kernel_->parameters[index];
    if (parameter.alignment < alignof(Address) && parameter.is_pointer == 0) return;
    for (std::size_t at = 0; at < parameter.size; at += sizeof(Address)) {
      Address address = 0;
      std::memcpy(&address, bytes + at, sizeof address);
      if (auto finding = inspect_word(call, index, address)) {
        record(call.state, std::move(*finding));
        faults_ = true;
      }
    }
  }

  Ref<const Function> function_;
  Ref<const Module> module_;
  Ref<const Kernel> kernel_;
  Arguments arguments_;  ///< Its own, since the function may change them.
  cudaload_sim_launch shape_;
  std::vector<std::pair<Ref<Block>, Ref<void>>> used_;
  bool faults_ = false;
};

}  // namespace

Ref<Run> start_host_function(Call& call, const Launch& launch, Ref<const Kernel> kernel) {
  return std::make_shared<HostRun>(call, launch, std::move(kernel));
}

}  // namespace cudaload::sim::model
