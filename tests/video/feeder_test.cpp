// What the feeders find in real streams, against FFmpeg. This needs no driver.
#include <catch2/generators/catch_generators.hpp>
#include <cudaload/video/decoder.hpp>
#include <random>

#include "video/reference.hpp"

using namespace cudaload;
using namespace cudaload::video::detail;
using test::Reference;
using video::Codec;

namespace {

// Stands in for the parser, which decodes a picture when it is told that one has ended.
struct Recorder {
  struct Picture {
    std::string bytes;
    Facts facts;
    Marks marks;
  };
  std::vector<Picture> pictures;
  std::string pending;
  std::unique_ptr<Feeder> feeder;

  explicit Recorder(Codec codec) {
    Outlet outlet;
    outlet.parse = [this, codec](std::string_view bytes, bool ends_picture) {
      pending += bytes;
      const bool ends_jpeg = codec == Codec::jpeg && pending.size() > 2 &&
                             pending.substr(pending.size() - 2) == "\xff\xd9";
      if (ends_picture || ends_jpeg || codec >= Codec::vp8) {
        const auto [facts, marks] = feeder->decoding(pending, 0);
        pictures.push_back({std::exchange(pending, {}), facts, marks});
      }
      return true;
    };
    outlet.check_size = [](video::Size) { return true; };
    outlet.show_again = [](int) { return true; };
    feeder = make_feeder(codec, outlet);
  }

  void feed(std::string_view bytes, std::size_t piece,
            std::optional<std::int64_t> time = {}) const {
    for (std::size_t at = 0; at < bytes.size(); at += piece, time.reset()) {
      feeder->feed({bytes.substr(at, piece), time});
    }
  }

  void feed_damaged(std::string_view bytes) const {
    video::Packet packet(bytes);
    packet.damaged = true;
    feeder->feed(packet);
  }

  [[nodiscard]] std::vector<std::size_t> damaged() const {
    std::vector<std::size_t> numbers;
    for (std::size_t i = 0; i < pictures.size(); ++i) {
      if (pictures[i].marks.damaged) numbers.push_back(i);
    }
    return numbers;
  }
};

video::Size size_of(const Crop& crop) { return {crop.right - crop.left, crop.bottom - crop.top}; }

// Packs a text of ones and zeros.
std::string packed(const std::string& text) {
  std::string bytes;
  unsigned count = 0;
  for (const char bit : text) {
    if (bit == ' ') continue;
    if (count % 8 == 0) bytes += '\0';
    if (bit == '1') bytes.back() = static_cast<char>(bytes.back() | 0x80 >> count % 8);
    ++count;
  }
  return bytes;
}

const std::string start(start_code);

}  // namespace

TEST_CASE("Each picture gets its own time stamp, size and colour, from pieces of any size") {
  const std::string name =
      GENERATE("plain.h264", "margins.h264", "interlaced.h264", "slices.h264", "two_sps.h264",
               "right.h264", "open.h264", "10bit.h264", "plain.hevc", "margins.hevc", "right.hevc",
               "444.hevc", "plain.mpeg1", "plain.mpeg2", "709.mpeg2", "plain.mpeg4", "plain.mjpeg",
               "limited.mjpeg", "plain.vp8.ivf", "709_full.vp9.ivf", "10bit.vp9.ivf",
               "layers.vp9.ivf", "709_full.av1.ivf", "av1_grow.ivf");
  const Reference clip(name);
  const Codec codec = test::codec_of(name);
  const bool parser_knows_colour = codec == Codec::h264 || codec == Codec::hevc;
  for (const std::size_t piece : {1U, 2U, 5U, 333U, 1U << 20U}) {
    if (codec >= Codec::vp8 && piece < 1000) continue;
    CAPTURE(name, piece);
    Recorder found(codec);
    std::int64_t time = 0;
    for (const auto& packet : clip.packets) found.feed(packet.bytes, piece, --time);
    found.feeder->finish();
    REQUIRE(found.pictures.size() == clip.packets.size());
    for (const auto& frame : clip.frames) {
      const auto& [bytes, facts, marks] = found.pictures[frame.packet];
      const video::Size size = parser_knows_colour ? size_of(facts.crop.value()) : frame.size;
      const video::Colour colour = parser_knows_colour ? frame.colour : facts.colour.value();
      CHECK(test::describe(size, colour, marks.timestamp.value()) ==
            test::describe(frame.size, frame.colour, -1 - static_cast<std::int64_t>(frame.packet)));
    }
  }
}

