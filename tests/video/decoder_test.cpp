// The decoder's own logic, on the fake libnvcuvid. fakes/parser.cpp describes its streams.
#include <cudaload/video.hpp>
#include <numeric>
#include <random>
#include <thread>

#include "video/on_fake.hpp"

using namespace cudaload;
using test::error_of;
using test::on_fake;
using test::says;
using video::Codec;

namespace {

struct Shape {
  video::Size coded = {64, 32};
  video::Size shown = coded;
  unsigned bits = 8;
  bool full_chroma = false;
  unsigned surfaces = 4;
};

// A stream for the fake, and the packed frames that it must give.
struct Script {
  std::string bytes;
  std::vector<std::string> frames;

  Script& add(const Shape& shape, unsigned count, video::Size margin = {}) {
    bytes += cudaload::detail::join({"S ", shape.coded.width, " ", shape.coded.height, " ",
                                     shape.shown.width, " ", shape.shown.height, " ", shape.bits,
                                     shape.full_chroma ? " 3 " : " 1 ", shape.surfaces, "\n"})
                 .c_str();
    std::vector<unsigned> order(count);
    std::iota(order.begin(), order.end(), static_cast<unsigned>(frames.size()));
    for (const unsigned number : order) frames.push_back(pixels(shape, number, margin));
    for (std::size_t i = 2; i < count; i += 2) std::swap(order[i - 1], order[i]);
    for (const unsigned number : order) bytes += "P " + std::to_string(number) + " 2\n";
    return *this;
  }

  static std::string pixels(const Shape& shape, unsigned number, video::Size margin) {
    const unsigned sample = shape.bits > 8 ? 2 : 1;
    std::string packed;
    for (unsigned plane = 0; plane < (shape.full_chroma ? 3U : 2U); ++plane) {
      const unsigned step = plane == 0 || shape.full_chroma ? 1 : 2;
      const unsigned right = (shape.shown.width + step - 1) / step * step * sample;
      for (unsigned y = margin.height / step; y * step < shape.shown.height; ++y) {
        for (unsigned x = margin.width * sample; x < right; ++x) {
          packed += static_cast<char>(fake::pixel_byte(number, plane, x, y));
        }
      }
    }
    return packed;
  }
};

struct Collected : std::vector<std::string> {
  void operator()(const video::FrameView& frame) {
    frame.copy_to(emplace_back(frame.size_bytes(), 0));
  }
};

bool plays(video::Decoder& decoder, const Script& script, std::size_t piece = SIZE_MAX / 2) {
  Collected frames;
  for (std::size_t at = 0; at < script.bytes.size(); at += piece) {
    decoder.decode(script.bytes.substr(at, piece), frames);
  }
  decoder.flush(frames);
  return frames == script.frames;
}

const Script five = Script().add({}, 5);

}  // namespace

TEST_CASE("Any run of sizes, crops and formats gives its frames in display order") {
  const auto body = [](fake::State& state) {
    std::mt19937 random(6);
    const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
    for (int round = 0; round < 60; ++round) {
      Script script;
      for (unsigned sequences = 1 + below(4); sequences > 0; --sequences) {
        const video::Size coded{32 + below(30), 16 + below(20)};
        script.add({coded,
                    {coded.width - below(9), coded.height - below(9)},
                    below(4) == 0 ? 10U : 8U,
                    below(4) == 0,
                    below(4) == 0 ? 30U : 4U},
                   1 + below(7));
      }
      video::Decoder decoder(Codec::hevc, {nullptr, below(9), {below(2000), below(60)}});
      CAPTURE(round, script.bytes);
      CHECK(plays(decoder, script));
      CHECK(plays(decoder, script, 1 + below(40)));
    }
    const bool reconfigured = state.calls["cuvidReconfigureDecoder"] > 0;
    CHECK(reconfigured == load().has("cuvidReconfigureDecoder"));
  };
  on_fake(body);
  on_fake(body, {{"CUDALOAD_HIDE", "cuvidReconfigureDecoder,cuvidGetDecodeStatus"}});
}

TEST_CASE("Reserved room spares a new hardware decoder") {
  on_fake([](fake::State& state) {
    video::Decoder decoder(Codec::h264, {nullptr, 4, {128, 64}});
    CHECK(plays(decoder, Script().add({}, 3).add({{128, 64}}, 3).add({}, 3)));
    CHECK(plays(decoder, five));
    CHECK(state.calls["cuvidCreateDecoder"] == 1);
    CHECK(state.calls["cuvidReconfigureDecoder"] == 2);
  });
}

