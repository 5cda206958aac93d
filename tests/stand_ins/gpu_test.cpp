// The three libraries on a real GPU.
#include "support/gpu.hpp"

#include <cudaload/nvml.hpp>
#include <cudaload/nvrtc.hpp>
#include <cudaload/raii.hpp>

#include "stand_ins/support.hpp"

using namespace cudaload;
using test::says;

TEST_CASE("NVML through cudaload gives what a direct link gives", "[gpu]") {
  test::require_visible_gpu();
  const test::Outcome direct = test::run(test::program("nvml_report_direct"));
  REQUIRE((direct.status == 0 && test::lines(direct.out).size() > 15));
  CHECK(test::run(test::program("nvml_report")).out == direct.out);
  // The adapters answer in place of these.
  const char* newest =
      "nvmlDeviceGetComputeRunningProcesses_v3 nvmlDeviceGetComputeRunningProcesses_v2 "
      "nvmlDeviceGetHandleByUUIDV "
      "nvmlSystemGetCudaDriverVersion_v2 nvmlDeviceGetMemoryInfo_v2";
  CHECK(test::run(test::program("nvml_report"), {}, {{"CUDALOAD_HIDE", newest}}).out == direct.out);
}

TEST_CASE("NVML's devices map to CUDA's and back, and list this process through an adapter",
          "[gpu]") {
  if (!test::isolated(
          {{"CUDALOAD_HIDE",
            "nvmlDeviceGetComputeRunningProcesses_v3 nvmlDeviceGetComputeRunningProcesses_v2"}}))
    return;
  test::require_gpu();
  const nvml::Session session;
  for (const Device device : devices()) {
    nvmlDevice_t handle = nvml::handle_of(device);
    std::array<char, NVML_DEVICE_UUID_V2_BUFFER_SIZE> uuid{};
    CUDALOAD_CHECK(nvmlDeviceGetUUID(handle, uuid.data(), uuid.size()));
    CHECK(device.uuid().substr(3) == uuid.data() + 3);
    CHECK(nvml::device_of(handle).value().get() == device.get());
  }
  const CurrentContext context(Device::at(0));
  std::array<nvmlProcessInfo_t, 64> adapted{};
  std::array<nvmlProcessInfo_t, 64> real{};
  unsigned adapted_count = adapted.size();
  unsigned real_count = real.size();
  nvmlDevice_t handle = nvml::handle_of(Device::at(0));
  const auto list =
      reinterpret_cast<decltype(&nvmlDeviceGetComputeRunningProcesses_v3)>(cudaload_symbol_in(
          cudaload_open("nvml", nullptr), "nvmlDeviceGetComputeRunningProcesses_v3"));
  CHECK(nvmlDeviceGetComputeRunningProcesses(handle, &adapted_count, adapted.data()) ==
        list(handle, &real_count, real.data()));
  CHECK(adapted_count == real_count);
  for (std::size_t i = 0; i < real.size(); ++i) CHECK(adapted[i].pid == real[i].pid);
}

TEST_CASE("A program that uses all four libraries compiles, links and runs a kernel", "[gpu]") {
  test::require_visible_gpu();
  for (const char* name : {"four_libraries", "four_libraries_static"}) {
    const test::Outcome outcome = test::run(test::program(name));
    CHECK((outcome.status == 0 && outcome.err.empty()));
    CHECK_THAT(outcome.out, says("The answer is 42") && says(" MiB"));
  }
}

TEST_CASE("A template that NVRTC compiles runs, as a cubin and as PTX", "[gpu]") {
  test::require_gpu();
  const Device device = Device::at(0);
  const CurrentContext context(device);
  nvrtc::Options options;
  options.names = {"twice<double>"};
  const char* source = "template <class T> __global__ void twice(T* x) { *x *= 2; }";
  const nvrtc::Code cubin = nvrtc::compile(source, device, options);
  CHECK(cubin.image.substr(1, 3) == "ELF");
  options.flags = {"-arch=compute_75"};
  const DeviceBuffer<double> number(1);
  write_value(number, 1.5);
  for (const nvrtc::Code& code : {cubin, nvrtc::compile(source, device, options)}) {
    const Module loaded = code.load();
    loaded.kernel<void(double*)>(code.lowered("twice<double>")).launch({1, 1}, number);
    context.context().synchronize();
  }
  CHECK(read_value(number) == 6);
}
