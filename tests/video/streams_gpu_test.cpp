// Streams that change, or start in the middle, on a GPU. Each frame's pixels, size, colour and time
// are compared with FFmpeg's.
#include <catch2/generators/catch_generators.hpp>
#include <random>

#include "video/on_gpu.hpp"

using namespace cudaload;
using test::Frames;
using test::Reference;
using video::Codec;

namespace {

const Reference& reference(const std::string& name) {
  static std::map<std::string, Reference> known;
  return known.try_emplace(name, name).first->second;
}

// Clips one after another. Packets have time stamps in no order, so a frame can only get its own.
struct Joined {
  std::vector<std::string> packets;
  Frames expected;

  static std::int64_t stamp(std::size_t packet) {
    return static_cast<std::int64_t>(packet * 7919 % 1009) - 500;
  }

  explicit Joined(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      const Reference& clip = reference(name);
      for (const auto& frame : clip.frames) {
        expected.expect(frame, stamp(packets.size() + frame.packet));
      }
      for (const auto& packet : clip.packets) packets.push_back(packet.bytes);
    }
  }

  // With `cut`, packets go in pieces of sizes that it chooses, the first with the start code.
  Frames play(video::Decoder& decoder, bool mark_ends = false, std::mt19937* cut = nullptr) const {
    Frames frames;
    for (std::size_t i = 0; i < packets.size(); ++i) {
      std::optional<std::int64_t> time = stamp(i);
      for (std::string_view rest = packets[i]; !rest.empty(); time.reset()) {
        video::Packet piece(rest.substr(0, cut != nullptr ? 1 + (*cut)() % 700 : rest.size()),
                            time);
        rest.remove_prefix(piece.size);
        piece.ends_picture = mark_ends && rest.empty();
        decoder.decode(piece, frames);
      }
    }
    decoder.flush(frames);
    return frames;
  }
};

void check_joined(const std::vector<std::string>& names) {
  CAPTURE(names);
  const Joined stream(names);
  const Codec codec = test::codec_of(names[0]);
  for (const unsigned delay : {0U, 4U}) {
    CAPTURE(delay);
    video::Decoder decoder(codec, {nullptr, delay, {}});
    stream.play(decoder).check_against(stream.expected, test::rounding_of(codec));
  }
}

std::vector<std::string> clips_for(Codec codec) {
  if (codec == Codec::vp9) {
    return {"single.vp9.ivf", "709_full.vp9.ivf", "10bit.vp9.ivf", "odd.vp9.ivf",
            "layers.vp9.ivf", "vp9_grow.ivf",     "vp9_resize.ivf"};
  }
  std::vector<std::string> names = {"single", "601_full", "right", "709", "margins", "cropped"};
  if (codec == Codec::h264) names.insert(names.end(), {"interlaced", "slices", "two_sps", "open"});
  if (codec == Codec::hevc) names.insert(names.end(), {"chain", "444", "12bit"});
  if (video::capabilities({codec, video::Chroma::yuv420, 10})) names.emplace_back("10bit");
  for (std::string& name : names) name += codec == Codec::h264 ? ".h264" : ".hevc";
  return names;
}

// The stream without any header that it has had before.
std::vector<std::string> with_headers_once(const Reference& clip) {
  const std::string start_code("\0\0\1", 3);
  std::vector<std::string> packets;
  for (const auto& packet : clip.packets) {
    std::size_t from = 0;
    if (!packets.empty() && packet.key) from = packet.bytes.find(start_code + '\x65');
    packets.push_back(packet.bytes.substr(from));
  }
  return packets;
}

}  // namespace

TEST_CASE("Any run of sizes, crops, depths and colours gives FFmpeg's frames", "[gpu]") {
  const CurrentContext context(test::video_gpu());
  const Codec codec = GENERATE(Codec::h264, Codec::hevc, Codec::vp9);
  const std::vector<std::string> pool = clips_for(codec);
  const Stream own_stream(CU_STREAM_NON_BLOCKING);
  std::mt19937 random(11);
  const auto below = [&](std::size_t limit) { return static_cast<unsigned>(random() % limit); };
  for (std::size_t round = 0; round < 16; ++round) {
    // Each clip has its turn at the start. The first three of a pool are shorter than the delay.
    std::vector<std::string> names = {pool[round % pool.size()]};
    for (unsigned more = 2 + below(5); more > 0; --more) {
      names.push_back(pool[below(below(2) == 0 ? 3 : pool.size())]);
    }
    video::DecoderOptions options;
    if (below(2) == 0) options.stream = own_stream;
    if (below(3) != 0) options.delay = below(9);
    if (below(3) == 0) options.reserve = {below(500), below(400)};
    CAPTURE(round, names, options.delay, options.reserve.width, options.reserve.height);
    const Joined stream(names);
    video::Decoder decoder(codec, options);
    const bool cut = codec != Codec::vp9 && below(2) == 0;
    stream.play(decoder, below(2) == 0, cut ? &random : nullptr).check_against(stream.expected);
  }
}