TEST_CASE("Left and top margins are read from real parameter sets, in pieces of any size") {
  for (const auto& [name, margin] : {std::pair{"margins.h264", video::Size{6, 10}},
                                     {"margins.hevc", {6, 10}},
                                     {"interlaced.h264", {2, 12}},
                                     {"cropped.h264", {}},
                                     {"444.hevc", {}}}) {
    const std::string clip = test::clip(name);
    const Codec codec = *video::parse_codec(std::strrchr(name, '.'));
    on_fake([&, margin = margin](fake::State&) {
      // The fake passes over a line of real video.
      Script script{
          clip.substr(0,
                      clip.find(std::string("\0\0\1", 3) + (codec == Codec::h264 ? 'h' : 'D')) + 4),
          {}};
      script.bytes += '\n';
      script.add({}, 3, margin);
      video::Decoder decoder(codec);
      for (const std::size_t piece : {1U, 2U, 3U, 1000U}) CHECK(plays(decoder, script, piece));
      CHECK(plays(decoder, five));
    });
  }
}

TEST_CASE("A size that the parser would drop in silence is an error, in mid-stream too") {
  const std::string wide = test::clip("wide.h264").substr(0, 60);
  on_fake([&](fake::State&) {
    video::Decoder decoder(Codec::h264);
    CHECK_THAT(error_of([&] {
                 plays(decoder, {five.bytes + wide, {}});
               }),
               says("H.264 of 8448x64"));
  });
}

TEST_CASE("The margin scanner finds the same in damaged input however it is cut") {
  std::mt19937 random(3);
  for (const char* name : {"margins.hevc", "interlaced.h264"}) {
    const std::string clip = test::clip(name).substr(0, 300);
    for (int round = 0; round < 500; ++round) {
      std::vector<std::uint8_t> bytes(clip.begin(), clip.end());
      for (int i = 0; i < 3; ++i)
        bytes[random() % 90] = static_cast<std::uint8_t>(random() % 3 * random());
      const auto margin = [&](std::size_t piece) {
        video::detail::SpsScanner scanner(*video::parse_codec(std::strrchr(name, '.')));
        for (std::size_t at = 0; at < bytes.size();) {
          at += scanner.scan(&bytes[at], std::min(piece, bytes.size() - at));
        }
        return to_string(scanner.margin());
      };
      REQUIRE(margin(1000) == margin(1 + random() % 5));
    }
  }
}

TEST_CASE("Frames carry their timestamps and the hardware's verdict, and copies outlast it") {
  const auto body = [](fake::State&) {
    using video::Integrity;
    std::vector<video::Frame> kept;
    {
      video::Decoder decoder(Codec::h264);
      CHECK(decoder.decode({std::string("S 64 32 64 32 8 1 4\nP 1 9\n"), 70}).empty());
      CHECK(decoder.decode({std::string("P 0 2\n"), 50}).empty());
      kept = decoder.decode({std::string("P 2 8\n"), 90});
      for (auto& frame : decoder.flush()) kept.push_back(std::move(frame));
    }
    const bool told = load().has("cuvidGetDecodeStatus");
    const std::array verdicts = {Integrity::intact, Integrity::concealed, Integrity::damaged};
    REQUIRE(kept.size() == 3);
    for (unsigned i = 0; i < 3; ++i) {
      CHECK(kept[i].timestamp == 50 + 20 * i);
      CHECK(kept[i].integrity == (told ? verdicts.at(i) : Integrity::unknown));
      CHECK(kept[i].flawed() == (told && i > 0));
      CHECK((std::string(reinterpret_cast<const char*>(kept[i].planes[0].data()),
                         kept[i].bytes().size()) == five.frames[i]));
    }
    CHECK_THAT(error_of([&] { kept[0].copy_to(std::string(9, 0)); }), says("3072 bytes"));
  };
  on_fake(body);
  on_fake(body, {{"CUDALOAD_HIDE", "cuvidGetDecodeStatus"}});
}

TEST_CASE("What cannot be decoded is an error that names it") {
  on_fake([](fake::State&) {
    video::Decoder decoder(Codec::h264);
    const auto refusal = [&](const Script& script) {
      std::string message = error_of([&] { plays(decoder, script); });
      CHECK_THAT(error_of([&] { plays(decoder, five); }), says("Call reset()"));
      CHECK((decoder.reset() && plays(decoder, five)));
      return message;
    };
    CHECK_THAT(refusal(Script().add({{64, 32}, {64, 32}, 10}, 1)), says("10-bit 4:2:0 H.264"));
    CHECK_THAT(refusal(Script().add({{528, 32}}, 1)), says("528x32") && says("32x16 to 512x256"));
    CHECK_THAT(refusal(Script().add({{16, 16}}, 1)), says("of 16x16"));
    CHECK_THAT(refusal({"not a video", {}}), says("no H.264 picture in the 11 bytes"));
    CHECK(plays(decoder, {}));
    CHECK_THAT(error_of([&] { (void)decoder.decode({nullptr, 3}); }), says("null"));
    CHECK_THAT(error_of([] { (void)video::Decoder(Codec::h264_svc); }), says("H.264 SVC"));
    CHECK_THAT(error_of([] {
                 (void)video::Decoder(Codec::h264, {nullptr, 9, {}});
               }),
               says("delay is 9"));
    CHECK_THAT(error_of([] { (void)video::Decoder().flush(); }), says("empty"));
    CHECK_FALSE(video::capabilities({Codec::hevc}).fits({1024, 256}));
  });
}

