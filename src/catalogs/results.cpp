#include "catalogs/results.hpp"

namespace cudaload::catalogs {

const char* result_name(int code) {
  switch (code) {
#define CUDALOAD_RESULT(name, code) \
  case name:                        \
    return #name;
#include "catalogs/generated/results.inc"
#undef CUDALOAD_RESULT
    default: return nullptr;
  }
}

// There is no default, so the compiler names a code that a new catalog adds.
const char* result_text(int code) {
  switch (static_cast<Code>(code)) {
    case CUDA_SUCCESS: return "no error";
    case CUDA_ERROR_INVALID_VALUE: return "an argument is out of range or null";
    case CUDA_ERROR_OUT_OF_MEMORY: return "not enough memory for the request";
    case CUDA_ERROR_NOT_INITIALIZED: return "the driver is not initialized, or there is none";
    case CUDA_ERROR_DEINITIALIZED: return "the driver has already shut down";
    case CUDA_ERROR_PROFILER_DISABLED: return "profiling is turned off for this run";
    case CUDA_ERROR_PROFILER_NOT_INITIALIZED: return "the profiler has not been set up";
    case CUDA_ERROR_PROFILER_ALREADY_STARTED: return "profiling is already on";
    case CUDA_ERROR_PROFILER_ALREADY_STOPPED: return "profiling is already off";
    case CUDA_ERROR_STUB_LIBRARY: return "the loaded library is a link-time stub, not a driver";
    case CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER:
      return "the installed driver is too old for this call";
    case CUDA_ERROR_DEVICE_UNAVAILABLE: return "the device is reserved or closed to compute work";
    case CUDA_ERROR_MULTICAST_RESOURCE_FULL: return "no multicast resources are left";
    case CUDA_ERROR_NO_DEVICE: return "no usable CUDA device was found";
    case CUDA_ERROR_INVALID_DEVICE: return "there is no device with that number";
    case CUDA_ERROR_DEVICE_NOT_LICENSED: return "the device has no valid virtual GPU licence";
    case CUDA_ERROR_INVALID_IMAGE: return "the module's code is not valid";
    case CUDA_ERROR_INVALID_CONTEXT: return "no context is current, or the given one is not valid";
    case CUDA_ERROR_CONTEXT_ALREADY_CURRENT: return "that context is current already";
    case CUDA_ERROR_MAP_FAILED: return "mapping or registering did not succeed";
    case CUDA_ERROR_UNMAP_FAILED: return "unmapping or unregistering did not succeed";
    case CUDA_ERROR_ARRAY_IS_MAPPED: return "the array is still mapped";
    case CUDA_ERROR_ALREADY_MAPPED: return "the resource has been mapped before";
    case CUDA_ERROR_NO_BINARY_FOR_GPU: return "the module has no code for this GPU";
    case CUDA_ERROR_ALREADY_ACQUIRED: return "the resource has been acquired before";
    case CUDA_ERROR_NOT_MAPPED: return "the resource has to be mapped first";
    case CUDA_ERROR_NOT_MAPPED_AS_ARRAY: return "the mapping cannot be used as an array";
    case CUDA_ERROR_NOT_MAPPED_AS_POINTER: return "the mapping cannot be used through a pointer";
    case CUDA_ERROR_ECC_UNCORRECTABLE: return "device memory has an error that ECC cannot correct";
    case CUDA_ERROR_UNSUPPORTED_LIMIT: return "the device has no such limit";
    case CUDA_ERROR_CONTEXT_ALREADY_IN_USE: return "another thread holds this exclusive context";
    case CUDA_ERROR_PEER_ACCESS_UNSUPPORTED:
      return "these devices cannot reach each other's memory";
    case CUDA_ERROR_INVALID_PTX: return "the PTX did not compile";
    case CUDA_ERROR_INVALID_GRAPHICS_CONTEXT: return "the OpenGL or Direct3D context is not usable";
    case CUDA_ERROR_NVLINK_UNCORRECTABLE: return "NVLink had an error that it cannot correct";
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
      return "the driver cannot find its PTX compiler library";
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION: return "the PTX is newer than the driver";
    case CUDA_ERROR_JIT_COMPILATION_DISABLED: return "compiling PTX at run time is turned off";
    case CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY:
      return "the device does not offer that execution affinity";
    case CUDA_ERROR_UNSUPPORTED_DEVSIDE_SYNC:
      return "the code synchronizes on the device, which is not offered here";
    case CUDA_ERROR_CONTAINED: return "the GPU contained a fault; restart the process";
    case CUDA_ERROR_INSUFFICIENT_LOADER_VERSION:
      return "the driver's loader is too old for the request";
    case CUDA_ERROR_INVALID_SOURCE: return "the kernel source is not valid";
    case CUDA_ERROR_FILE_NOT_FOUND: return "there is no such file";
    case CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND: return "a shared object lacks a symbol";
    case CUDA_ERROR_SHARED_OBJECT_INIT_FAILED: return "a shared object did not initialize";
    case CUDA_ERROR_OPERATING_SYSTEM: return "a call to the operating system failed";
    case CUDA_ERROR_INVALID_HANDLE: return "a stream, event or other handle is not valid";
    case CUDA_ERROR_ILLEGAL_STATE: return "the object's state does not allow this call";
    case CUDA_ERROR_LOSSY_QUERY: return "the answer would leave out information that matters";
    case CUDA_ERROR_NOT_FOUND: return "nothing has that name";
    case CUDA_ERROR_NOT_READY: return "earlier work has not finished yet";
    case CUDA_ERROR_ILLEGAL_ADDRESS: return "a kernel used an invalid address; restart the process";
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
      return "the launch needs more registers or arguments than are available";
    case CUDA_ERROR_LAUNCH_TIMEOUT:
      return "a kernel ran past the watchdog's limit; restart the process";
    case CUDA_ERROR_LAUNCH_INCOMPATIBLE_TEXTURING: return "the kernel mixes texturing modes";
    case CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED: return "peer access is on already";
    case CUDA_ERROR_PEER_ACCESS_NOT_ENABLED: return "peer access is not on";
    case CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE: return "the primary context is in use already";
    case CUDA_ERROR_CONTEXT_IS_DESTROYED: return "the current context no longer exists";
    case CUDA_ERROR_ASSERT: return "an assertion failed in a kernel; restart the process";
    case CUDA_ERROR_TOO_MANY_PEERS: return "the device cannot take another peer";
    case CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED:
      return "part of that host memory is registered already";
    case CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED: return "that host memory was never registered";
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
      return "a kernel overran or damaged its stack; restart the process";
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
      return "a kernel ran an invalid instruction; restart the process";
    case CUDA_ERROR_MISALIGNED_ADDRESS:
      return "a kernel used a misaligned address; restart the process";
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
      return "a kernel used the wrong address space; restart the process";
    case CUDA_ERROR_INVALID_PC: return "a kernel jumped to an invalid address; restart the process";
    case CUDA_ERROR_LAUNCH_FAILED: return "a kernel faulted; restart the process";
    case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE:
      return "the cooperative launch has more blocks than can run at once";
    case CUDA_ERROR_TENSOR_MEMORY_LEAK:
      return "a kernel ended without freeing tensor memory; restart the process";
    case CUDA_ERROR_NOT_PERMITTED: return "this is not allowed here";
    case CUDA_ERROR_NOT_SUPPORTED: return "the driver or device does not offer this";
    case CUDA_ERROR_SYSTEM_NOT_READY: return "a service that the GPUs need is not running";
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
      return "the driver library does not match the kernel module";
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
      return "this GPU cannot use a forward-compatibility driver";
    case CUDA_ERROR_MPS_CONNECTION_FAILED: return "the MPS daemon cannot be reached";
    case CUDA_ERROR_MPS_RPC_FAILURE: return "a request to the MPS server failed";
    case CUDA_ERROR_MPS_SERVER_NOT_READY: return "the MPS server is not taking clients yet";
    case CUDA_ERROR_MPS_MAX_CLIENTS_REACHED: return "the MPS server has no room for another client";
    case CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED:
      return "the MPS server has no room for another connection";
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
      return "the MPS server ended this client; restart the process";
    case CUDA_ERROR_CDP_NOT_SUPPORTED:
      return "dynamic parallelism is not available in this configuration";
    case CUDA_ERROR_CDP_VERSION_MISMATCH:
      return "the code mixes two versions of dynamic parallelism";
    case CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED:
      return "this is not allowed while a stream is being captured";
    case CUDA_ERROR_STREAM_CAPTURE_INVALIDATED: return "an earlier error spoiled the capture";
    case CUDA_ERROR_STREAM_CAPTURE_MERGE: return "this would join two separate captures";
    case CUDA_ERROR_STREAM_CAPTURE_UNMATCHED: return "the capture began on another stream";
    case CUDA_ERROR_STREAM_CAPTURE_UNJOINED: return "a forked stream has not rejoined the capture";
    case CUDA_ERROR_STREAM_CAPTURE_ISOLATION:
      return "this would depend on work outside the capture";
    case CUDA_ERROR_STREAM_CAPTURE_IMPLICIT: return "the legacy stream would depend on a capture";
    case CUDA_ERROR_CAPTURED_EVENT: return "the event was last recorded inside a capture";
    case CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD:
      return "the capture must end on the thread that began it";
    case CUDA_ERROR_TIMEOUT: return "the wait ran out of time";
    case CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE:
      return "the graph changed too much to be updated in place";
    case CUDA_ERROR_EXTERNAL_DEVICE:
      return "a device outside CUDA reported a failure; restart the process";
    case CUDA_ERROR_INVALID_CLUSTER_SIZE: return "the launch's cluster size is not valid";
    case CUDA_ERROR_FUNCTION_NOT_LOADED: return "the function has to be loaded first";
    case CUDA_ERROR_INVALID_RESOURCE_TYPE: return "a resource is of the wrong type for this call";
    case CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION: return "the resources do not suit this call";
    case CUDA_ERROR_KEY_ROTATION: return "rotating the encryption keys failed";
    case CUDA_ERROR_STREAM_DETACHED: return "the stream has lost its context";
    case CUDA_ERROR_GRAPH_RECAPTURE_FAILURE: return "capturing into the existing graph failed";
    case CUDA_ERROR_FABRIC_NOT_READY: return "the GPU fabric is not ready";
    case CUDA_ERROR_UNKNOWN: return "the driver failed without saying why";
  }
  return nullptr;
}

}  // namespace cudaload::catalogs
