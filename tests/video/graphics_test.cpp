// The graphics owners, on the fake driver.
#include <cudaload/graphics.hpp>
#include <thread>

#include "video/on_fake.hpp"

using namespace cudaload;
using test::says;

TEST_CASE("A mapping ends with its scope, and keeps its resource and stream alive") {
  test::on_fake([](fake::State& state) {
    auto resource = graphics::Resource::gl_buffer(1, CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY);
    CHECK(state.register_flags == CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY);
    {
      const graphics::Mapping brief(resource);
      CHECK(brief.buffer<float>().size() == fake::buffer_bytes / 4);
    }
    graphics::Mapping mapping(resource, Stream());
    CHECK_THAT(test::error_of([&] { (void)graphics::Mapping(resource); }), says("(208)"));
    using Three = std::array<char, 3>;
    CHECK_THAT(test::error_of([&] { (void)mapping.buffer<Three>(); }), says("not whole"));
    resource = graphics::Resource::adopt(resource.release());
    mapping = {};
    mapping = graphics::Mapping(resource, Stream());
    resource.close();
    CHECK(state.live.size() == 2);
  });
}

TEST_CASE("A mapping that ends during a capture is left to the thread that ended it") {
  test::on_fake([](fake::State& state) {
    const auto resource = graphics::Resource::gl_buffer(1);
    graphics::Mapping mapping(resource);
    state.is_capturing = true;
    mapping = {};
    state.is_capturing = false;
    std::thread(cudaload_capture_catch_up).join();
    CHECK(state.calls["cuGraphicsUnmapResources"] == 0);
    mapping = graphics::Mapping(resource);
    CHECK(state.calls["cuGraphicsUnmapResources"] == 1);
  });
}

TEST_CASE("Imports describe Vulkan's and Direct3D's handles as the driver wants them") {
  test::on_fake([](fake::State& state) {
    using graphics::ExternalMemory;
    using graphics::ExternalSemaphore;
    const auto buffer = ExternalMemory::from_fd(7, 64).buffer<int>(16);
    CHECK((state.memory.handle.fd == 7 && state.memory.size == 64 && state.memory.flags == 0));
    CHECK(state.live.size() == 2);
    const auto resource =
        ExternalMemory::from_win32(CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE, &state, 64);
    CHECK(state.memory.handle.win32.handle == &state);
    CHECK(state.memory.flags == CUDA_EXTERNAL_MEMORY_DEDICATED);
    CHECK(resource.buffer(0).empty());
    CHECK_THAT(test::error_of([&] { (void)resource.buffer<int>(1, 2); }), says("Offset 2"));
    CHECK_THAT(test::error_of([&] { (void)resource.buffer<int>(SIZE_MAX); }), says("overflows"));

    CHECK(ExternalSemaphore::from_fd(8, true));
    CHECK(state.semaphore.type == CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD);
    const auto fence =
        ExternalSemaphore::from_win32(CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D12_FENCE, &state);
    CHECK((fence.signal({}, 5) && fence.wait({}, 6, 100)));
    CHECK(state.signal.params.fence.value == 5);
    CHECK((state.wait.params.keyedMutex.key == 6 && state.wait.params.keyedMutex.timeoutMs == 100));
  });
}
