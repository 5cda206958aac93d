// One kernel paints an OpenGL texture, and another fills a vertex buffer. OpenGL draws the vertices
// on the texture, and the picture is saved in the PPM file that the first argument names.
#include <cudaload/graphics.hpp>
#include <cudaload/raii.hpp>
#include <fstream>
#include <string>

#include "headless_gl.hpp"
#include "paint_ptx.hpp"

namespace graphics = cudaload::graphics;

namespace {

constexpr int side = 512;
constexpr int point_count = 1024;

void fill_with_cuda(GLuint texture, GLuint vertices) {
  const auto code = cudaload::Module::load(paint_ptx);
  const auto image =
      graphics::Resource::gl_image(texture, GL_TEXTURE_2D, CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST);
  const auto buffer = graphics::Resource::gl_buffer(vertices);

  const graphics::Mapping pixels(image);
  const graphics::Mapping points(buffer);
  const cudaload::Surface surface(pixels.array());
  code.kernel("paint").launch({side, side}, surface);
  code.kernel("trace").launch({1, point_count}, points.buffer<float>());
  cudaload::StreamView().synchronize();
}

void draw_on(GLuint texture) {
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  glViewport(0, 0, side, side);
  glLineWidth(3);
  glEnableClientState(GL_VERTEX_ARRAY);
  glVertexPointer(2, GL_FLOAT, 0, nullptr);
  glDrawArrays(GL_LINE_LOOP, 0, point_count);
}

void save(const std::string& path) {
  std::string pixels(std::size_t{side} * side * 3, '\0');
  glReadPixels(0, 0, side, side, GL_RGB, GL_UNSIGNED_BYTE, pixels.data());
  if (glGetError() != GL_NO_ERROR) throw std::runtime_error("OpenGL could not draw the picture.");
  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << side << ' ' << side << "\n255\n" << pixels;
  if (!file.flush()) throw std::runtime_error("Cannot write " + path + ".");
  std::printf("Saved %s.\n", path.c_str());
}

}  // namespace

int main(int argc, char** argv) try {
  const cudaload::CurrentContext context(cudaload::find_device("0"));
  const HeadlessGl gl(0);
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, side, side);
  GLuint vertices = 0;
  glGenBuffers(1, &vertices);
  glBindBuffer(GL_ARRAY_BUFFER, vertices);
  glBufferData(GL_ARRAY_BUFFER, sizeof(float) * 2 * point_count, nullptr, GL_DYNAMIC_DRAW);

  fill_with_cuda(texture, vertices);
  draw_on(texture);
  save(argc > 1 ? argv[1] : "painted.ppm");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
