#include "platform/stack.hpp"

#include "platform/windows/win32.hpp"

namespace cudaload::platform {

std::vector<std::uintptr_t> callers(std::size_t most) {
  std::vector<std::uintptr_t> addresses(most);
  addresses.resize(RtlCaptureStackBackTrace(0, static_cast<DWORD>(most),
                                            reinterpret_cast<void**>(addresses.data()), nullptr));
  return addresses;
}

// Functions' names are in files of their own, which only a debugger reads.
std::vector<Place> places_of(const std::vector<std::uintptr_t>& addresses) {
  std::vector<Place> places(addresses.size());
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    const std::uintptr_t call = addresses[i] - 1;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    HMODULE module = module_holding(reinterpret_cast<const void*>(call));
    if (module == nullptr) continue;
    places[i].module = file_of(module);
    places[i].offset = call - reinterpret_cast<std::uintptr_t>(module);
  }
  return places;
}

}  // namespace cudaload::platform
