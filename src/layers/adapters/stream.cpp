#include "layers/adapters/adapter.hpp"

namespace cudaload::layers::adapters {
namespace {

// What every dependency of a capture is on a driver before 12.3. Untouched, it takes no memory.
std::array<EdgeData, 65536> plain_edges;

template <bool per_thread>
int capture_info_v2(void* stream, int* status, U64* id, void** graph, Ptr dependencies, Ptr count) {
  constexpr int capturing = 1;
  const int result = served[CUDALOAD_FLAVOUR(cuStreamGetCaptureInfo)](stream, status, id);
  const bool wants_more = graph != nullptr || dependencies != nullptr || count != nullptr;
  // The other outputs have a meaning only during a capture.
  if (result == CUDA_SUCCESS && wants_more && *status == capturing) {
    return refuse(CUDALOAD_FLAVOUR(cuStreamGetCaptureInfo_v2),
                  "the graph or dependencies of a capture");
  }
  return result;
}

template <bool per_thread>
int capture_info_v3(void* stream, int* status, U64* id, void** graph, Ptr dependencies,
                    const EdgeData** edges, std::size_t* count) {
  if (edges != nullptr && dependencies == nullptr) return CUDA_ERROR_INVALID_VALUE;
  std::size_t own_count = 0;
  if (edges != nullptr && count == nullptr) count = &own_count;
  if (edges != nullptr) *count = 0;
  const int result = served[CUDALOAD_FLAVOUR(cuStreamGetCaptureInfo_v2)](stream, status, id, graph,
                                                                         dependencies, count);
  if (result != CUDA_SUCCESS || edges == nullptr) return result;
  if (*count > plain_edges.size()) {
    return refuse(CUDALOAD_FLAVOUR(cuStreamGetCaptureInfo_v3),
                  "edge data for more than 65536 dependencies");
  }
  *edges = plain_edges.data();
  return CUDA_SUCCESS;
}

template <bool per_thread>
int update_dependencies_v2(void* stream, Ptr dependencies, const EdgeData* edges, std::size_t count,
                           unsigned flags) {
  if (!are_plain(edges, count)) {
    return refuse(CUDALOAD_FLAVOUR(cuStreamUpdateCaptureDependencies_v2), edge_data_feature);
  }
  return served[CUDALOAD_FLAVOUR(cuStreamUpdateCaptureDependencies)](stream, dependencies, count,
                                                                     flags);
}

// The mode only chooses how the driver's thread waits. It is not even read, because the typedef
// dates this variant 13.1, where programs that ask cuGetProcAddress still expect the first.
template <bool per_thread>
int launch_host_function_v2(void* stream, Ptr function, void* data, unsigned /*mode*/) {
  return served[CUDALOAD_FLAVOUR(cuLaunchHostFunc)](stream, function, data);
}

int elapsed_time_v2(float* milliseconds, void* start, void* end) {
  return served[cuEventElapsedTime](milliseconds, start, end);
}

}  // namespace

void for_each_stream_adapter(const AdapterVisitor& visit) {
  CUDALOAD_ADAPT(cuEventElapsedTime_v2, cuEventElapsedTime, elapsed_time_v2);
  CUDALOAD_ADAPT_BOTH(cuLaunchHostFunc_v2, cuLaunchHostFunc, launch_host_function_v2);
  CUDALOAD_ADAPT_BOTH(cuStreamGetCaptureInfo_v2, cuStreamGetCaptureInfo, capture_info_v2);
  CUDALOAD_ADAPT_BOTH(cuStreamGetCaptureInfo_v3, cuStreamGetCaptureInfo_v2, capture_info_v3);
  CUDALOAD_ADAPT_BOTH(cuStreamUpdateCaptureDependencies_v2, cuStreamUpdateCaptureDependencies,
                      update_dependencies_v2);
}

}  // namespace cudaload::layers::adapters
