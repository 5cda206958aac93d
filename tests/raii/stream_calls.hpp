// Calls everything in the layer that CUDA_API_PER_THREAD_DEFAULT_STREAM changes. It is compiled
// once with that macro and once without, into one program.
#pragma once

#include <cudaload/raii.hpp>

#include "support.hpp"

namespace test {

/// Both take an owner from a file that may have the other setting.
void call_with_legacy_stream(const cudaload::Stream& stream);
void call_with_per_thread_stream(const cudaload::Stream& stream);

namespace {

// The same types in both files, so that the linker would merge what is not told apart.
inline void call_everything(const cudaload::Stream& stream) {
  using namespace cudaload;
  const ContextView context = stream.context();
  const DeviceBuffer<double> device(4);
  const PinnedBuffer<double> host(4);
  const ManagedBuffer<double> managed(4);
  const PitchedBuffer<double> rows(2, 2);
  const auto copy_and_fill = [&](const auto&... on) {
    fill(device.as<char>(), 1, on...);
    fill(device.as<short>(), 1, on...);
    fill(rows, 0.1, on...);
    copy(device, rows, on...);
    copy(host, device, on...);
    copy(device, host, on...);
    copy(device.first(1), device.subspan(3), on...);
    copy(managed, device, on...);
    copy_peer(device.first(1), context, device.subspan(3), context, on...);
    copy_peer(rows, context, device, context, on...);
  };
  copy_and_fill();
  copy_and_fill(stream);
  const Event event;
  event.record();
  stream.wait(event);
  prefetch(managed, CU_DEVICE_CPU, stream);
  void (*const nothing)() = [] {};
  stream.launch_host_function(nothing);
  stream.synchronize();
  CHECK(stream.query());
  CHECK(stream.flags() == CU_STREAM_DEFAULT);
  CHECK(stream.priority() == 0);
  CHECK(managed[3] == 0.1);

  const MemoryPool pool(Device::current());
  pool.allocate<int>(1).close();
  pool.allocate<int>(1).free_on(nullptr);
  const Module code = Module::load(kernels_ptx);
  const Kernel bump = code.kernel("bump");
  write_value(code.global<int>("counter"), 1);
  bump.launch({1, 1}, 1U);
  CHECK(read_value(code.global<int>("counter")) == 2);
  bump.launch_cooperative({1, 1}, 1U);
  const GraphExec graph =
      Graph::capture(stream, [&] { stream.launch_host_function(nothing); }).instantiate();
  graph.upload();
  graph.launch();
  context.synchronize();
}

}  // namespace
}  // namespace test
