// What nvcc really writes, as cudaload_embed embeds it.
#include <cudaload/sim.hpp>

#include "support.hpp"
#include "support/gpu.hpp"
#include "typed_fatbin.h"
#include "typed_ptx.h"

using namespace cudaload;

namespace {

struct Pair {
  int a;
  double b;
};
using Plain = void(float*, float, Pair, short);
using Scale = void(float*, float, std::size_t);
constexpr const char* scale_name = "_Z5scaleIfEvPT_S0_m";

// Only look-ups are wrong here, so nothing wrong can reach a GPU.
void check_types_are_known(const Module& code) {
  CHECK(code.kernel<Plain>("plain"));
  CHECK_SAYS("number 2", code.kernel<void(float*, int, Pair, short)>("plain"));
  CHECK_SAYS("number 4", code.kernel<void(float*, float, Pair, int)>("plain"));
  CHECK(code.kernel<Scale>(scale_name));
  CHECK_SAYS("takes (float*, float, uint64), not (double*,",
             code.kernel<void(double*, float, std::size_t)>(scale_name));
}

// The first part of the fatbin.
std::string_view cubin() {
  const std::string_view all(reinterpret_cast<const char*>(typed_fatbin), sizeof typed_fatbin);
  return all.substr(all.find("\177ELF"));
}

void check_every_image() {
  const CurrentContext context(Device::at(0));
  check_types_are_known(Module::load(typed_ptx));
  check_types_are_known(Module::load(typed_fatbin));
  check_types_are_known(Module::load(static_cast<const void*>(typed_fatbin)));
  if (!test::simulated() && Device::current().compute_capability() != 90) return;
  for (const Module& code : {Module::load(cubin()), Module::load(std::string(cubin()).c_str())}) {
    CHECK(code.kernel<Plain>("plain"));
    CHECK_SAYS("takes (8 bytes, 4 bytes, 16 bytes, 2 bytes)", code.kernel<Scale>("plain"));
  }
}

}  // namespace

TEST_CASE("Parameters are read from nvcc's PTX, fatbins and cubins, with no help from the driver") {
  if (!test::isolated({{"CUDALOAD_MAX_VERSION", "12.2"}})) return;
  sim::start();
  sim::define_kernel("plain", [](const sim::Launch&) {});
  sim::define_kernel(scale_name, [](const sim::Launch&) {});
  check_every_image();
}

TEST_CASE("Parameters are read from nvcc's PTX, fatbins and cubins (GPU)", "[gpu]") {
  for (const char* version : {"12.2", "99.0"}) {
    if (!test::isolated({{"CUDALOAD_MAX_VERSION", version}})) continue;
    test::require_gpu();
    check_every_image();
  }
}

GPU_CASE("Embedded kernels run with converted arguments") {
  const Module code = Module::load(typed_fatbin);
  const DeviceBuffer<float> number(1);
  code.kernel<Plain>("plain").launch({1, 1}, number, 2, Pair{1, 2.0}, 4);
  code.kernel<Scale>(scale_name).launch({1, 1}, number, 0.5, 1);
  CHECK(read_value(number) == 7);
  CHECK_THAT(test::run(test::program("embedded_kernel")).out, test::says("up to 30000000."));
}
