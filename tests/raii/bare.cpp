// A program without exceptions or RTTI, and with NDEBUG. Its argument names what it does.
#include <cudaload/abort.cuh>
#include <cudaload/raii.hpp>

using namespace cudaload;

namespace {

int allocations = 0;
int launched_with = 0;

// Every step fails without a driver, and must leave the next one something harmless.
void fail_at_everything() {
  const CurrentContext context(find_device("0"));
  const Stream stream;
  const DeviceBuffer<int> buffer(10);
  const MappedBuffer<int> mapped(10);
  const MemoryPool pool(Device(0));
  const auto pooled = pool.allocate<int>(10, stream);
  const Linker linker;
  const Module code = linker.load();
  const Graph graph = Graph::capture(stream, [] {});
  const bool made =
      context || stream || buffer || mapped || pool || pooled || linker || code || graph;
  std::array<int, 10> host{};
  const bool done = copy(host, buffer) || fill(buffer, 1) || copy(buffer, pooled) ||
                    stream.synchronize() || stream.launch_host_function([] {});
  std::printf("made %d, done %d, size %d\n", made ? 1 : 0, done ? 1 : 0,
              static_cast<int>(buffer.size() + mapped.size()));
}

}  // namespace

// This program's own, so that only the layer's allocations are counted.
CUresult CUDAAPI cuLaunchKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned,
                                unsigned, unsigned, CUstream, void** kernelParams, void**) {
  launched_with = *static_cast<int*>(kernelParams[2]);
  return CUDA_SUCCESS;
}

void* operator new(std::size_t bytes) {
  ++allocations;
  return std::malloc(bytes);
}
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return operator new(bytes);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

int main(int argc, char** argv) {
  const std::string_view task = argc > 1 ? argv[1] : "";
  if (task == "abort") cudaload::abort("out of patience");
  if (task == "launch") {
    cudaload::load();  // A program's first call allocates, to look for the driver.
    const int before = allocations;
    if (!Kernel().launch({1, 1}, DeviceSpan<int>(), 2.0, 42)) return 1;
    std::printf("%d allocations, argument %d\n", allocations - before, launched_with);
    return 0;
  }
  if (task == "log") set_error_handler([](const Error& error) { std::puts(error.expression()); });
  if (task == "exit") set_error_handler([](const Error& error) { std::exit(error.code()); });
  fail_at_everything();
  std::printf("kept %s\n", take_error().name());
}
