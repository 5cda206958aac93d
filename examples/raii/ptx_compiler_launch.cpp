// Compiles PTX with nvPTXCompiler instead of the driver's compiler, and launches it.
#include <nvPTXCompiler.h>

#include <cudaload/raii.hpp>
#include <memory>
#include <string>

#include "add_ptx.hpp"

namespace {

std::string assemble(std::string_view ptx, int architecture) {
  nvPTXCompilerHandle compiler = nullptr;
  CUDALOAD_CHECK(nvPTXCompilerCreate(&compiler, ptx.size(), ptx.data()));
  const std::unique_ptr<nvPTXCompilerHandle, decltype(&nvPTXCompilerDestroy)> owner(
      &compiler, nvPTXCompilerDestroy);
  const std::string gpu = "--gpu-name=sm_" + std::to_string(architecture);
  const std::array options{gpu.c_str()};

  std::size_t bytes = 0;
  if (const auto result = nvPTXCompilerCompile(compiler, 1, options.data())) {
    CUDALOAD_CHECK(nvPTXCompilerGetErrorLogSize(compiler, &bytes));
    std::string log(bytes, '\0');
    CUDALOAD_CHECK(nvPTXCompilerGetErrorLog(compiler, log.data()));
    CUDALOAD_CHECK(result, log);
  }
  CUDALOAD_CHECK(nvPTXCompilerGetCompiledProgramSize(compiler, &bytes));
  std::string machine_code(bytes, '\0');
  CUDALOAD_CHECK(nvPTXCompilerGetCompiledProgram(compiler, machine_code.data()));
  return machine_code;
}

}  // namespace

int main() try {
  const cudaload::CurrentContext context(cudaload::choose_device());
  const int architecture = cudaload::Device::current().compute_capability();
  const auto code = cudaload::Module::load(assemble(add_ptx, architecture));
  const cudaload::DeviceBuffer<float> number(1);
  cudaload::write_value(number, 21.0F);
  code.kernel("add").launch({1, 1}, number, number, number, 1U);
  std::printf("21 + 21 = %.0f\n", static_cast<double>(cudaload::read_value(number)));
} catch (const cudaload::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
