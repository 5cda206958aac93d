// Fails each call of a piece of code in turn.
#include <algorithm>
#include <utility>

#include "sim/api/control.hpp"
#include "sim/model/faults.hpp"
#include "sim/model/findings.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/queue.hpp"

namespace cudaload::sim::api {
namespace {

constexpr const char* own_name = "cudaload_sim_fail_each_call";

// One run. Whatever the body does, it leaves the simulator with the objects that it had before.
class Trial {
 public:
  Trial(State& state, Lock& lock, Fault fault)
      : state_(state),
        lock_(lock),
        last_id_(state.last_id),
        users_(primary_users(state)),
        stack_(context_stack(state)) {
    for (const auto& device : state.devices) {
      primaries_.push_back({device, device->primary_users, device->excused_users, device->sticky});
    }
    fault.is_sweep = true;
    state.faults.push_back(fault);
    earlier_findings_.swap(state.findings);
    state.swept_call = nullptr;
    state.sweeping = true;
  }
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  ~Trial() {
    if (!lock_) lock_.lock();
    auto& faults = state_.faults;
    faults.erase(std::remove_if(faults.begin(), faults.end(),
                                [](const Fault& fault) { return fault.is_sweep; }),
                 faults.end());
    state_.findings.swap(earlier_findings_);
    state_.sweeping = false;
  }

  std::vector<Finding> finish() {
    wait_until_idle(state_, lock_);
    // The next run does not race with this one.
    wait_for(state_, lock_, pending_in(state_, state_.contexts));
    std::vector<Finding> findings = std::exchange(state_.findings, {});
    for (Finding& leak : list_leaks(state_, last_id_, users_)) findings.push_back(std::move(leak));
    // A default pool, or a kernel of an older module, may only have been looked up in this run.
    end_all(state_, own_name, [&](const Object& object) {
      return object.id > last_id_ && object.type != Type::function &&
             object.type != Type::library_kernel && &object != object.device->default_pool.get();
    });
    for (const Primary& primary : primaries_) {
      primary.device->primary_users = std::min(primary.device->primary_users, primary.users);
      primary.device->excused_users = primary.excused_users;
      primary.device->sticky = primary.sticky;
    }
    set_context_stack(state_, stack_);
    return findings;
  }

 private:
  struct Primary {
    Ref<Device> device;
    std::size_t users;
    std::size_t excused_users;
    CUresult sticky;
  };

  State& state_;
  Lock& lock_;
  std::uint64_t last_id_;
  std::vector<std::size_t> users_;
  std::vector<Handle> stack_;
  std::vector<Primary> primaries_;
  std::vector<Finding> earlier_findings_;
};

}  // namespace
}  // namespace cudaload::sim::api

using namespace cudaload::sim::api;

cudaload_sim_error cudaload_sim_fail_each_call(void (*body)(void*), int code,
                                               cudaload_sim_visitor visit, void* user,
                                               size_t* failed_calls) {
  return control([&](State& state, Lock& lock) {
    demand(body != nullptr, "The code to run is null.");
    demand(!state.sweeping, "The simulator is failing each call of other code already.");
    std::vector<Finding> all;
    for (std::size_t nth = 1;; ++nth) {
      Trial run(state, lock, make_fault({nullptr, nth, 1, code, 0}));
      lock.unlock();
      body(user);
      lock.lock();
      std::vector<Finding> findings = run.finish();
      const char* failed = state.swept_call;
      for (Finding& finding : findings) {
        finding.message += failed != nullptr ? compose(" Call {}, {}, had failed.", nth, failed)
                                             : " No call had failed.";
        all.push_back(std::move(finding));
      }
      if (failed_calls != nullptr) *failed_calls = nth - 1;
      if (failed == nullptr) break;
    }
    visit_all(lock, all, visit, user);
  });
}
