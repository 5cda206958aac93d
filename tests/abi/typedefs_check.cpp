// Compiling this file is the test: each row's ABI types must be passed as its PFN_ typedef's are,
// with the real headers for OpenGL, EGL, VDPAU or Direct3D; and so must the adapters' structs.
#include "catalogs/abi.hpp"
#include "layers/adapters/types.hpp"
#include "platform/target.hpp"
#include "support/same_abi.hpp"

#define __CUDA_API_VERSION_INTERNAL  // NOLINT(bugprone-reserved-identifier)
#include <cudaProfilerTypedefs.h>
#include <cudaTypedefs.h>
#ifdef _WIN32
#include <windows.h>
// After windows.h, which they need.
#include <cudaD3D10Typedefs.h>
#include <cudaD3D11Typedefs.h>
#include <cudaD3D9Typedefs.h>
#else
#include <cudaEGLTypedefs.h>
#include <cudaVDPAUTypedefs.h>
#endif
#include <cudaGLTypedefs.h>

#include <cstddef>

using namespace cudaload::catalogs;
using namespace cudaload::layers::adapters;

namespace {

using test::same_abi;
static_assert(!same_abi<int (*)(Ptr, U32), PFN_cuMemAlloc_v3020>);

#define TYPEDEF_plain(base, since) PFN_##base##_v##since
#define TYPEDEF_ptds(base, since) PFN_##base##_v##since##_ptds
#define TYPEDEF_ptsz(base, since) PFN_##base##_v##since##_ptsz
// cuda.h has undefined its macros by now, under __CUDA_API_VERSION_INTERNAL.
#define CUDALOAD_ENTRY(symbol, base, since, stream, where, result, parameters, ...) \
  CUDALOAD_ON_##where(                                                              \
      static_assert(same_abi<result(*) parameters, TYPEDEF_##stream(base, since)>, #symbol);)
#include "catalogs/generated/cuda.inc"

#define SAME_FIELD(Ours, ours, Theirs, theirs)                      \
  static_assert(sizeof(Ours) == sizeof(Theirs) &&                   \
                offsetof(Ours, ours) == offsetof(Theirs, theirs) && \
                sizeof(Ours::ours) == sizeof(Theirs::theirs))  // NOLINT(*-sizeof-*)

SAME_FIELD(ContextParameters, affinities, CUctxCreateParams, execAffinityParams);
SAME_FIELD(ContextParameters, affinity_count, CUctxCreateParams, numExecAffinityParams);
SAME_FIELD(ContextParameters, cig, CUctxCreateParams, cigParams);
SAME_FIELD(KernelNode, function, CUDA_KERNEL_NODE_PARAMS_v2, func);
SAME_FIELD(KernelNode, kernel, CUDA_KERNEL_NODE_PARAMS_v2, kern);
SAME_FIELD(KernelNode, context, CUDA_KERNEL_NODE_PARAMS_v2, ctx);
SAME_FIELD(UpdateResult, result, CUgraphExecUpdateResultInfo, result);
SAME_FIELD(UpdateResult, node, CUgraphExecUpdateResultInfo, errorNode);
SAME_FIELD(UpdateResult, from_node, CUgraphExecUpdateResultInfo, errorFromNode);
SAME_FIELD(Location, id, CUmemLocation, id);
SAME_FIELD(CopyAttributes, order, CUmemcpyAttributes, srcAccessOrder);
SAME_FIELD(CopyAttributes, flags, CUmemcpyAttributes, flags);
static_assert(offsetof(KernelNode, kernel) == sizeof(CUDA_KERNEL_NODE_PARAMS_v1));
static_assert(sizeof(EdgeData) == sizeof(CUgraphEdgeData));

constexpr bool same(long long ours, long long theirs) { return ours == theirs; }
static_assert(same(Location::none, CU_MEM_LOCATION_TYPE_INVALID));
static_assert(same(Location::device, CU_MEM_LOCATION_TYPE_DEVICE));
static_assert(same(Location::host, CU_MEM_LOCATION_TYPE_HOST));
static_assert(same(CopyAttributes::stream, CU_MEMCPY_SRC_ACCESS_ORDER_STREAM));
static_assert(same(CopyAttributes::during_call, CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL));
static_assert(same(CopyAttributes::any, CU_MEMCPY_SRC_ACCESS_ORDER_ANY));
static_assert(same(CopyAttributes::overlap_hint, CU_MEMCPY_FLAG_PREFER_OVERLAP_WITH_COMPUTE));
static_assert(same(set_read_mostly, CU_MEM_ADVISE_SET_READ_MOSTLY));
static_assert(same(unset_read_mostly, CU_MEM_ADVISE_UNSET_READ_MOSTLY));
static_assert(same(unset_preferred_location, CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION));
static_assert(same(cpu_device, CU_DEVICE_CPU));

}  // namespace
