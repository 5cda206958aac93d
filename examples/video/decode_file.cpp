// Decodes a video file to raw frames: NV12, or P010 if it has 10 bits. It links
// cudaload::video_source, for video::Source.
#include <CLI/CLI.hpp>
#include <chrono>
#include <cudaload/device_choice.hpp>
#include <cudaload/video.hpp>
#include <fstream>

namespace video = cudaload::video;

namespace {

class Progress {
 public:
  void count(const video::FrameView& frame) {
    if (frame.size != size_) {
      std::printf("\rFrom frame %zu: %s, %s\n", frames_, to_string(frame.size).c_str(),
                  to_string(frame.format).c_str());
    }
    size_ = frame.size;
    flawed_ += frame.flawed() ? 1U : 0U;
    if (++frames_ % 100 == 0) print('\r');
  }

  void print(char end) const {
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start_;
    std::printf("%zu frames, %zu with errors, %.0f frames per second%c", frames_, flawed_,
                static_cast<double>(frames_) / time.count(), end);
    std::fflush(stdout);
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  video::Size size_;
  std::size_t frames_ = 0;
  std::size_t flawed_ = 0;
};

void decode(const std::string& input, const std::string& output) {
  video::Source source(input);
  video::Decoder decoder(source.codec());
  std::ofstream file;
  if (!output.empty()) file.open(output, std::ios::binary);
  const auto check_file = [&] {
    if (!file.flush()) throw std::runtime_error("Cannot write " + output + ".");
  };

  Progress progress;
  cudaload::PinnedBuffer<char> bytes;
  const auto on_frame = [&](const video::FrameView& frame) {
    progress.count(frame);
    if (output.empty()) return;
    if (bytes.size() != frame.size_bytes())
      bytes = cudaload::PinnedBuffer<char>(frame.size_bytes());
    frame.copy_to(bytes);
    file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    check_file();
  };
  while (const auto packet = source.next()) decoder.decode(*packet, on_frame);
  decoder.flush(on_frame);
  progress.print('\n');
}

}  // namespace

int main(int argc, char** argv) try {
  std::string input;
  std::string output;
  std::string device = "0";
  CLI::App app("Decodes a video file on the GPU.");
  app.add_option("input", input, "An elementary stream, or MP4, Matroska or MPEG-TS")->required();
  app.add_option("output", output, "Where to write the raw frames");
  app.add_option("--device", device, "An index, UUID or PCI id");
  CLI11_PARSE(app, argc, argv);

  if (const auto status = cudaload::init_video(); !status)
    throw std::runtime_error(status.message());
  const cudaload::CurrentContext context(cudaload::find_device(device));
  decode(input, output);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
