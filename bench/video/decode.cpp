// Decoding 1080p H.264. Each time is that of one frame.
#include <cudaload/device_choice.hpp>
#include <cudaload/video.hpp>
#include <filesystem>
#include <fstream>
#include <future>
#include <sstream>

#include "support/ratios.hpp"
#include "video/raw_loop.hpp"

namespace video = cudaload::video;

namespace {

constexpr std::size_t clip_frames = 50;
constexpr std::size_t repeats = 4;

std::string read_clip() {
  std::error_code ignored;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  std::ostringstream bytes;
  for (std::size_t i = 0; i < repeats; ++i) {
    bytes << std::ifstream(folder / CLIP, std::ios::binary).rdbuf();
  }
  return bytes.str();
}

std::size_t decode(video::Decoder& decoder, const std::string& clip) {
  std::size_t frames = 0;
  const auto count = [&](const video::FrameView&) { ++frames; };
  decoder.decode(clip, count);
  decoder.flush(count);
  return frames;
}

// The first call, which makes the hardware decoders, is not timed.
template <typename Decode>
std::string add_per_frame(const std::string& name, std::size_t clips, Decode decode_all) {
  decode_all();
  return bench::add_measured(name, 1, [=] {
    const auto start = std::chrono::steady_clock::now();
    const std::size_t frames = decode_all();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    if (frames != clips * repeats * clip_frames) throw std::runtime_error(name + " lost frames");
    return time.count() / static_cast<double>(frames);
  });
}

double resident_mib() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmRSS:") {
  }
  double kib = 0;
  status >> kib;
  return kib / 1024;
}

// Prints the most memory in use during one stream that is the clip that many times over.
void print_memory(const cudaload::ContextView& context, const std::string& clip, int times) {
  const std::size_t free_before = context.memory_info().free;
  std::size_t least_free = free_before;
  std::size_t frames = 0;
  double resident = 0;
  const auto sample = [&](const video::FrameView&) {
    if (++frames % 20 != 0) return;
    least_free = std::min(least_free, context.memory_info().free);
    resident = std::max(resident, resident_mib());
  };
  video::Decoder decoder(video::Codec::h264);
  for (int i = 0; i < times; ++i) decoder.decode(clip, sample);
  decoder.flush(sample);
  std::printf("  memory   %5zu frames: %.1f MiB on the device, %.1f MiB resident on the host\n",
              frames, static_cast<double>(free_before - least_free) / (1U << 20U), resident);
}

}  // namespace

void bench::set_up() {
  if (const auto status = cudaload::init_video(); !status) {
    return skip(std::string("video: ") + status.message());
  }
  static const std::string clip = read_clip();
  if (clip.empty()) return skip("video: the clip needs FFmpeg with libx264");
  static const cudaload::CurrentContext context(cudaload::find_device("0"));
  print_memory(context.context(), clip, 1);
  print_memory(context.context(), clip, 10);

  static RawLoop raw;
  static video::Decoder one(video::Codec::h264);
  const std::string ours =
      add_per_frame("a frame from a Decoder", 1, [] { return decode(one, clip); });
  at_least_faster(0.98, ours,
                  add_per_frame("a raw cuvid loop", 1, [] { return raw.decode(clip); }));

  const unsigned engines = std::max(video::capabilities({}).engines, 1U);
  static std::vector<video::Decoder> several;
  while (several.size() < engines) several.emplace_back(video::Codec::h264);
  const std::string all =
      add_per_frame(std::to_string(engines) + " decoders, one for each engine", engines, [] {
        std::vector<std::future<std::size_t>> threads;
        threads.reserve(several.size());
        for (auto& decoder : several) {
          threads.push_back(
              std::async(std::launch::async, decode, std::ref(decoder), std::cref(clip)));
        }
        std::size_t frames = 0;
        for (auto& thread : threads) frames += thread.get();
        return frames;
      });
  at_least_faster(engines * 5.0 / 7, all, ours);
}