TEST_CASE("A picture is passed on once the next begins, or its packet says that it has ended") {
  const std::string name = GENERATE("slices.h264", "plain.hevc", "plain.mpeg2", "plain.mpeg4");
  const bool marked = GENERATE(false, true);
  Recorder found(test::codec_of(name));
  std::size_t fed = 0;
  for (const auto& packet : Reference(name).packets) {
    found.feeder->feed(packet.bytes);
    video::Packet end;
    end.ends_picture = marked;
    found.feeder->feed(end);
    ++fed;
    REQUIRE(found.pictures.size() == (marked ? fed : fed - 1));
  }
}

TEST_CASE("A damaged packet marks each picture that it overlaps, or else the next") {
  const std::string name = GENERATE("plain.h264", "plain.hevc", "plain.mpeg2", "plain.mjpeg");
  const Reference clip(name);
  const std::string bytes = test::clip(name);
  // FFmpeg may leave the first zero of a long start code at the end of the packet before.
  const auto start_near = [&](std::size_t at) {
    return bytes.substr(at - 1, 4) == '\0' + start ? at - 1 : at;
  };
  const std::size_t second = start_near(clip.packets[0].bytes.size());
  const std::size_t third = start_near(clip.packets[0].bytes.size() + clip.packets[1].bytes.size());
  const auto marked = [&](std::size_t from, std::size_t to) {
    Recorder found(test::codec_of(name));
    found.feed(bytes.substr(0, from), 188);
    const std::string part = bytes.substr(from, to - from);
    found.feed_damaged(part);
    found.feed(bytes.substr(to), 188);
    found.feeder->finish();
    return found.damaged();
  };
  using Numbers = std::vector<std::size_t>;
  CAPTURE(name);
  CHECK(marked(third - 20, third - 10) == Numbers{1});
  CHECK(marked(third - 20, third + 20) == Numbers{1, 2});
  CHECK(marked(second, third) == Numbers{1});
  CHECK(marked(second, second) == Numbers{1});
  CHECK(marked(0, 10) == Numbers{0});
}

TEST_CASE("An empty damaged packet marks the next frame of VP8, VP9 and AV1") {
  const std::string name = GENERATE("plain.vp8.ivf", "709_full.vp9.ivf", "709_full.av1.ivf");
  Recorder found(test::codec_of(name));
  for (const auto& packet : Reference(name).packets) {
    if (found.pictures.size() == 1) found.feed_damaged({});
    found.feeder->feed(packet.bytes);
  }
  CHECK(found.damaged() == std::vector<std::size_t>{1});
}

TEST_CASE("A damaged packet in which the parser finds no picture marks the next frame") {
  Outlet outlet;
  outlet.parse = [](std::string_view, bool) { return true; };
  const auto feeder = make_feeder(Codec::av1, outlet);
  const Reference clip("709_full.av1.ivf");
  for (std::size_t i = 0; i < 4; ++i) {
    video::Packet packet(clip.packets.at(i).bytes);
    packet.damaged = i == 1;
    feeder->feed(packet);
    if (!packet.damaged) CHECK(feeder->decoding({}, 0).second.damaged == (i == 2));
  }
}

TEST_CASE("H.264 slices in any order make one picture") {
  std::string bytes;
  const Reference clip("slices.h264");
  for (const auto& packet : clip.packets) {
    const std::size_t last = packet.bytes.rfind(start);
    const std::size_t first = packet.bytes.find(start + packet.bytes[last + 3]);
    REQUIRE(first < last);
    bytes += packet.bytes.substr(0, first) + packet.bytes.substr(last) +
             packet.bytes.substr(first, last - first);
  }
  Recorder found(Codec::h264);
  found.feed(bytes, 100);
  found.feeder->finish();
  CHECK(found.pictures.size() == clip.packets.size());
}

TEST_CASE("Damaged input is passed on whole, and split alike however it is cut") {
  const std::string name = GENERATE("margins.hevc", "interlaced.h264", "709.mpeg2", "plain.mpeg4");
  std::string clip;
  for (const auto& packet : Reference(name).packets) clip += packet.bytes.substr(0, 110);
  std::mt19937 random(3);
  for (int round = 0; round < 200; ++round) {
    std::string bytes = clip;
    for (int i = 0; i < 4; ++i) bytes[random() % 200] = static_cast<char>(random() % 3 * random());
    bytes.insert(random() % bytes.size(), start);
    const auto split = [&](std::size_t piece) {
      Recorder found(test::codec_of(name));
      found.feed(bytes, piece);
      found.feeder->finish();
      std::vector<std::string> pictures;
      std::string all;
      for (const auto& picture : found.pictures) {
        all += picture.bytes;
        pictures.push_back(std::to_string(all.size()) + " " +
                           to_string(size_of(picture.facts.crop.value_or(Crop{}))));
      }
      REQUIRE((all + found.pending == bytes));
      return pictures;
    };
    CAPTURE(name, round);
    REQUIRE(split(bytes.size()) == split(1 + random() % 5));
  }
}

