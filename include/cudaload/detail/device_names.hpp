// Reads the ways in which people name a device.
#pragma once

#include <cstdlib>
#include <cstring>
#include <cudaload/device.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

CUDALOAD_LOCAL constexpr bool is_blank(char c) noexcept {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

// In lower case, and without surrounding spaces or any of `dropped`.
CUDALOAD_LOCAL inline std::string squeeze(std::string_view text, const char* dropped) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  std::string result;
  for (const char c : text) {
    const char lower = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    if (c == '\0' || std::strchr(dropped, c) == nullptr) result += lower;
  }
  return result;
}

CUDALOAD_LOCAL inline bool skip(std::string_view& text, std::string_view prefix) noexcept {
  if (text.size() < prefix.size() || std::string_view(text.data(), prefix.size()) != prefix)
    return false;
  text.remove_prefix(prefix.size());
  return true;
}

constexpr const char* hex_digits = "0123456789abcdef";

// Reads 1 to 8 digits from the end part of a string, which a zero follows.
CUDALOAD_LOCAL inline bool read_number(std::string_view& text, int base,
                                       unsigned long& number) noexcept {
  const std::size_t digits = std::strspn(text.data(), base == 10 ? "0123456789" : hex_digits);
  if (digits == 0 || digits > 8) return false;
  number = std::strtoul(text.data(), nullptr, base);
  text.remove_prefix(digits);
  return true;
}

using PciAddress = std::array<unsigned long, 4>;

// [domain:]bus:device[.function]
CUDALOAD_LOCAL inline bool read_pci_address(const std::string& id, PciAddress& address) noexcept {
  std::string_view text = id;
  address = {};
  if (!read_number(text, 16, address[1]) || !skip(text, ":") || !read_number(text, 16, address[2]))
    return false;
  if (skip(text, ":")) {
    address = {address[1], address[2], 0, 0};
    if (!read_number(text, 16, address[2])) return false;
  }
  return (!skip(text, ".") || read_number(text, 16, address[3])) && text.empty();
}

class DeviceName {
 public:
  CUDALOAD_LOCAL explicit DeviceName(std::string_view name) {
    const std::string plain = squeeze(name, "");
    std::string_view rest = plain;
    skip(rest, "cuda:");
    if (read_number(rest, 10, index_) && rest.empty()) {
      kind_ = Kind::index;
    } else if (read_pci_address(plain, address_)) {
      kind_ = Kind::pci;
    } else {
      const std::string joined = squeeze(name, "-");
      rest = joined;
      const bool marked = skip(rest, "gpu") || skip(rest, "mig");
      const bool digits = !rest.empty() && std::strspn(rest.data(), hex_digits) == rest.size();
      if (digits && (marked || rest.size() == 32)) kind_ = Kind::uuid;
      uuid_start_ = join({"gpu", rest});
    }
  }

  DeviceName(const DeviceName&) = delete;
  DeviceName& operator=(const DeviceName&) = delete;
  CUDALOAD_LOCAL ~DeviceName() = default;

  [[nodiscard]] CUDALOAD_LOCAL bool valid() const noexcept { return kind_ != Kind::invalid; }

  [[nodiscard]] CUDALOAD_LOCAL bool matches(Device device, Caller caller) const {
    if (kind_ == Kind::index) return index_ == static_cast<unsigned long>(device.get());
    if (kind_ == Kind::pci) {
      PciAddress address{};
      return read_pci_address(squeeze(device.pci_bus_id(caller), ""), address) &&
             std::memcmp(&address, &address_, sizeof address) == 0;
    }
    const std::string uuid = squeeze(device.uuid(caller), "-");
    std::string_view rest = uuid;
    return kind_ == Kind::uuid && skip(rest, uuid_start_);
  }

 private:
  enum class Kind { invalid, index, pci, uuid };
  Kind kind_ = Kind::invalid;
  unsigned long index_ = 0;
  PciAddress address_{};
  std::string uuid_start_;
};

// Only making a context tells whether another process has a device in exclusive mode.
CUDALOAD_LOCAL inline bool is_taken(Device device) noexcept {
  CUcontext context = nullptr;
  const CUresult result = cuDevicePrimaryCtxRetain(&context, device);
  if (result == CUDA_SUCCESS) cuDevicePrimaryCtxRelease(device);
  return result == CUDA_ERROR_DEVICE_UNAVAILABLE || result == CUDA_ERROR_INVALID_DEVICE;
}

CUDALOAD_LOCAL inline std::string list_devices(Caller caller) {
  std::string text{" The devices are:"};
  for (const Device device : devices(caller)) {
    const DeviceProperties is = device.properties(caller);
    text += detail::join({"\n  ", device.get(), ": ", is.name, ", sm_", is.compute_capability, ", ",
                          is.total_memory >> 20U, " MiB, ", is.pci_bus_id, ", ", is.uuid,
                          is.prohibited ? ", in the compute mode \"prohibited\"" : "",
                          is.exclusive ? ", in the compute mode \"exclusive process\"" : ""});
  }
  return text;
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
