#include "sim/model/devices.hpp"

#include <algorithm>

#include "sim/model/findings.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/names.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::model {
namespace {

constexpr std::size_t default_capacity = std::size_t{16} << 30U;
constexpr PciAddress pci_attributes{CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID,
                                    CU_DEVICE_ATTRIBUTE_PCI_BUS_ID,
                                    CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID};

// All others are zero, which for a feature says that the device lacks it.
std::map<int, int> default_attributes() {
#define CUDALOAD_HAS(name, value) \
  { CU_DEVICE_ATTRIBUTE_##name, value }
  return {CUDALOAD_HAS(MAX_THREADS_PER_BLOCK, 1024),
          CUDALOAD_HAS(MAX_BLOCK_DIM_X, 1024),
          CUDALOAD_HAS(MAX_BLOCK_DIM_Y, 1024),
          CUDALOAD_HAS(MAX_BLOCK_DIM_Z, 64),
          CUDALOAD_HAS(MAX_GRID_DIM_X, INT32_MAX),
          CUDALOAD_HAS(MAX_GRID_DIM_Y, 65535),
          CUDALOAD_HAS(MAX_GRID_DIM_Z, 65535),
          CUDALOAD_HAS(MAX_SHARED_MEMORY_PER_BLOCK, 49152),
          CUDALOAD_HAS(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 232448),
          CUDALOAD_HAS(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 233472),
          CUDALOAD_HAS(TOTAL_CONSTANT_MEMORY, 65536),
          CUDALOAD_HAS(WARP_SIZE, 32),
          CUDALOAD_HAS(MAX_PITCH, INT32_MAX),
          CUDALOAD_HAS(MAX_REGISTERS_PER_BLOCK, 65536),
          CUDALOAD_HAS(MAX_REGISTERS_PER_MULTIPROCESSOR, 65536),
          CUDALOAD_HAS(MAX_THREADS_PER_MULTIPROCESSOR, 2048),
          CUDALOAD_HAS(MAX_BLOCKS_PER_MULTIPROCESSOR, 32),
          CUDALOAD_HAS(MULTIPROCESSOR_COUNT, 16),
          CUDALOAD_HAS(CLOCK_RATE, 1'000'000),
          CUDALOAD_HAS(MEMORY_CLOCK_RATE, 1'000'000),
          CUDALOAD_HAS(GLOBAL_MEMORY_BUS_WIDTH, 256),
          CUDALOAD_HAS(L2_CACHE_SIZE, 4'194'304),
          CUDALOAD_HAS(SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, 2),
          CUDALOAD_HAS(TEXTURE_ALIGNMENT, 512),
          CUDALOAD_HAS(TEXTURE_PITCH_ALIGNMENT, 32),
          CUDALOAD_HAS(SURFACE_ALIGNMENT, 512),
          CUDALOAD_HAS(MAXIMUM_TEXTURE1D_WIDTH, 131072),
          CUDALOAD_HAS(MAXIMUM_TEXTURE2D_WIDTH, 131072),
          CUDALOAD_HAS(MAXIMUM_TEXTURE2D_HEIGHT, 65536),
          CUDALOAD_HAS(MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH, 32768),
          CUDALOAD_HAS(MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH, 32768),
          CUDALOAD_HAS(MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT, 32768),
          CUDALOAD_HAS(MAXIMUM_TEXTURE3D_WIDTH, 16384),
          CUDALOAD_HAS(MAXIMUM_TEXTURE3D_HEIGHT, 16384),
          CUDALOAD_HAS(MAXIMUM_TEXTURE3D_DEPTH, 16384),
          CUDALOAD_HAS(COOPERATIVE_LAUNCH, 1),
          CUDALOAD_HAS(GPU_OVERLAP, 1),
          CUDALOAD_HAS(ASYNC_ENGINE_COUNT, 2),
          CUDALOAD_HAS(CONCURRENT_KERNELS, 1),
          CUDALOAD_HAS(STREAM_PRIORITIES_SUPPORTED, 1),
          CUDALOAD_HAS(UNIFIED_ADDRESSING, 1),
          CUDALOAD_HAS(CAN_MAP_HOST_MEMORY, 1),
          CUDALOAD_HAS(HOST_REGISTER_SUPPORTED, 1),
          CUDALOAD_HAS(CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, 1),
          CUDALOAD_HAS(MANAGED_MEMORY, 1),
          CUDALOAD_HAS(CONCURRENT_MANAGED_ACCESS, 1),
          CUDALOAD_HAS(VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 1),
          CUDALOAD_HAS(MEMORY_POOLS_SUPPORTED, 1)};
#undef CUDALOAD_HAS
}

bool is_given(const char* text) { return text != nullptr && !support::trim(text).empty(); }

std::array<unsigned char, 16> parse_uuid(std::string_view text) {
  std::string digits = support::lower_case(support::trim(text));
  if (support::starts_with(digits, "gpu-")) digits.erase(0, 4);
  digits.erase(std::remove(digits.begin(), digits.end(), '-'), digits.end());
  std::array<unsigned char, 16> uuid{};
  demand(digits.size() == 2 * uuid.size() &&
             digits.find_first_not_of("0123456789abcdef") == std::string::npos,
         "{} is not a UUID, which has 32 hexadecimal digits.", support::quoted(text));
  for (std::size_t i = 0; i < uuid.size(); ++i) {
    uuid[i] = static_cast<unsigned char>(parse_number(digits.substr(2 * i, 2), 16).value_or(0));
  }
  return uuid;
}

Ref<Device> make_device(State& state, int ordinal, const cudaload_sim_device& description) {
  demand(description.major >= 0 && description.minor >= 0 && description.minor <= 9 &&
             description.major <= 99 && (description.major != 0 || description.minor == 0),
         "{}.{} is not a compute capability.", description.major, description.minor);
  for (const std::size_t word : description.reserved) {
    demand(word == 0, "A device's reserved members must be zero.");
  }
  auto device = std::make_shared<Device>();
  device->ordinal = ordinal;
  device->name = is_given(description.name) ? description.name : "cudaload simulated GPU";
  device->capacity = description.memory_bytes != 0 ? description.memory_bytes : default_capacity;
  device->primary_handle = new_handle(state);
  device->attributes = default_attributes();
  device->attributes[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] =
      description.major != 0 ? description.major : 9;
  device->attributes[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = description.minor;

  // The first digits differ, so that a short prefix names one device.
  const auto low = static_cast<unsigned char>(ordinal % 256);
  const auto high = static_cast<unsigned char>(ordinal / 256);
  device->uuid = {0x51, 0xc0, high, low, 'c', 'u', 'd', 'a',
                  'l',  'o',  'a',  'd', '-', 's', 'i', 'm'};
  if (is_given(description.uuid)) device->uuid = parse_uuid(description.uuid);

  PciAddress address{(ordinal + 1) / 256, (ordinal + 1) % 256, 0};
  if (is_given(description.pci_bus_id)) {
    const auto parsed = parse_pci_address(description.pci_bus_id);
    demand(parsed.has_value(), "{} is not a PCI id. Write it as 0000:3b:00.0.",
           support::quoted(description.pci_bus_id));
    address = parsed.value_or(address);
  }
  for (std::size_t i = 0; i < address.size(); ++i)
    device->attributes[pci_attributes[i]] = address[i];
  return device;
}

}  // namespace

void replace_devices(State& state, const std::vector<cudaload_sim_device>& descriptions) {
  const auto in_use = select(
      state, [](const Object& object) { return object.type != Type::pool || object.can_leak; });
  if (!in_use.empty()) demand(false, "The devices cannot change while {} is alive.", *in_use[0]);
  std::vector<Ref<Device>> devices;
  std::set<PciAddress> addresses;
  for (const cudaload_sim_device& description : descriptions) {
    devices.push_back(make_device(state, static_cast<int>(devices.size()), description));
    demand(addresses.insert(pci_address(*devices.back())).second,
           "Device {} has the PCI id of an earlier one.", devices.back()->ordinal);
  }
  end_all(state, "cudaload_sim_set_devices");
  state.devices = std::move(devices);
  if (state.devices.empty()) state.initialized = false;
}

std::optional<PciAddress> parse_pci_address(std::string_view text) {
  if (const std::size_t dot = text.find('.'); dot != std::string_view::npos) {
    if (!parse_number(text.substr(dot + 1), 16)) return std::nullopt;
    text = text.substr(0, dot);
  }
  constexpr std::array<std::size_t, 3> limits{INT32_MAX, 0xff, 0x1f};
  const auto colons = std::count(text.begin(), text.end(), ':');
  if (colons != 1 && colons != 2) return std::nullopt;
  PciAddress address{};
  for (std::size_t i = colons == 1 ? 1 : 0; i < address.size(); ++i) {
    const auto number = parse_number(support::take_until(text, ":"), 16);
    if (!number || *number > limits[i]) return std::nullopt;
    address[i] = static_cast<int>(*number);
  }
  return address;
}

PciAddress pci_address(const Device& device) {
  PciAddress address = pci_attributes;
  for (int& part : address) part = device.attribute(part);
  return address;
}

}  // namespace cudaload::sim::model
