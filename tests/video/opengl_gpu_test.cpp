// OpenGL and EGL interop, on a headless device.
#include "video/headless_gl.hpp"
// After it, because it sets up the OpenGL headers.
#include <cudaEGL.h>

#include <algorithm>
#include <cmath>
#include <cudaload/graphics.hpp>
#include <cudaload/raii.hpp>
#include <future>
#include <optional>

#include "support/gpu.hpp"
#include "support/libraries.hpp"
#include "video/helpers.hpp"
#include "video/paint_ptx.hpp"

using namespace cudaload;
using test::says;

namespace {

constexpr unsigned side = 256;

// Asks EGL itself, because HeadlessGl is part of an example under test.
bool egl_has_cuda_device() {
  const auto list =
      reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  const auto query = reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(
      eglGetProcAddress("eglQueryDeviceStringEXT"));
  std::array<EGLDeviceEXT, 64> devices{};
  EGLint count = 0;
  if (list != nullptr && query != nullptr) list(devices.size(), devices.data(), &count);
  return std::any_of(devices.begin(), devices.begin() + count, [&](EGLDeviceEXT device) {
    const char* extensions = query(device, EGL_EXTENSIONS);
    return extensions != nullptr && std::strstr(extensions, "EGL_NV_device_cuda") != nullptr;
  });
}

// Asks the driver itself, because cudaload gives the same code for a function that it did not bind.
bool driver_takes(EGLImage image, const Status& cuda) {
  void* driver = test::open_library(cuda.driver_path());
  const auto enrol = test::find_function<decltype(cuGraphicsEGLRegisterImage)>(
      driver, "cuGraphicsEGLRegisterImage");
  if (enrol == nullptr) return false;
  CUgraphicsResource resource = nullptr;
  const CUresult result = enrol(&resource, image, CU_GRAPHICS_REGISTER_FLAGS_NONE);
  if (result == CUDA_SUCCESS) CUDALOAD_CHECK(cuGraphicsUnregisterResource(resource));
  return result != CUDA_ERROR_NOT_SUPPORTED;
}

struct OnGpu {
  Status status = test::require_gpu();
  CurrentContext context{find_device("0")};
  std::optional<HeadlessGl> gl;
  Module code = Module::load(paint_ptx);
  Stream stream{CU_STREAM_NON_BLOCKING};
  GLuint texture = 0;

  OnGpu() {
    if (!egl_has_cuda_device()) test::cannot_run("EGL lists no device of NVIDIA's driver.");
    gl.emplace(0);
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, side, side);
  }

  void paint(const ArrayView& array) const {
    const Surface surface(array);
    code.kernel("paint").launch({side, side, 0, stream}, surface);
    stream.synchronize();
  }

  static std::vector<std::uint32_t> painted() {
    std::vector<std::uint32_t> pixels;
    for (unsigned y = 0; y < side; ++y) {
      for (unsigned x = 0; x < side; ++x) {
        pixels.push_back(x / 2 | y / 2 << 8U | (x ^ y) / 4 << 16U | 0xff000000U);
      }
    }
    return pixels;
  }

  // Through a framebuffer, because glGetTexImage may answer from a copy on the host.
  [[nodiscard]] bool texture_is_painted() const {
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    std::vector<std::uint32_t> pixels(std::size_t{side} * side);
    glReadPixels(0, 0, side, side, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    return pixels == painted();
  }
};

}  // namespace

TEST_CASE_METHOD(OnGpu, "OpenGL reads back the buffer that a kernel wrote", "[gpu]") {
  CHECK(graphics::gl_devices().at(0) == Device::current());
  std::vector<float> points(std::size_t{2} * side, 5.0F);
  const auto bytes = static_cast<GLsizeiptr>(points.size() * sizeof(float));
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(GL_ARRAY_BUFFER, buffer);
  glBufferData(GL_ARRAY_BUFFER, bytes, points.data(), GL_DYNAMIC_DRAW);
  const auto resource = graphics::Resource::gl_buffer(buffer);
  {
    const graphics::Mapping mapping(resource, stream);
    REQUIRE(mapping.buffer<float>().size() == points.size());
    CHECK_THAT(test::error_of([&] { (void)graphics::Mapping(resource); }), says("ALREADY_MAPPED"));
    CHECK_THAT(test::error_of([&] { (void)mapping.array(); }), says("NOT_MAPPED_AS_ARRAY"));
    code.kernel("trace").launch({1, side, 0, stream}, mapping.buffer<float>());
  }
  glGetBufferSubData(GL_ARRAY_BUFFER, 0, bytes, points.data());
  double worst = 0;
  for (std::size_t i = 0; i < side; ++i) {
    const double t = 6.2831853 * static_cast<double>(i) / side;
    worst = std::max({worst, std::abs(points[2 * i] - 0.9 * std::sin(3 * t)),
                      std::abs(points[2 * i + 1] - 0.9 * std::sin(2 * t))});
  }
  CHECK(worst < 1e-4);
  CHECK_THAT(test::error_of([] { (void)graphics::Resource::gl_buffer(4242); }),
             says("Buffer 4242"));
  CHECK_FALSE(take_error());
}