TEST_CASE("VP9 that changes size with no key frame is exact", "[gpu]") {
  const CurrentContext context(test::video_gpu());
  check_joined({"vp9_grow.ivf"});
  check_joined({"vp9_resize.ivf"});
}

TEST_CASE("AV1 that grows with no key frame is exact where the GPU has AV1", "[gpu]") {
  const CurrentContext context(test::video_gpu());
  if (video::capabilities({Codec::av1})) return check_joined({"av1_grow.ivf", "709_full.av1.ivf"});
  const Joined stream({"av1_grow.ivf"});
  video::Decoder decoder(Codec::av1);
  CHECK_SAYS("cannot decode 8-bit 4:2:0 AV1", stream.play(decoder));
}

TEST_CASE("A VP9 frame that only shows an earlier picture is not lost", "[gpu]") {
  const CurrentContext context(test::video_gpu());
  const auto& packets = reference("layers.vp9.ivf").packets;
  REQUIRE(std::any_of(packets.begin(), packets.end(), [](auto& p) { return p.bytes.size() < 3; }));
  check_joined({"layers.vp9.ivf"});
}

TEST_CASE("Each frame has the size of the SPS that it uses", "[gpu]") {
  const CurrentContext context(test::video_gpu());
  check_joined({"709.h264", "right.h264"});
  check_joined({"two_sps.h264"});
}

TEST_CASE("Frames keep their colour when the next sequence has another", "[gpu]") {
  const CurrentContext context(test::video_gpu());
  check_joined({"709.h264", "601_full.h264"});
  check_joined({"709.mpeg2", "plain.mpeg2", "709.mpeg2"});
  check_joined({"plain.mjpeg", "limited.mjpeg"});
}

TEST_CASE("Every codec's frames have the stream's colour and their own time stamp", "[gpu]") {
  const CurrentContext context(test::video_gpu());
  check_joined(
      {GENERATE("plain.h264", "refresh.h264", "plain.hevc", "709_full.vp9.ivf", "plain.vp8.ivf",
                "plain.mpeg1", "plain.mpeg2", "plain.mpeg4", "plain.mjpeg")});
}

TEST_CASE("After reset(), frames come again from the next key frame, and all are right", "[gpu]") {
  const CurrentContext context(test::video_gpu());
  const std::string name = GENERATE("plain.h264", "open.h264", "refresh.h264", "plain.hevc",
                                    "odd.vp9.ivf", "plain.vp8.ivf", "plain.mpeg2", "plain.mpeg4");
  const Reference& clip = reference(name);
  Joined stream({name});
  if (name == "plain.h264") stream.packets = with_headers_once(clip);
  const Codec codec = test::codec_of(name);
  video::Decoder decoder(codec);
  constexpr std::size_t resume = 2;
  Frames frames;
  for (std::size_t i = 0; i < stream.packets.size(); ++i) {
    if (i == resume) {
      decoder.reset();
      frames = {};
    }
    decoder.decode({stream.packets[i], Joined::stamp(i)}, frames);
  }
  decoder.flush(frames);

  auto first = std::find_if(clip.frames.begin(), clip.frames.end(), [&](const auto& frame) {
    return frame.packet >= resume && clip.packets[frame.packet].key;
  });
  CAPTURE(name);
  if (name == "refresh.h264") {
    // The picture is rebuilt over the frames that follow, and is whole before the next round.
    const auto hidden =
        clip.frames.end() - first - static_cast<std::ptrdiff_t>(frames.pixels.size());
    REQUIRE((hidden > 0 && hidden <= 8));
    first += hidden;
  }
  Frames expected;
  for (; first != clip.frames.end(); ++first) expected.expect(*first, Joined::stamp(first->packet));
  REQUIRE_FALSE(expected.pixels.empty());
  frames.check_against(expected, test::rounding_of(codec));
}

TEST_CASE("Frames predicted from a damaged or lost picture are flagged until a key frame",
          "[gpu]") {
  const CurrentContext context(test::video_gpu());
  const std::string name = GENERATE("plain.h264", "open.h264", "plain.hevc", "chain.hevc");
  const bool lost = GENERATE(false, true);
  Joined stream({name});
  stream.packets[1].resize(lost ? 0 : stream.packets[1].size() / 2);
  video::Decoder decoder(test::codec_of(name));
  const Frames frames = stream.play(decoder);
  const auto& right = stream.expected.pixels;
  CAPTURE(name, lost, frames.flawed);
  for (std::size_t i = 0; i < frames.pixels.size(); ++i) {
    CAPTURE(i);
    CHECK((frames.flawed[i] || std::count(right.begin(), right.end(), frames.pixels[i]) > 0));
  }
  REQUIRE(frames.flawed.size() > 12);
  CHECK_FALSE(frames.flawed.front());
  CHECK_FALSE(frames.flawed.back());
}
