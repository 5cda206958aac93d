// The layer beside cudart and the toolkit's compilers. Their headers come after the layer's.
#include "support/errors.hpp"

// clang-format off
#include <cudaload/raii.hpp>
#include <cuda_runtime_api.h>
#include <nvJitLink.h>
#include <nvPTXCompiler.h>
#include <nvrtc.h>
// clang-format on

#include "support/build_facts.hpp"
#include "support/files.hpp"
#include "support/gpu.hpp"
#include "support/process.hpp"

using namespace cudaload;
using test::says;

#define CHECK_NAMED(code) CHECK(ERROR_OF(CUDALOAD_CHECK(code)).name() == std::string(#code))

namespace {

std::string compile_aborting_kernel() {
  const char* source = R"(#include <cudaload/abort.cuh>
    extern "C" __global__ void give_up() { cudaload::abort("compiled at run time"); })";
  // A machine with a GPU may have a copy of the build tree, and the sources as its working folder.
  const std::string include = "-I" + std::string(test::source_folder) + "/include";
  const std::array options{include.c_str(), "-Iinclude", "-DNDEBUG"};
  nvrtcProgram program = nullptr;
  CUDALOAD_CHECK(nvrtcCreateProgram(&program, source, "give_up.cu", 0, nullptr, nullptr));
  const nvrtcResult result = nvrtcCompileProgram(program, options.size(), options.data());
  std::size_t size = 0;
  CUDALOAD_CHECK(nvrtcGetProgramLogSize(program, &size));
  std::string text(size, '\0');
  CUDALOAD_CHECK(nvrtcGetProgramLog(program, text.data()));
  CUDALOAD_CHECK(result, text);
  CHECK(text == std::string(1, '\0'));
  CUDALOAD_CHECK(nvrtcGetPTXSize(program, &size));
  text.resize(size);
  CUDALOAD_CHECK(nvrtcGetPTX(program, text.data()));
  CUDALOAD_CHECK(nvrtcDestroyProgram(&program));
  return text;
}

std::string fatbin_path() { return (test::build_folder() / "bin" / "raii_negate.fatbin").string(); }

}  // namespace

TEST_CASE("The results of cudart and the compilers are checked and named") {
  CHECK(CUDALOAD_CHECK(cudaSuccess));
  CHECK(CUDALOAD_CHECK(NVPTXCOMPILE_SUCCESS));
  CHECK_NAMED(cudaErrorMemoryAllocation);
  CHECK_NAMED(NVRTC_ERROR_COMPILATION);
  CHECK_NAMED(NVPTXCOMPILE_ERROR_INVALID_COMPILER_HANDLE);
  CHECK_NAMED(NVPTXCOMPILE_ERROR_COMPILATION_FAILURE);
  CHECK_NAMED(NVPTXCOMPILE_ERROR_UNSUPPORTED_PTX_VERSION);
  CHECK_NAMED(NVJITLINK_ERROR_UNRECOGNIZED_OPTION);
  CHECK_NAMED(NVJITLINK_ERROR_INTERNAL);
#if CUDA_VERSION >= 13000
  CHECK_NAMED(NVPTXCOMPILE_ERROR_CANCELLED);
  CHECK_NAMED(NVJITLINK_ERROR_LTO_NOT_ENABLED);
#endif
  CHECK(ERROR_OF(CUDALOAD_CHECK(cudaErrorAssert)).fatal());
  CHECK(ERROR_OF(CUDALOAD_CHECK(cudaErrorInvalidValue)) != CUDA_ERROR_INVALID_VALUE);
  CHECK(ERROR_OF(CUDALOAD_CHECK(nvrtcVersion(nullptr, nullptr))).api() == Api::nvrtc);
  const Error linking = ERROR_OF(CUDALOAD_CHECK(nvJitLinkCreate(nullptr, 0, nullptr), "a note"));
  CHECK(linking.api() == Api::jit_link);
  CHECK_THAT(linking.what(), says("nvJitLinkCreate") && says("NVJITLINK_ERROR") && says("a note"));
}

TEST_CASE("abort compiles under NVRTC with NDEBUG, without a warning") {
  CHECK_THAT(compile_aborting_kernel(), says("__assertfail"));
}