TEST_CASE_METHOD(OnGpu, "OpenGL reads back the texture that a kernel wrote", "[gpu]") {
  const auto resource =
      graphics::Resource::gl_image(texture, GL_TEXTURE_2D, CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST);
  CHECK_FALSE(texture_is_painted());
  {
    const graphics::Mapping mapping(resource, stream);
    CHECK(mapping.mipmapped_array().level(0).extent().width == side);
    paint(mapping.array());
  }
  CHECK(texture_is_painted());
  CHECK_FALSE(take_error());
}

TEST_CASE_METHOD(OnGpu, "OpenGL reads back what CUDA wrote to an EGL image", "[gpu]") {
  const std::vector<std::uint32_t> before(std::size_t{side} * side, 0x10203040);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, side, side, GL_RGBA, GL_UNSIGNED_BYTE, before.data());
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto* name = reinterpret_cast<EGLClientBuffer>(std::uintptr_t{texture});
  const std::array<EGLAttrib, 3> preserved = {EGL_IMAGE_PRESERVED, EGL_TRUE, EGL_NONE};
  EGLImage image = eglCreateImage(eglGetCurrentDisplay(), eglGetCurrentContext(), EGL_GL_TEXTURE_2D,
                                  name, preserved.data());
  REQUIRE(image != EGL_NO_IMAGE);
  glFinish();
  if (!driver_takes(image, status)) test::cannot_run("The driver does not support EGL images.");
  const auto resource = graphics::Resource::egl_image(image);
  const CUeglFrame frame = resource.egl_frame();
  REQUIRE(frame.frameType == CU_EGL_FRAME_TYPE_ARRAY);
  const ArrayView array(frame.frame.pArray[0]);
  std::vector<std::uint32_t> seen(before.size());
  copy(seen, array);
  CHECK((seen == before));
  copy(array, painted());
  context.context().synchronize();
  CHECK(texture_is_painted());
}

TEST_CASE("The OpenGL example says why it cannot run with no driver") {
  const auto outcome = test::run(test::program("paint_opengl"), {}, {{"CUDALOAD_DRIVER", "none"}});
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, says("CUDALOAD_DRIVER"));
}

TEST_CASE_METHOD(OnGpu, "The OpenGL example saves a curve on a painted ground", "[gpu]") {
  const test::TemporaryFolder folder;
  CHECK(test::run(test::program("paint_opengl"), {folder / "out.ppm"}).err.empty());
  const std::string file = test::read_file(folder / "out.ppm");
  const auto pixel = [&](std::size_t x, std::size_t y) {
    return file.substr(std::strlen("P6\n512 512\n255\n") + (y * 512 + x) * 3, 3);
  };
  CHECK(pixel(8, 4) == "\4\2\3");
  CHECK(pixel(256, 256) == "\xff\xff\xff");
}

TEST_CASE("A mapping on the default stream that ends during a capture is unmapped after it",
          "[gpu]") {
  const OnGpu gpu;
  const auto resource = graphics::Resource::gl_image(gpu.texture, GL_TEXTURE_2D);
  const Stream blocking;
  std::optional<graphics::Mapping> mapping(std::in_place, resource);
  CHECK(Graph::capture(blocking, [&] { mapping.reset(); }));
  CHECK_FALSE(take_error());
  // It would be an error if the resource were still mapped.
  CHECK(graphics::Mapping(resource));
}

TEST_CASE("A mapping that ends during another thread's capture is unmapped by its own", "[gpu]") {
  const OnGpu gpu;
  const auto resource = graphics::Resource::gl_image(gpu.texture, GL_TEXTURE_2D);
  const Stream blocking;
  std::optional<graphics::Mapping> mapping(std::in_place, resource);
  std::promise<void> begun;
  std::promise<void> ended;
  // That thread has no OpenGL context, so it could not unmap.
  auto captured = std::async(std::launch::async, [&] {
    const CurrentContext context{find_device("0")};
    return static_cast<bool>(Graph::capture(blocking, [&] {
      begun.set_value();
      ended.get_future().wait();
    }));
  });
  begun.get_future().wait();
  mapping.reset();
  ended.set_value();
  CHECK(captured.get());
  CHECK_FALSE(take_error());
  CHECK(graphics::Mapping(resource));
}
