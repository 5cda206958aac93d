// Reading files, which needs libavformat and no driver, and decoding them on a GPU.
#include <catch2/generators/catch_generators.hpp>

#include "video/on_gpu.hpp"
#include "video/software_decoder.hpp"

using namespace cudaload;
using test::clip_path;
using test::Frames;
using test::Reference;
using test::says;
using video::Codec;

namespace {

std::string bytes_of(const video::Packet& packet) {
  return {static_cast<const char*>(packet.data), packet.size};
}

std::vector<video::Packet> marks_of(const std::string& path) {
  std::vector<video::Packet> packets;
  video::Source source(path);
  while (const auto packet = source.next()) packets.push_back(*packet);
  CHECK_FALSE(source.next());
  return packets;
}

Frames expected_from(const Reference& clip, std::size_t first = 0) {
  Frames expected;
  for (std::size_t i = first; i < clip.frames.size(); ++i) {
    const auto& frame = clip.frames[i];
    const auto counted = static_cast<std::int64_t>(i) * 400'000;
    expected.expect(frame, clip.packets[frame.packet].time.value_or(counted));
  }
  return expected;
}

}  // namespace

TEST_CASE("A source yields FFmpeg's packets with the container's times") {
  const std::string name = GENERATE("plain.mp4", "trimmed.mp4", "fragmented.mp4", "hevc.mkv",
                                    "plain.ts", "709_full.webm", "odd.vp9.ivf", "plain.h264",
                                    "clusters.webm", "live.webm", "mpeg4.mkv");
  CAPTURE(name);
  const Reference clip(name);
  const auto packets = marks_of(clip_path(name));
  REQUIRE(packets.size() == clip.packets.size());
  std::size_t shown = 0;
  for (std::size_t i = 0; i < packets.size(); ++i) {
    CHECK(packets[i].timestamp == clip.packets[i].time);
    CHECK_FALSE(packets[i].damaged);
    CHECK_FALSE(packets[i].stamped_in_decoding_order);
    if (!packets[i].hidden) ++shown;
  }
  CHECK(shown == clip.frames.size());
  if (name == "trimmed.mp4") CHECK((shown == 15 && packets.size() == 20));
}

TEST_CASE("The headers that a container keeps apart come once, with the first packet") {
  using Case = std::pair<std::string, char>;
  const auto [name, header] = GENERATE(Case{"plain.mp4", '\x67'}, Case{"fragmented.mp4", '\x67'},
                                       Case{"hevc.mkv", '\x42'}, Case{"mpeg4.mkv", '\x20'});
  video::Source source(clip_path(name));
  const Reference clip(name);
  for (std::size_t i = 0; i < clip.packets.size(); ++i) {
    const std::string bytes = bytes_of(source.next().value());
    CHECK((bytes.find(std::string("\0\0\1", 3) + header) != std::string::npos) == (i == 0));
  }
}

TEST_CASE("Headers that change within the packets are not undone by the container's") {
  using Case = std::pair<std::string, const char*>;
  const auto [name, decoder] =
      GENERATE(Case{"joined.h264", "h264"}, Case{"joined.hevc", "hevc"},
               Case{"joined.mpeg2", "mpeg2video"}, Case{"joined.mpeg4", "mpeg4"});
  const std::string contained = name + GENERATE(".mp4", ".mkv");
  CAPTURE(contained);
  const auto expected = test::decode_in_software(name, decoder);
  REQUIRE(expected.size() >= 8);
  CHECK_THAT(expected.front(), says("176x144"));
  CHECK_THAT(expected.back(), says("256x160"));
  CHECK(test::decode_in_software(contained, decoder) == expected);
}

TEST_CASE("Lengths of any size become start codes, and one that does not fit is damage") {
  using namespace std::string_literals;
  video::detail::ElementaryStream stream;
  const std::string record = "\1abc\xfd\xe1\0\3SPS\1\0\3PPS"s;
  CHECK_FALSE(stream.set_headers(Codec::h264, record.substr(0, record.size() - 1)));
  REQUIRE(stream.set_headers(Codec::h264, record));
  const video::Packet padded = stream.convert("\0\3one\0\0\0"s);
  CHECK(bytes_of(padded) == "\0\0\0\1SPS\0\0\0\1PPS\0\0\0\1one"s);
  CHECK_FALSE(padded.damaged);
  const video::Packet cut = stream.convert("\0\4two"s);
  CHECK(bytes_of(cut) == "\0\0\0\1two"s);
  CHECK(cut.damaged);
}

TEST_CASE("Headers that a container changes in mid-stream come with the pictures that follow") {
  const test::TemporaryFolder folder;
  constexpr std::size_t flv_header = 13;
  test::write_file(folder / "joined.flv",
                   test::clip("small.flv") + test::clip("large.flv").substr(flv_header));
  video::Source joined(folder / "joined.flv");
  for (const char* name : {"small.flv", "large.flv"}) {
    video::Source part(clip_path(name));
    while (const auto packet = part.next()) {
      CHECK((bytes_of(joined.next().value()) == bytes_of(*packet)));
    }
  }
  CHECK_FALSE(joined.next());
}

