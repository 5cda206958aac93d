// What the simulated NVML asks of the model, which is in the other library.
#pragma once

#include <cudaload/sim.h>

#include <array>
#include <cstddef>

#include "support/uuid.hpp"

namespace cudaload::sim::api {

struct MachineFacts {
  bool has_bad_setting = false;
  int version = 0;
  unsigned devices = 0;

  // Of the device that was asked for, if there is one.
  std::array<char, 96> name{};
  support::Uuid uuid{};
  std::array<int, 3> pci{};
  std::size_t capacity = 0;
  std::size_t used = 0;
  int major = 0;
  int minor = 0;
};

/// It is no call of the driver: it needs no cuInit, and is neither counted nor made to fail. False
/// if the host has no memory.
CUDALOAD_SIM_API bool enter_machine_facts(unsigned device, MachineFacts& facts) noexcept;

}  // namespace cudaload::sim::api
