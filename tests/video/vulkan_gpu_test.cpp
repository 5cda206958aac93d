// External memory and semaphores, with Vulkan as the exporter.
#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <cudaload/graphics.hpp>
#include <cudaload/raii.hpp>
#include <thread>

#include "support/gpu.hpp"
#include "video/helpers.hpp"
#include "video/vulkan_exporter.hpp"

using namespace cudaload;

namespace {

struct WithVulkan {
  Status status = test::require_gpu();
  CurrentContext context{find_device("0")};
  test::VulkanExporter vulkan{Device::current()};

  template <typename Memory>
  static bool all_are(std::uint32_t value, const Memory& memory, std::size_t count) {
    std::vector<std::uint32_t> values(count);
    copy(values, memory);
    return values == std::vector(count, value);
  }
};

}  // namespace

TEST_CASE_METHOD(WithVulkan, "An imported buffer shows the exporter's bytes", "[gpu]") {
  constexpr std::size_t half = 1U << 16U;
  const auto exported = vulkan.buffer(2 * half);
  vulkan.submit(
      [&](VkCommandBuffer commands) {
        vkCmdFillBuffer(commands, exported.handle, 0, half, 0x11223344);
        vkCmdFillBuffer(commands, exported.handle, half, half, 0x55667788);
      },
      nullptr, nullptr);
  vulkan.finish();
  auto memory = graphics::ExternalMemory::from_fd(exported.descriptor, exported.size);
  auto first = memory.buffer<std::uint32_t>(half / 4);
  auto second = memory.buffer<std::uint32_t>(half / 4, half);
  CHECK_THROWS_AS(memory.buffer(exported.size, half), Error);
  memory.close();
  CHECK(all_are(0x11223344, first, half / 4));
  CHECK(all_are(0x55667788, second, half / 4));
  CHECK((first.close() && second.close()));
  CHECK_THROWS_AS(graphics::ExternalMemory::from_fd(-1, half), Error);
}

TEST_CASE_METHOD(WithVulkan, "An imported image shows the exporter's pixels", "[gpu]") {
  constexpr std::uint32_t side = 128;
  const auto exported = vulkan.image(side);
  vulkan.submit(
      [&](VkCommandBuffer commands) {
        auto barrier = TAGGED(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER);
        barrier.dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT;
        barrier.newLayout = VK_IMAGE_LAYOUT_GENERAL;
        barrier.image = exported.handle;
        barrier.subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                             VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1,
                             &barrier);
        VkClearColorValue colour{};
        colour.uint32[0] = 77;
        vkCmdClearColorImage(commands, exported.handle, barrier.newLayout, &colour, 1,
                             &barrier.subresourceRange);
      },
      nullptr, nullptr);
  vulkan.finish();
  const auto image = graphics::ExternalMemory::from_fd(exported.descriptor, exported.size, true)
                         .mipmapped_array(array_of<std::uint32_t>(side, side));
  CHECK(all_are(77, image.level(0), std::size_t{side} * side));
}

TEST_CASE_METHOD(WithVulkan, "Semaphores order work between Vulkan and CUDA", "[gpu]") {
  const bool timeline = GENERATE(false, true);
  constexpr std::size_t half = 1U << 16U;
  const auto exported = vulkan.buffer(2 * half);
  const auto memory = graphics::ExternalMemory::from_fd(exported.descriptor, exported.size);
  const auto words = memory.buffer<std::uint32_t>(half / 2);
  auto written = vulkan.semaphore(timeline);
  auto copied = vulkan.semaphore(timeline);
  written.value = copied.value = timeline ? 5 : 0;
  const auto to_vulkan = graphics::ExternalSemaphore::from_fd(written.descriptor, timeline);
  const auto to_cuda = graphics::ExternalSemaphore::from_fd(copied.descriptor, timeline);

  // CUDA is held back, so that without either semaphore the result would be read too early.
  const Stream writer(CU_STREAM_NON_BLOCKING);
  const Stream reader(CU_STREAM_NON_BLOCKING);
  fill(words, 0U);
  context.context().synchronize();
  writer.launch_host_function([] { std::this_thread::sleep_for(std::chrono::milliseconds(100)); });
  fill(words.first(half / 4), 42U, writer);
  to_vulkan.signal(writer, written.value);
  const VkBufferCopy region{0, half, half};
  vulkan.submit(
      [&](VkCommandBuffer commands) {
        vkCmdCopyBuffer(commands, exported.handle, exported.handle, 1, &region);
      },
      &written, &copied);
  to_cuda.wait(reader, copied.value);
  reader.synchronize();
  CHECK(all_are(42, words.subspan(half / 4), half / 4));
  writer.synchronize();
}
