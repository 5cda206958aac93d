// Runs one body on the simulator, on a GPU or on both, with device 0's primary context current.
#pragma once

#include <cudaload/raii.hpp>
#include <memory>
#include <string>
#include <vector>

#include "support/errors.hpp"
#include "support/process.hpp"

#define RAII_CASE(body, cases) \
  static void body();          \
  cases static void body()
#define RAII_ON_SIMULATOR(name, body) \
  TEST_CASE(name) { ::test::on_simulator(body); }
#define RAII_ON_GPU(name, body) \
  TEST_CASE(name " (GPU)", "[gpu]") { ::test::on_gpu(body); }
#define RAII_JOIN_TOKENS(a, b) a##b
#define RAII_JOIN(a, b) RAII_JOIN_TOKENS(a, b)
#define RAII_BODY RAII_JOIN(body_, __LINE__)

#define SIMULATOR_CASE(name) RAII_CASE(RAII_BODY, RAII_ON_SIMULATOR(name, RAII_BODY))
#define GPU_CASE(name) RAII_CASE(RAII_BODY, RAII_ON_GPU(name, RAII_BODY))
#define SHARED_CASE(name) \
  RAII_CASE(RAII_BODY, RAII_ON_SIMULATOR(name, RAII_BODY) RAII_ON_GPU(name, RAII_BODY))

namespace test {

/// These fail the test if a destructor swallowed an error, or the simulator saw a leak or a broken
/// rule. The simulator has two devices.
void on_simulator(void (*body)());
void on_gpu(void (*body)());

/// Starts the simulator, with two devices.
void start_simulator();
void check_simulator_is_clean();

/// For a body that breaks a rule on purpose.
void forget_findings();
bool simulated();

/// The body after the header of a module.
inline std::string ptx(const std::string& body) {
  return ".version 7.0\n.target sm_52\n.address_size 64\n" + body;
}

/// The global `unsigned counter = 5`, the kernel bump(unsigned by) that adds to it, and the kernel
/// crash() that writes to address 0.
extern const char* const kernels_ptx;

/// Waits for a thread of the driver to free the callback that has the other reference.
bool becomes_unique(const std::shared_ptr<std::atomic<int>>& token);

template <typename T>
std::vector<T> download(const cudaload::DeviceSpan<T>& memory) {
  std::vector<T> elements(memory.size());
  cudaload::copy(elements, memory);
  return elements;
}

}  // namespace test