TEST_CASE("Damaged frame headers are read within their bytes") {
  const std::string name = GENERATE("layers.vp9.ivf", "709_full.av1.ivf", "limited.mjpeg");
  const Reference clip(name);
  std::mt19937 random(4);
  for (int round = 0; round < 2000; ++round) {
    const std::string& whole = clip.packets[random() % 2].bytes;
    // A vector has no spare byte, so that the sanitizers see any overrun.
    std::vector<char> bytes(whole.data(), whole.data() + 1 + random() % 60);
    bytes[random() % bytes.size()] = static_cast<char>(random());
    bytes.back() = static_cast<char>(0xc0 + random() % 64);
    const std::string_view packet(bytes.data(), bytes.size());
    REQUIRE(read_vp9(last_vp9_frame(packet)).repeats.value_or(0) < 8);
    REQUIRE(read_av1(packet).value_or(Facts{}).largest.width <= 65536);
    REQUIRE(read_jpeg_colour(packet).matrix % 5 == 0);
  }
}

TEST_CASE("A picture that never ends is not held back for ever") {
  Recorder found(Codec::mpeg2);
  found.feed(start + '\0', 4);
  const std::string more(std::size_t{1} << 20U, 'x');
  for (int i = 0; i < 20; ++i) found.feed(more, more.size());
  CHECK(found.pending.size() > 15 * more.size());
}

TEST_CASE("Empty packets take no room, and leave their last time stamp to the next picture") {
  MarkQueue marks;
  for (std::int64_t time = 0; time < 100; ++time) marks.add(7, {nullptr, 0, time});
  marks.add(7, {});
  CHECK(marks.size() == 1);
  CHECK(marks.take(7).timestamp == 99);
}

TEST_CASE("A new feeder that is given the old one's headers knows the stream") {
  const std::string name = GENERATE("margins.h264", "margins.hevc", "709.mpeg2");
  const Reference clip(name);
  Recorder old(test::codec_of(name));
  old.feed(clip.packets[0].bytes, 50);
  Recorder next(test::codec_of(name));
  next.feed(old.feeder->headers() + "the end of some unit" + clip.packets[1].bytes, 50);
  next.feeder->finish();
  REQUIRE(next.pictures.size() == 1);
  const Facts& facts = next.pictures[0].facts;
  CHECK((facts.crop ? facts.crop->left == 6 && facts.crop->top == 10 : facts.colour->matrix == 1));
}

TEST_CASE("Colours that FFmpeg's encoders do not write are read too") {
  Recorder mpeg4(Codec::mpeg4);
  mpeg4.feed(
      start + '\xb5' + packed("0 0001 1 101 1 1 00000001 00000001 00000110 1") + start + "\xb6\x10",
      9);
  mpeg4.feeder->finish();
  const video::Colour colour = mpeg4.pictures.at(0).facts.colour.value();
  CHECK((colour.matrix == 6 && colour.full_range));
  const std::string adobe(
      "\xff\xd8\xff\xee\0\x0e"
      "Adobe\0\x64\0\0\0\0\0",
      18);
  CHECK(read_jpeg_colour(adobe).matrix == 0);
}

TEST_CASE("HEVC's references are read from its slices, and from sets that are predicted") {
  Recorder found(Codec::hevc);
  found.feed(test::clip("chain.hevc"), 7);
  CHECK(found.pictures.at(0).facts.distances.empty());
  CHECK(found.pictures.at(1).facts.distances == std::vector{-1});
  CHECK(found.pictures.at(3).facts.distances.at(0) == -1);

  // From pictures -1, -3 and 2, moved by -1: the first is used, the second dropped, the third only
  // kept, and the picture that had the set is used.
  const std::string bytes = packed("1 1 1 1 00 01 1");
  BitReader bits(bytes);
  std::string text;
  for (const auto& each : read_reference_set(bits, {{{-1, true}, {-3, true}, {2, true}}}, false)) {
    text += std::to_string(each.distance) + (each.used ? " used " : " kept ");
  }
  CHECK(text == "-1 used -2 used 1 kept ");
}

TEST_CASE("AV1 says at its key frame how large its pictures may become") {
  const Reference clip("av1_grow.ivf");
  CHECK(read_av1(clip.packets[0].bytes).value().largest == video::Size{352, 288});
}