TEST_CASE("H.264 in AVI has the container's decoding times") {
  const auto packets = marks_of(clip_path(GENERATE("gap.avi", "reordered.avi")));
  REQUIRE(packets.size() == 10);
  std::vector<std::int64_t> steps;
  for (std::size_t i = 1; i < packets.size(); ++i) {
    CHECK(packets[i].stamped_in_decoding_order);
    steps.push_back(packets[i].timestamp.value() - packets[i - 1].timestamp.value());
  }
  CHECK(std::count(steps.begin(), steps.end(), 400'000) == 8);
  CHECK(std::count(steps.begin(), steps.end(), 6 * 400'000) == 1);
}

TEST_CASE("A source describes its video") {
  video::Source source(clip_path("hevc.mkv"));
  const CUVIDEOFORMAT format = source.format();
  CHECK(source.codec() == Codec::hevc);
  CHECK((format.display_area.right == 202 && format.display_area.bottom == 150));
  CHECK((format.display_aspect_ratio.x == 101 && format.display_aspect_ratio.y == 75));
  CHECK((format.frame_rate.numerator == 25 && format.frame_rate.denominator == 1));
  CHECK((format.bit_depth_luma_minus8 == 2 && format.chroma_format == cudaVideoChromaFormat_420));
  CHECK(source.close());
  CHECK_SAYS("empty", source.next());
  CHECK_SAYS("empty", source.codec());

  const video::Colour colour = marks_of(clip_path("mpeg4.mkv")).at(0).colour;
  CHECK((colour.matrix == 1 && colour.full_range));
  // What the first pictures say is not passed off as the container's word on all of them.
  const std::string elementary = clip_path("709.h264");
  CHECK(marks_of(elementary).at(0).colour.matrix == 2);
}

TEST_CASE("A bad file is named with its fault, and FFmpeg prints nothing") {
  const std::string mp4 = test::clip("plain.mp4");
  const std::string lossless = clip_path("lossless.mkv");
  if (!test::isolated()) return;  // That fails the test if anything is written to stderr.
  av_log_set_level(AV_LOG_TRACE);
  const test::TemporaryFolder folder;
  const auto refusal = [&](const std::string& name, const std::string& contents) -> std::string {
    test::write_file(folder / name, contents);
    return ERROR_OF(marks_of(folder / name));
  };
  CHECK_THAT(refusal("text", "no video"), says(folder / "text") && says("Invalid data"));
  CHECK_THAT(refusal("cut.mp4", mp4.substr(0, 5000)), says("Invalid data"));
  CHECK_THAT(refusal("words.srt", "1\n00:00:01,000 --> 00:00:02,000\nHello\n"),
             says("has no video"));
  CHECK_SAYS("is ffv1", video::Source(lossless));
  CHECK(ERROR_OF(video::Source(folder / "absent")) == CUDA_ERROR_FILE_NOT_FOUND);
  CHECK(av_log_get_level() == AV_LOG_TRACE);
}

TEST_CASE("A file that is cut off gives an error, or marks its last packet") {
  const std::string name = GENERATE("fragmented.mp4", "odd.vp9.ivf");
  const test::TemporaryFolder folder;
  const std::string whole = test::clip(name);
  test::write_file(folder / name, whole.substr(0, whole.size() - 400));
  bool damaged = false;
  const Error failed =
      test::error_if_any([&] { damaged = marks_of(folder / name).back().damaged; });
  CHECK((failed || damaged));
}

TEST_CASE("An MP4 file that is cut off between two packets gives an error") {
  const std::string whole = test::clip("fragmented.mp4");
  const std::size_t last_fragment = whole.rfind("mdat") + 4;
  const std::size_t its_first_packet = Reference("fragmented.mp4").packets.at(5).bytes.size();
  const test::TemporaryFolder folder;
  test::write_file(folder / "cut.mp4", whole.substr(0, last_fragment + its_first_packet));
  CHECK_SAYS("to its end", marks_of(folder / "cut.mp4"));
}

TEST_CASE("Packets that a damaged Matroska file loses mark the next one, or are an error") {
  const std::string name = GENERATE("clusters.webm", "live.webm");
  // A block's name, the first byte of its size, and its track.
  using Fault = std::pair<std::size_t, char>;
  const auto [offset, value] =
      GENERATE(Fault{0, '\0'}, Fault{0, '\xa5'}, Fault{1, '\0'}, Fault{3, '\x85'});
  const Reference clip(name);
  const test::TemporaryFolder folder;
  for (std::size_t hit = 1; hit < clip.packets.size(); ++hit) {
    CAPTURE(name, offset, hit);
    std::string bytes = test::clip(name);
    const std::size_t block = clip.packets[hit].position - 3;
    REQUIRE(bytes[block] == '\xa3');
    bytes[block + offset] = value;
    test::write_file(folder / name, bytes);
    video::Source source(folder / name);
    auto due = clip.packets.begin();
    const Error failed = test::error_if_any([&] {
      while (const auto packet = source.next()) {
        const auto found = std::find_if(due, clip.packets.end(), [&](const auto& each) {
          return each.time == packet->timestamp;
        });
        REQUIRE((found != clip.packets.end()));
        CHECK(packet->damaged == (found != due));
        due = found + 1;
      }
    });
    CHECK(static_cast<bool>(failed) == (due != clip.packets.end()));
  }
}

TEST_CASE("A Matroska file that is cut off gives an error") {
  const std::string name = GENERATE("clusters.webm", "live.webm");
  const test::TemporaryFolder folder;
  const std::size_t last_block = Reference(name).packets.back().position - 3;
  for (const std::size_t size : {last_block, last_block + 1, last_block + 20}) {
    CAPTURE(name, size);
    test::write_file(folder / name, test::clip(name).substr(0, size));
    CHECK_SAYS("to its end", marks_of(folder / name));
  }
  test::write_file(folder / name, test::clip("clusters.webm") + "bytes after the segment");
  CHECK(marks_of(folder / name).size() == 12);
}

TEST_CASE("The picture that has lost a piece of an MPEG-TS file is marked") {
  constexpr std::size_t piece = 188;
  using Case = std::pair<std::string, std::size_t>;
  const auto [name, offset] =
      GENERATE(Case{"large.ts", 1}, Case{"noise.ts", 1}, Case{"noise.ts", 1500});
  const Reference clip(name);
  const test::TemporaryFolder folder;
  for (std::size_t hit = 0; hit < clip.packets.size(); ++hit) {
    CAPTURE(name, offset, hit);
    REQUIRE(clip.packets[hit].bytes.size() > offset * piece);
    test::write_file(folder / "lossy.ts",
                     test::clip(name).erase(clip.packets[hit].position + offset * piece, piece));
    const auto packets = marks_of(folder / "lossy.ts");
    REQUIRE(packets.size() == clip.packets.size());
    for (std::size_t i = 0; i < packets.size(); ++i) {
      if (i + 1 != hit) CHECK(packets[i].damaged == (i == hit));
    }
  }
}

TEST_CASE("A path is the name of a file, and never a URL") {
  const std::string path = clip_path("plain.mp4");
  CHECK(ERROR_OF(video::Source("concat:" + path)) == CUDA_ERROR_FILE_NOT_FOUND);
  const test::TemporaryFolder folder;
  test::write_file(folder / "50%d.jpg", Reference("plain.mjpeg").packets[0].bytes);
  CHECK(marks_of(folder / "50%d.jpg").size() == 1);
}

TEST_CASE("Files decode to FFmpeg's frames, and kept frames outlast the decoder", "[gpu]") {
  const CurrentContext context(test::video_gpu());
  const std::string name = GENERATE("plain.mp4", "trimmed.mp4", "fragmented.mp4", "hevc.mkv",
                                    "plain.ts", "709_full.webm", "mpeg4.mkv", "odd.vp9.ivf",
                                    "layers.vp9.ivf", "10bit.hevc", "plain.h264");
  CAPTURE(name);
  std::vector<video::Frame> kept;
  video::Source source(clip_path(name));
  {
    video::Decoder decoder(source.codec());
    while (const auto packet = source.next()) {
      for (auto& frame : decoder.decode(*packet)) kept.push_back(std::move(frame));
    }
    for (auto& frame : decoder.flush()) kept.push_back(std::move(frame));
  }
  Frames frames;
  for (const auto& frame : kept) frames(frame);
  frames.check_against(expected_from(Reference(name)), test::rounding_of(source.codec()));
}

TEST_CASE("An MP4 file goes on from the next key frame after reset()", "[gpu]") {
  const CurrentContext context(test::video_gpu());
  video::Source source(clip_path("plain.mp4"));
  video::Decoder decoder(source.codec());
  Frames frames;
  for (int index = 0; const auto packet = source.next(); ++index) {
    if (index == 5) {
      decoder.reset();
      frames = {};
    }
    decoder.decode(*packet, frames);
  }
  decoder.flush(frames);
  frames.check_against(expected_from(Reference("plain.mp4"), 10));
}

TEST_CASE("The decoding example writes FFmpeg's frames", "[gpu]") {
  test::video_gpu();
  const test::TemporaryFolder folder;
  const auto outcome =
      test::run(test::program("decode_file"), {clip_path("trimmed.mp4"), folder / "out"});
  CHECK_THAT(outcome.out + outcome.err, says("256x160") && says("15 frames, 0 with errors"));
  CHECK((test::read_file(folder / "out") == test::clip("trimmed.mp4.raw")));
}
