// The Vulkan side of the interop tests: it exports memory and semaphores, and uses them.
#pragma once

#include <cuda.h>
#include <vulkan/vulkan.h>

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <cstring>
#include <functional>
#include <vector>

#include "support/hardware.hpp"

namespace test {

// A Vulkan structure with only its type set.
template <typename Info>
Info tagged(VkStructureType type) {
  Info info{};
  info.sType = type;
  return info;
}
#define TAGGED(Info, TYPE) test::tagged<Info>(VK_STRUCTURE_TYPE_##TYPE)

class VulkanExporter {
 public:
  struct Exported {
    int descriptor = -1;
    std::size_t size = 0;
  };
  struct Buffer : Exported {
    VkBuffer handle = VK_NULL_HANDLE;
  };
  struct Image : Exported {
    VkImage handle = VK_NULL_HANDLE;
  };
  struct Semaphore {
    VkSemaphore handle = VK_NULL_HANDLE;
    int descriptor = -1;
    std::uint64_t value = 0;  ///< What a timeline is to reach next.
  };

  /// The test cannot run if Vulkan has none of NVIDIA's GPUs.
  explicit VulkanExporter(CUdevice gpu) {
    auto application = TAGGED(VkApplicationInfo, APPLICATION_INFO);
    application.apiVersion = VK_API_VERSION_1_2;
    auto info = TAGGED(VkInstanceCreateInfo, INSTANCE_CREATE_INFO);
    info.pApplicationInfo = &application;
    if (vkCreateInstance(&info, nullptr, &instance_) != VK_SUCCESS)
      cannot_run("Vulkan has no driver.");
    const std::vector<VkPhysicalDevice> candidates = nvidia_devices();
    if (candidates.empty()) {
      vkDestroyInstance(instance_, nullptr);
      cannot_run("Vulkan lists no GPU of NVIDIA's.");
    }
    physical_ = find(gpu, candidates);
    if (physical_ == VK_NULL_HANDLE) FAIL("None of Vulkan's GPUs has the CUDA device's UUID.");
    open_device();
  }
  ~VulkanExporter() {
    vkDeviceWaitIdle(device_);
    for (auto step = clean_up_.rbegin(); step != clean_up_.rend(); ++step) (*step)();
    vkDestroyDevice(device_, nullptr);
    vkDestroyInstance(instance_, nullptr);
  }
  VulkanExporter(const VulkanExporter&) = delete;
  VulkanExporter& operator=(const VulkanExporter&) = delete;

  Buffer buffer(std::size_t bytes) {
    auto external = TAGGED(VkExternalMemoryBufferCreateInfo, EXTERNAL_MEMORY_BUFFER_CREATE_INFO);
    external.handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    auto info = TAGGED(VkBufferCreateInfo, BUFFER_CREATE_INFO);
    info.pNext = &external;
    info.size = bytes;
    info.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    Buffer made;
    made.handle = create(vkCreateBuffer, vkDestroyBuffer, info);
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(device_, made.handle, &needs);
    REQUIRE(vkBindBufferMemory(device_, made.handle, allocate(needs, nullptr, made), 0) ==
            VK_SUCCESS);
    return made;
  }

  /// A square of 32-bit numbers, with memory dedicated to it.
  Image image(std::uint32_t side) {
    auto external = TAGGED(VkExternalMemoryImageCreateInfo, EXTERNAL_MEMORY_IMAGE_CREATE_INFO);
    external.handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    auto info = TAGGED(VkImageCreateInfo, IMAGE_CREATE_INFO);
    info.pNext = &external;
    info.imageType = VK_IMAGE_TYPE_2D;
    info.format = VK_FORMAT_R32_UINT;
    info.extent = {side, side, 1};
    info.mipLevels = info.arrayLayers = 1;
    info.samples = VK_SAMPLE_COUNT_1_BIT;
    info.usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
    Image made;
    made.handle = create(vkCreateImage, vkDestroyImage, info);
    VkMemoryRequirements needs{};
    vkGetImageMemoryRequirements(device_, made.handle, &needs);
    auto dedicated = TAGGED(VkMemoryDedicatedAllocateInfo, MEMORY_DEDICATED_ALLOCATE_INFO);
    dedicated.image = made.handle;
    REQUIRE(vkBindImageMemory(device_, made.handle, allocate(needs, &dedicated, made), 0) ==
            VK_SUCCESS);
    return made;
  }

  Semaphore semaphore(bool timeline) {
    auto type = TAGGED(VkSemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO);
    type.semaphoreType = timeline ? VK_SEMAPHORE_TYPE_TIMELINE : VK_SEMAPHORE_TYPE_BINARY;
    auto exported = TAGGED(VkExportSemaphoreCreateInfo, EXPORT_SEMAPHORE_CREATE_INFO);
    exported.pNext = &type;
    exported.handleTypes = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
    auto info = TAGGED(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO);
    info.pNext = &exported;
    auto get = TAGGED(VkSemaphoreGetFdInfoKHR, SEMAPHORE_GET_FD_INFO_KHR);
    get.semaphore = create(vkCreateSemaphore, vkDestroySemaphore, info);
    get.handleType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
    return {get.semaphore, descriptor("vkGetSemaphoreFdKHR", get)};
  }

