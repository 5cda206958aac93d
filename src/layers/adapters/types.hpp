// The layouts and values that adapters look into. An old cuda.h lacks them, so they are restated
// here; the tests compare them with the newest header.
#pragma once

#include <array>
#include <cstdint>

namespace cudaload::layers::adapters {

/// CUctxCreateParams
struct ContextParameters {
  void* affinities;
  int affinity_count;
  void* cig;
};

/// CUgraphEdgeData
using EdgeData = std::array<unsigned char, 8>;

/// CUDA_KERNEL_NODE_PARAMS_v2. The first variant is the same up to `kernel`.
struct KernelNode {
  void* function;
  std::array<unsigned, 7> geometry;
  void** arguments;
  void** extra;
  void* kernel;
  void* context;
};

/// CUgraphExecUpdateResultInfo
struct UpdateResult {
  int result;
  void* node;
  void* from_node;
};

/// CUmemLocation
struct Location {
  enum Type : int { none = 0, device = 1, host = 2 };
  Type type;
  int id;
};

/// CUmemcpyAttributes
struct CopyAttributes {
  enum Order : int { stream = 1, during_call = 2, any = 3 };
  static constexpr unsigned overlap_hint = 1;
  Order order;
  Location source_hint;
  Location destination_hint;
  unsigned flags;
};

/// CUmem_advise: the kinds of advice that have no location.
enum Advice : unsigned { set_read_mostly = 1, unset_read_mostly = 2, unset_preferred_location = 4 };

constexpr int cpu_device = -1;               ///< CU_DEVICE_CPU
constexpr std::uintptr_t legacy_stream = 1;  ///< CU_STREAM_LEGACY

}  // namespace cudaload::layers::adapters
