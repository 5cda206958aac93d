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
  constexpr DWORD by_address =
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  std::vector<Place> places(addresses.size());
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    const std::uintptr_t call = addresses[i] - 1;
    HMODULE module = nullptr;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (GetModuleHandleExW(by_address, reinterpret_cast<LPCWSTR>(call), &module) == 0) continue;
    places[i].module = text_from([module](wchar_t* buffer, DWORD capacity) {
      return GetModuleFileNameW(module, buffer, capacity);
    });
    places[i].offset = call - reinterpret_cast<std::uintptr_t>(module);
  }
  return places;
}

}  // namespace cudaload::platform
