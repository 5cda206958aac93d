// A kernel gives up with a message, and the host learns that the context is lost. It also shows
// the layer's streams and buffers in a launch through cudart.
#include <cudaload/abort.cuh>
#include <cudaload/raii.hpp>

__global__ void take_roots(float* numbers) {
  if (numbers[threadIdx.x] < 0) cudaload::abort("a negative number has no root");
  numbers[threadIdx.x] = sqrtf(numbers[threadIdx.x]);
}

int main() try {
  const cudaload::CurrentContext context(cudaload::Device::at(0));
  const cudaload::Stream stream;
  const cudaload::DeviceBuffer<float> number(1);
  for (const float input : {49.0F, -1.0F}) {
    cudaload::write_value(number, input);
    take_roots<<<1, 1, 0, stream>>>(number.data());
    CUDALOAD_CHECK(cudaGetLastError());
    stream.synchronize();
    std::printf("The root of %.0f is %.0f.\n", input, cudaload::read_value(number));
  }
} catch (const cudaload::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return error.fatal() ? 2 : 1;
}