  /// Runs the recorded commands between a wait and a signal, either of which may be null.
  void submit(const std::function<void(VkCommandBuffer)>& record, const Semaphore* wait,
              const Semaphore* signal) {
    auto allocation = TAGGED(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO);
    allocation.commandPool = pool_;
    allocation.commandBufferCount = 1;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    REQUIRE(vkAllocateCommandBuffers(device_, &allocation, &commands) == VK_SUCCESS);
    const auto begin = TAGGED(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO);
    vkBeginCommandBuffer(commands, &begin);
    record(commands);
    vkEndCommandBuffer(commands);

    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    auto values = TAGGED(VkTimelineSemaphoreSubmitInfo, TIMELINE_SEMAPHORE_SUBMIT_INFO);
    auto info = TAGGED(VkSubmitInfo, SUBMIT_INFO);
    info.pNext = &values;
    info.commandBufferCount = 1;
    info.pCommandBuffers = &commands;
    if (wait != nullptr) {
      info.waitSemaphoreCount = values.waitSemaphoreValueCount = 1;
      info.pWaitSemaphores = &wait->handle;
      info.pWaitDstStageMask = &stage;
      values.pWaitSemaphoreValues = &wait->value;
    }
    if (signal != nullptr) {
      info.signalSemaphoreCount = values.signalSemaphoreValueCount = 1;
      info.pSignalSemaphores = &signal->handle;
      values.pSignalSemaphoreValues = &signal->value;
    }
    REQUIRE(vkQueueSubmit(queue_, 1, &info, VK_NULL_HANDLE) == VK_SUCCESS);
  }

  void finish() { REQUIRE(vkQueueWaitIdle(queue_) == VK_SUCCESS); }

 private:
  [[nodiscard]] std::vector<VkPhysicalDevice> nvidia_devices() const {
    constexpr std::uint32_t nvidia = 0x10de;
    std::array<VkPhysicalDevice, 64> all{};
    std::uint32_t count = all.size();
    vkEnumeratePhysicalDevices(instance_, &count, all.data());
    std::vector<VkPhysicalDevice> found;
    for (VkPhysicalDevice each : all) {
      if (each == VK_NULL_HANDLE) break;
      VkPhysicalDeviceProperties properties{};
      vkGetPhysicalDeviceProperties(each, &properties);
      if (properties.vendorID == nvidia) found.push_back(each);
    }
    return found;
  }

  static VkPhysicalDevice find(CUdevice gpu, const std::vector<VkPhysicalDevice>& candidates) {
    CUuuid wanted{};
    REQUIRE(cuDeviceGetUuid(&wanted, gpu) == CUDA_SUCCESS);
    for (VkPhysicalDevice each : candidates) {
      auto id = TAGGED(VkPhysicalDeviceIDProperties, PHYSICAL_DEVICE_ID_PROPERTIES);
      auto properties = TAGGED(VkPhysicalDeviceProperties2, PHYSICAL_DEVICE_PROPERTIES_2);
      properties.pNext = &id;
      vkGetPhysicalDeviceProperties2(each, &properties);
      if (std::memcmp(id.deviceUUID, wanted.bytes, VK_UUID_SIZE) == 0) return each;
    }
    return VK_NULL_HANDLE;
  }

  // NVIDIA's first family of queues can do everything.
  void open_device() {
    const float priority = 1;
    auto queue = TAGGED(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO);
    queue.queueCount = 1;
    queue.pQueuePriorities = &priority;
    auto features = TAGGED(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    features.timelineSemaphore = VK_TRUE;
    const std::array extensions = {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
                                   VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
    auto info = TAGGED(VkDeviceCreateInfo, DEVICE_CREATE_INFO);
    info.pNext = &features;
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &queue;
    info.enabledExtensionCount = extensions.size();
    info.ppEnabledExtensionNames = extensions.data();
    REQUIRE(vkCreateDevice(physical_, &info, nullptr, &device_) == VK_SUCCESS);
    vkGetDeviceQueue(device_, 0, 0, &queue_);
    pool_ = create(vkCreateCommandPool, vkDestroyCommandPool,
                   TAGGED(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO));
  }

  template <typename Handle, typename Info>
  Handle create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle = VK_NULL_HANDLE;
    REQUIRE(make(device_, &info, nullptr, &handle) == VK_SUCCESS);
    clean_up_.emplace_back([this, destroy, handle] { destroy(device_, handle, nullptr); });
    return handle;
  }

  template <typename Info>
  int descriptor(const char* function, const Info& info) {
    const auto get = reinterpret_cast<VkResult (*)(VkDevice, const Info*, int*)>(
        vkGetDeviceProcAddr(device_, function));
    int result = -1;
    REQUIRE(get(device_, &info, &result) == VK_SUCCESS);
    return result;
  }

  VkDeviceMemory allocate(const VkMemoryRequirements& needs, const void* more, Exported& result) {
    auto exported = TAGGED(VkExportMemoryAllocateInfo, EXPORT_MEMORY_ALLOCATE_INFO);
    exported.pNext = more;
    exported.handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    auto info = TAGGED(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO);
    info.pNext = &exported;
    info.allocationSize = needs.size;
    VkPhysicalDeviceMemoryProperties kinds{};
    vkGetPhysicalDeviceMemoryProperties(physical_, &kinds);
    for (auto& i = info.memoryTypeIndex; i < kinds.memoryTypeCount; ++i) {
      if ((needs.memoryTypeBits >> i & 1U) != 0 &&
          (kinds.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0) {
        break;
      }
    }
    auto get = TAGGED(VkMemoryGetFdInfoKHR, MEMORY_GET_FD_INFO_KHR);
    get.memory = create(vkAllocateMemory, vkFreeMemory, info);
    get.handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    result = {descriptor("vkGetMemoryFdKHR", get), needs.size};
    return get.memory;
  }

  VkInstance instance_ = VK_NULL_HANDLE;
  VkPhysicalDevice physical_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  std::vector<std::function<void()>> clean_up_;
};

}  // namespace test