TEST_CASE("A fatbin that is cut off anywhere is refused before the driver reads it") {
  const std::string fatbin = test::read_file(fatbin_path());
  REQUIRE(fatbin.size() > 100);
  for (std::size_t lost = 1; lost + 4 <= fatbin.size(); lost += 13)
    CHECK_SAYS("is cut off", Module::load(fatbin.substr(0, fatbin.size() - lost)));
  // With no context, the whole one gets as far as the driver.
  CHECK_SAYS("cuModuleLoadDataEx", Module::load(fatbin));
}

TEST_CASE("A fatbin loads from a file, from memory and through the linker (GPU)", "[gpu]") {
  test::require_gpu();
  const CurrentContext context(Device::at(0));
  const Linker linker;
  linker.add_file(CU_JIT_INPUT_FATBINARY, fatbin_path());
  const DeviceBuffer<int> number(1);
  for (const Module& code : {Module::load_file(fatbin_path()),
                             Module::load(test::read_file(fatbin_path())), linker.load()}) {
    write_value(number, 6);
    code.kernel("negate").launch({1, 1}, number);
    CHECK(read_value(number) == -6);
  }
}

TEST_CASE("The toolkit's examples say why they cannot run without a driver") {
  for (const char* name : {"device_abort", "nvrtc_launch", "ptx_compiler_launch"}) {
    const test::Outcome outcome = test::run(test::program(name), {}, {{"CUDALOAD_DRIVER", "none"}});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, says("CUDA_ERROR_NO_DEVICE"));
  }
}

TEST_CASE("The toolkit's examples compile and launch (GPU)", "[gpu]") {
  test::require_gpu();
  CHECK_THAT(test::run(test::program("nvrtc_launch")).out, says("add up to 3025."));
  CHECK_THAT(test::run(test::program("ptx_compiler_launch")).out, says("21 + 21 = 42"));
}

TEST_CASE("The example of an abort prints its reason, and loses its context (GPU)",
          GPU_FAULT_TAGS) {
  test::require_leave_to_fault();
  test::require_gpu();
  const test::Outcome aborted = test::run(test::program("device_abort"));
  CHECK(aborted.status == 2);
  CHECK(aborted.out == "The root of 49 is 7.\n");
  CHECK_THAT(aborted.err, says("device_abort.cu:") && says("a negative number has no root") &&
                              says("CUDA_ERROR_ASSERT") && says("can no longer be used"));
}

// It loses its context and writes to stderr, so the next case runs it in a process of its own.
TEST_CASE("aborting kernel", "[.]") {
  test::require_leave_to_fault();
  const CurrentContext context(Device::at(0));
  const Module code = Module::load(compile_aborting_kernel());
  const Stream stream;
  bool called = false;
  code.kernel("give_up").launch({1, 1, 0, stream});
  const Error error =
      ERROR_OF(stream.launch_host_function([&] { called = true; }), stream.synchronize());
  CHECK(error == CUDA_ERROR_ASSERT);
  CHECK(error.fatal());
  CHECK_FALSE(called);
}

TEST_CASE("abort in a kernel from NVRTC prints, and is fatal to the context (GPU)",
          GPU_FAULT_TAGS) {
  test::require_leave_to_fault();
  test::require_gpu();
  const test::Outcome outcome = test::run(test::program("raii_toolkit_test"), {"aborting kernel"});
  INFO(outcome.out);
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, says("give_up.cu:2") && says("compiled at run time"));
}

TEST_CASE("Owners share a context with cudart, and outlast its reset (GPU)", "[gpu]") {
  test::require_gpu();
  if (!test::isolated()) return;
  void* theirs = nullptr;
  CUDALOAD_CHECK(cudaMalloc(&theirs, sizeof(int)));
  {
    const Context primary = Context::primary(Device::current());
    CHECK(primary.get() == ContextView::current().get());
    const auto adopted = DeviceBuffer<int>::adopt({static_cast<int*>(theirs), 1});
    const DeviceBuffer<int> ours(1);
    const Stream stream;
    fill(adopted, 8, stream);
    CUDALOAD_CHECK(cudaMemcpyAsync(ours.data(), theirs, sizeof(int), cudaMemcpyDefault, stream));
    CUDALOAD_CHECK(cudaStreamSynchronize(stream));
    CHECK(read_value(ours) == 8);
    CUDALOAD_CHECK(cudaDeviceReset());
  }
  const Error swallowed = take_error();
  INFO(swallowed.what());
  CHECK_FALSE(swallowed);
}
