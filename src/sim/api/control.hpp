// What the functions of <cudaload/sim.h> share.
#pragma once

#include "sim/model/state.hpp"

namespace cudaload::sim::api {

using namespace model;

/// Runs a request with the mutex held, and turns what it throws into the error to return.
cudaload_sim_error control(const std::function<void(State&, Lock&)>& request) noexcept;

/// Lets go of the mutex, so that the visitor may call the simulator.
void visit_all(Lock& lock, const std::vector<Finding>& findings, cudaload_sim_visitor visit,
               void* user);

/// Waits until no stream has work.
void wait_until_idle(State& state, Lock& lock);

}  // namespace cudaload::sim::api
