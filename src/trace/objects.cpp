#include "trace/objects.hpp"

#include <algorithm>

#include "support/contains.hpp"
#include "support/strings.hpp"

namespace cudaload::trace {
namespace {

// Base names, separated by spaces.
struct Lifetime {
  const char* noun;
  const char* makers;
  const char* releasers;
  bool is_given = false;  ///< Whether the maker takes the handle, and does not write it.
};

// Rows with the same releasers are one family.
constexpr const char* graph_releasers = "cuGraphDestroy";
constexpr const char* frees = "cuMemFree cuMemFreeAsync";

// NOLINTNEXTLINE(modernize-avoid-c-arrays): the compiler counts the rows.
constexpr Lifetime lifetimes[] = {
    {"device memory", "cuMemAlloc cuMemAllocPitch", frees},
    {"managed memory", "cuMemAllocManaged", frees},
    {"pooled memory", "cuMemAllocAsync cuMemAllocFromPoolAsync cuMemPoolImportPointer", frees},
    {"mapping of external memory", "cuExternalMemoryGetMappedBuffer", frees},
    {"pinned memory", "cuMemAllocHost cuMemHostAlloc", "cuMemFreeHost"},
    {"registered memory", "cuMemHostRegister", "cuMemHostUnregister", true},
    {"physical memory", "cuMemCreate cuMemImportFromShareableHandle cuMemRetainAllocationHandle",
     "cuMemRelease"},
    {"address range", "cuMemAddressReserve", "cuMemAddressFree"},
    {"multicast object", "cuMulticastCreate", "cuMemRelease"},
    {"another process's memory", "cuIpcOpenMemHandle", "cuIpcCloseMemHandle"},
    {"memory pool", "cuMemPoolCreate cuMemPoolImportFromShareableHandle", "cuMemPoolDestroy"},
    {"array", "cuArrayCreate cuArray3DCreate", "cuArrayDestroy"},
    {"mipmapped array", "cuMipmappedArrayCreate cuExternalMemoryGetMappedMipmappedArray",
     "cuMipmappedArrayDestroy"},
    {"texture object", "cuTexObjectCreate", "cuTexObjectDestroy"},
    {"surface object", "cuSurfObjectCreate", "cuSurfObjectDestroy"},
    {"context", "cuCtxCreate cuGLCtxCreate cuVDPAUCtxCreate", "cuCtxDestroy cuCtxDetach"},
    {"green context", "cuGreenCtxCreate", "cuGreenCtxDestroy"},
    {"primary context of device", "cuDevicePrimaryCtxRetain", "cuDevicePrimaryCtxRelease", true},
    {"stream", "cuStreamCreate cuStreamCreateWithPriority cuGreenCtxStreamCreate",
     "cuStreamDestroy"},
    {"event", "cuEventCreate cuIpcOpenEventHandle cuEventCreateFromEGLSync", "cuEventDestroy"},
    {"module", "cuModuleLoad cuModuleLoadData cuModuleLoadDataEx cuModuleLoadFatBinary",
     "cuModuleUnload"},
    {"library", "cuLibraryLoadData cuLibraryLoadFromFile", "cuLibraryUnload"},
    {"linker", "cuLinkCreate", "cuLinkDestroy"},
    {"graph", "cuGraphCreate cuGraphClone cuStreamEndCapture", graph_releasers},
    {"executable graph",
     "cuGraphInstantiate cuGraphInstantiateWithFlags cuGraphInstantiateWithParams",
     "cuGraphExecDestroy"},
    {"external memory", "cuImportExternalMemory", "cuDestroyExternalMemory"},
    {"external semaphore", "cuImportExternalSemaphore", "cuDestroyExternalSemaphore"},
    {"graphics resource",
     "cuGraphicsGLRegisterBuffer cuGraphicsGLRegisterImage cuGraphicsEGLRegisterImage "
     "cuGraphicsVDPAURegisterVideoSurface cuGraphicsVDPAURegisterOutputSurface "
     "cuGraphicsD3D9RegisterResource cuGraphicsD3D10RegisterResource "
     "cuGraphicsD3D11RegisterResource",
     "cuGraphicsUnregisterResource"},
    {"video decoder", "cuvidCreateDecoder", "cuvidDestroyDecoder"},
    {"video parser", "cuvidCreateVideoParser", "cuvidDestroyVideoParser"},
    {"video source", "cuvidCreateVideoSource cuvidCreateVideoSourceW", "cuvidDestroyVideoSource"},
    {"context lock", "cuvidCtxLockCreate", "cuvidCtxLockDestroy"},
    {"NVML event set", "nvmlEventSetCreate", "nvmlEventSetFree"},
    {"NVML sample", "nvmlGpmSampleAlloc", "nvmlGpmSampleFree"},
};

bool lists(const char* names, const Point& point) {
  return std::string_view(names).find(point.base) != std::string_view::npos &&
         support::contains(support::split(names, " "), std::string_view(point.base));
}

const Field* first_field(const Point& point, Access access) {
  const Field* found = std::find_if(point.fields.begin(), point.fields.end(),
                                    [&](const Field& field) { return field.access == access; });
  return found != point.fields.end() ? found : nullptr;
}

// A family is known by the address of its first row's releasers.
ObjectRole role(const Lifetime& row, const char* noun, const Field* handle) {
  const Lifetime* first = std::find_if(std::begin(lifetimes), &row, [&](const Lifetime& earlier) {
    return std::string_view(earlier.releasers) == row.releasers;
  });
  return handle != nullptr ? ObjectRole{first->releasers, noun, handle} : ObjectRole{};
}

}  // namespace

ObjectRole object_role_of(const Point& point) {
  if (lists("cuStreamBeginCaptureToGraph", point))
    return {graph_releasers, nullptr, &point.fields[1], true};
  for (const Lifetime& row : lifetimes) {
    if (lists(row.makers, point))
      return role(row, row.noun, first_field(point, row.is_given ? Access::value : Access::output));
    if (lists(row.releasers, point)) return role(row, nullptr, first_field(point, Access::value));
  }
  return {};
}

}  // namespace cudaload::trace