TEST_CASE("A callback's exception comes out of the call, and stops further callbacks") {
  on_fake([](fake::State&) {
    video::Decoder decoder(Codec::h264);
    int calls = 0;
    CHECK_THROWS_AS(decoder.decode(five.bytes, [&](auto&) { throw ++calls; }), int);
    CHECK(calls == 1);
    decoder.reset();
    CHECK_THAT(error_of([&] { decoder.decode(five.bytes, [&](auto&) { decoder.reset(); }); }),
               says("its own callback"));
    CHECK((decoder.reset() && plays(decoder, five)));
  });
}

TEST_CASE("Each driver call that fails is reported and leaks nothing, with or without throwing") {
  on_fake([](fake::State& state) {
    static int reports = 0;
    const Script script = Script().add({}, 3).add({{48, 32}}, 1).add({{96, 32}}, 1);
    for (const ErrorHandler handler : {ErrorHandler{}, +[](const Error&) { ++reports; }}) {
      set_error_handler(handler);
      int call = 0;
      do {
        state.calls_until_failure = ++call;
        reports = 0;
        std::size_t frames = 0;
        const Error thrown = test::error_if_any([&] {
          video::Decoder decoder(Codec::h264);
          frames = decoder.decode(script.bytes).size();
          frames += decoder.flush().size();
        });
        CAPTURE(call, frames);
        const bool reported = take_error() || reports > 0 || thrown;
        CHECK(reported == (state.calls_until_failure == 0));
        CHECK((reported || frames == 5));
        REQUIRE(state.live.empty());
      } while (state.calls_until_failure == 0);
      CHECK(call > 40);
    }
  });
}

TEST_CASE("Decoders work and end on threads with no context, and after their stream's owner") {
  on_fake([](fake::State&) {
    std::array<bool, 4> played{};
    std::vector<std::thread> threads;
    for (bool& result : played) {
      Stream stream;
      video::Decoder decoder(Codec::h264, {stream, 2, {}});
      stream.close();
      threads.emplace_back([&result, moved = std::move(decoder)]() mutable {
        result = plays(moved, five) && !ContextView::current();
      });
    }
    for (auto& thread : threads) thread.join();
    CHECK(played == std::array{true, true, true, true});
  });
}

TEST_CASE("A mapped frame keeps its hardware decoder alive, and that its lock") {
  on_fake([](fake::State& state) {
    video::ContextLock lock(ContextView::current());
    video::PictureDecoder hardware;
    video::MappedFrame first;
    video::ParserCallbacks callbacks;
    callbacks.sequence = [&](const CUVIDEOFORMAT& format) {
      auto info = video::detail::Sequence{format, video::Chroma::yuv420, 4}.create_info({64, 32});
      info.vidLock = lock;
      hardware = video::PictureDecoder(info);
      return 4U;
    };
    callbacks.decode = [&](CUVIDPICPARAMS& picture) { return hardware.decode(picture); };
    callbacks.display = [&](const CUVIDPARSERDISPINFO& picture) {
      const std::lock_guard guard(lock);
      first = video::MappedFrame(hardware, picture);
      return false;
    };
    CHECK_FALSE(video::Parser(Codec::h264, callbacks).parse(five.bytes));
    CHECK((lock.close() && hardware.close()));
    CHECK(state.live.size() == 3);
    CHECK(DeviceSpan<std::uint8_t>(first.get(), 1).data()[first.pitch()] ==
          fake::pixel_byte(0, 0, 0, 1));
  });
}

TEST_CASE("A source yields every packet, may be dropped midway, and reports a bad file") {
  on_fake([](fake::State&) {
    const test::TemporaryFolder folder;
    const auto read = [&](const std::string& contents) {
      test::write_file(folder / "clip", contents);
      video::Source source(folder / "clip");
      CHECK(source.codec() == Codec::hevc);
      std::string bytes;
      for (int index = 0; const auto packet = source.next(); ++index) {
        CHECK(packet->timestamp == index);
        bytes.append(static_cast<const char*>(packet->data), packet->size);
      }
      CHECK_FALSE(source.next());
      return bytes;
    };
    CHECK(read(five.bytes) == five.bytes);
    CHECK(video::Source(folder / "clip").next());
    CHECK_THAT(error_of([&] { read("S\n!\nP\n"); }), says("cannot be read to its end"));
    CHECK_THAT(error_of([&] { read("text"); }), says(folder / "clip"));
    CHECK_THAT(error_of([&] { (void)video::Source(folder / "absent"); }), says("(301)"));
  });
}

TEST_CASE("Codecs are named in any ordinary spelling") {
  for (const char* text : {"h264", " H.264 ", "AVC", "h-264"})
    CHECK(video::parse_codec(text) == Codec::h264);
  for (const char* text : {"", "h26", "h2644"}) CHECK_FALSE(video::parse_codec(text));
  CHECK(video::parse_codec("H.265") == Codec::hevc);
  CHECK(video::parse_codec(name(Codec::av1)) == Codec::av1);
}
