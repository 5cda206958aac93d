// A plugin that uses much of the layer. It is built without optimization or hidden visibility.
#include <cudaload/graphics.hpp>
#include <cudaload/raii.hpp>

using namespace cudaload;

namespace {

Context context;  // NOLINT(cert-err58-cpp): an empty owner throws nothing.

}  // namespace

extern "C" {

void make_buffer() { const DeviceBuffer<int> buffer(1); }

void borrow_handler() { set_error_handler(set_error_handler(nullptr)); }

void keep_error() { detail::Failure{CUDA_ERROR_NOT_FOUND, "keep_error"}.swallow(); }

int take_code() { return take_error().code(); }

void* make_context() {
  context = Context::create(Device::at(0));
  return context.get();
}

// It is here for its symbols, and never called.
void use_everything(const char* text) {
  const CurrentContext scope(text != nullptr ? find_device(text) : choose_device());
  const Stream stream;
  const Event event;
  const Stager stager;
  const Linker linker;
  const MemoryPool pool(Device::current());
  const PeerAccess access(scope.context(), Context::primary(Device::at(1), 0));
  auto pooled = pool.allocate<float>(8, stream);
  GrowingBuffer<float> growing(8);
  const PinnedBuffer<float> pinned(8);
  const MappedBuffer<float> mapped(8);
  const ManagedBuffer<float> managed(8);
  const RegisteredMemory registered(pinned.data(), 8);
  const PitchedBuffer<double> rows(8, 8);
  const IpcBuffer<float> shared(ipc_handle(growing));
  const Array array(array_of<float>(8));
  const Texture texture(array);
  const Surface surface(array);
  growing.resize(8);
  copy(growing, pinned, stager);
  copy(array, pitched(managed, {8}), stream);
  fill(rows.box({}, {1, 1}), 1.0);
  prefetch(managed, 0);
  linker.add_file(CU_JIT_INPUT_PTX, text);
  const Module code = linker.load();
  write_value(code.global<int>(text), read_value(mapped.device().first(1).as<int>()));
  const Graph graph = Graph::capture(stream, [&] {
    code.kernel(text).launch({1, 1}, pooled, texture, 1);
    code.kernel<void(float*, int)>(text).launch({1, 1, 0, stream, 2}, pooled, 1L);
    stream.launch_host_function([] {});
  });
  graph.instantiate().update(graph);
  event.record(stream);
  pooled.free_on(stream);
  const graphics::Mapping mapping(graphics::Resource::gl_buffer(1), stream);
  const auto imported = graphics::ExternalMemory::from_fd(0, 8).buffer<float>(2);
  graphics::ExternalSemaphore::from_fd(0).signal();
  copy(imported, mapping.buffer<float>());
  if (take_error() == CUDA_SUCCESS) set_error_handler(nullptr);
}
}
