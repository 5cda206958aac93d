// The decoder's own logic, on the fake libnvcuvid. fakes/parser.cpp describes its streams.
#include <catch2/generators/catch_generators.hpp>
#include <cudaload/video.hpp>
#include <numeric>
#include <random>
#include <thread>

#include "support/build_facts.hpp"
#include "video/on_fake.hpp"
#include "video/reference.hpp"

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
                                     shape.full_chroma ? " 3 " : " 1 ", shape.surfaces, "\n"});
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

TEST_CASE("Frames have the crop of their own real parameter set, from pieces of any size") {
  const std::string suffix = GENERATE(".h264", ".hevc");
  const Shape whole{{256, 160}};
  const Shape right{{256, 160}, {250, 150}};
  Script script;
  for (const auto& [name, shape, margin] : {std::tuple{"margins", whole, video::Size{6, 10}},
                                            {"right", right, {}},
                                            {"709", whole, {}}}) {
    // The fake passes over a real picture, and finds its own kind at the end of it.
    const auto number = static_cast<unsigned>(script.frames.size());
    script.bytes += test::Reference(name + suffix).packets[0].bytes +
                    "\nS 256 160 256 160 8 1 4\nP " + std::to_string(number) + " 2\n";
    script.frames.push_back(Script::pixels(shape, number, margin));
  }
  on_fake([&](fake::State&) {
    video::Decoder decoder(test::codec_of(suffix));
    for (const std::size_t piece : {3U, 1000U, 100000U}) CHECK(plays(decoder, script, piece));
    CHECK(plays(decoder, five));
  });
}

TEST_CASE("A size that the parser would drop in silence is an error, in mid-stream too") {
  const std::string wide = test::clip("wide.h264");
  on_fake([&](fake::State&) {
    video::Decoder decoder(Codec::h264);
    CHECK_THAT(error_of([&] {
                 plays(decoder, {five.bytes + wide, {}});
               }),
               says("H.264 of 8448x64"));
  });
}

TEST_CASE("Damage spreads to the frames predicted from it, and no further") {
  on_fake([](fake::State&) {
    for (const unsigned delay : {0U, 8U}) {
      video::Decoder decoder(Codec::hevc, {nullptr, delay, {}});
      std::string flawed;
      const auto note = [&](const video::FrameView& frame) {
        flawed += frame.flawed() ? 'x' : '.';
      };
      // Picture 1 is shown before its damaged reference, and 7 has lost its own.
      decoder.decode(std::string("S 64 32 64 32 8 1 6\nP 0 2\nP 2 9 0\nP 1 2 2\nP 3 2 2\nP 4 2\n"
                                 "P 5 2 4\nP 7 2 6\nP 8 2 7\nP 9 2\n"),
                     note);
      video::Packet known_bad(std::string_view("P 10 2 9\n"));
      known_bad.damaged = true;
      decoder.decode(known_bad, note);
      decoder.decode(std::string("P 11 2 10\n"), note);
      decoder.flush(note);
      CHECK(flawed == ".xxx..xx.xx");
    }
  });
}

TEST_CASE("Frames begin at a key frame, leave out hidden ones, and are timed from the last stamp") {
  on_fake([](fake::State&) {
    video::Decoder decoder(Codec::hevc);
    std::vector<std::int64_t> times;
    const auto note = [&](const video::FrameView& frame) { times.push_back(frame.timestamp); };
    const std::string no_key_frame = "S 64 32 64 32 8 1 6\nP 1 2 0\n";
    decoder.decode(no_key_frame, note);
    video::Packet trimmed("P 2 2\n", 6, -7);
    trimmed.hidden = true;
    decoder.decode(trimmed, note);
    decoder.decode({std::string("P 3 2 2\nP 4 2 3\n"), 5}, note);
    decoder.flush(note);
    CHECK(times == std::vector<std::int64_t>{5, 400005});
    decoder.decode(no_key_frame, note);
    CHECK_SAYS("that decoding can start from", decoder.flush(note));
  });
}

TEST_CASE("Times in decoding order go to the frames in display order") {
  on_fake([](fake::State&) {
    video::Decoder decoder(Codec::h264);
    std::vector<std::int64_t> times;
    const auto note = [&](const video::FrameView& frame) { times.push_back(frame.timestamp); };
    decoder.decode(std::string("S 64 32 64 32 8 1 6\n"), note);
    const std::vector<std::int64_t> stamps = {0, 10, 20, 70, 80, 90};
    const std::string order = "031254";
    for (std::size_t i = 0; i < stamps.size(); ++i) {
      const std::string bytes = "P " + order.substr(i, 1) + " 2\n";
      video::Packet packet(bytes, stamps[i]);
      packet.stamped_in_decoding_order = true;
      decoder.decode(packet, note);
    }
    decoder.flush(note);
    CHECK(times == stamps);
  });
}

TEST_CASE("VP9 and AV1 keep their references when they grow with no key frame") {
  const std::string name = GENERATE("vp9_grow.ivf", "av1_grow.ivf");
  // The fake passes over the real key frame, which says that AV1 may grow to 352x288.
  Script script{test::Reference(name).packets[0].bytes + "\n", {}};
  for (const unsigned number : {0U, 1U, 2U, 3U}) {
    const Shape shape{{64 + 80 * number, 32}};
    script.add(shape, 0);
    script.bytes += "P " + std::to_string(number) + " 2";
    script.bytes += number > 0 ? " " + std::to_string(number - 1) + "\n" : "\n";
    script.frames.push_back(Script::pixels(shape, number, {}));
  }
  const auto body = [&](fake::State& state) {
    state.has_vp9_and_av1 = true;
    video::Decoder decoder(test::codec_of(name));
    if (load().has("cuvidReconfigureDecoder")) {
      CHECK(plays(decoder, script));
    } else {
      CHECK_SAYS("changes to 144x32 with no key frame", plays(decoder, script));
    }
  };
  on_fake(body);
  on_fake(body, {{"CUDALOAD_HIDE", "cuvidReconfigureDecoder"}});
}

TEST_CASE("VP9 that grows after its pictures were dropped is an error, unless room was reserved") {
  std::string bytes = test::Reference("vp9_grow.ivf").packets[0].bytes;
  bytes += "\nS 64 32 64 32 8 1 4\nP 0 2\n";
  constexpr auto count = static_cast<unsigned>((std::size_t{128} << 20U) / sizeof(CUVIDPICPARAMS));
  for (unsigned i = 0; i < count; ++i) {
    bytes += "P " + std::to_string(i + 1) + " 2 " + std::to_string(i) + "\n";
  }
  video::Packet long_run(bytes);
  long_run.hidden = true;
  const Shape larger{{128, 32}};
  Script growth = Script().add(larger, 0);
  growth.bytes += "P " + std::to_string(count + 1) + " 2 " + std::to_string(count) + "\n";
  growth.frames = {Script::pixels(larger, count + 1, {})};
  on_fake([&](fake::State& state) {
    state.has_vp9_and_av1 = true;
    for (const video::Size reserve : {video::Size{}, larger.coded}) {
      video::Decoder decoder(Codec::vp9, {nullptr, 4, reserve});
      CHECK(decoder.decode(long_run).empty());
      if (reserve == larger.coded) {
        // The fake still holds the last two frames of the run.
        Collected frames;
        decoder.decode(growth.bytes, frames);
        decoder.flush(frames);
        CHECK((frames.back() == growth.frames[0]));
      } else {
        CHECK_SAYS("too long after a key frame", plays(decoder, growth));
      }
    }
  });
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

TEST_CASE("An error from deep in the decoder names the program's call") {
  on_fake([](fake::State&) {
    video::Decoder decoder(Codec::h264);
    const std::string too_large = Script().add({{528, 32}}, 1).bytes;
    const Error error = ERROR_OF(decoder.decode(too_large));
    CHECK(error.line() == __LINE__ - 1);
    CHECK_THAT(error.file(), says("decoder_test.cpp"));
  });
}

TEST_CASE("A plugin that decodes exports no decoder, and nothing that keeps it loaded") {
  const auto symbols =
      test::run_tool(test::symbol_lister, {"-D", "--defined-only", test::fake("video_plugin")});
  REQUIRE_THAT(symbols.out, says("count_frames"));
  for (const std::string& line : test::lines(symbols.out)) {
    CHECK_THAT(line, !says(" u ") && !says("init_video"));
    // The standard library's templates are the program's, whatever their arguments.
    if (line.find(" _ZN8cudaload") == std::string::npos &&
        line.find(" _ZNK8cudaload") == std::string::npos)
      continue;
    CHECK_THAT(line, !says("7Decoder") && !says("6Parser") && !says("Pipeline") && !says("Syntax"));
  }
}

TEST_CASE("Codecs are named in any ordinary spelling") {
  for (const char* text : {"h264", " H.264 ", "AVC", "h-264"})
    CHECK(video::parse_codec(text) == Codec::h264);
  for (const char* text : {"", "h26", "h2644"}) CHECK_FALSE(video::parse_codec(text));
  CHECK(video::parse_codec("H.265") == Codec::hevc);
  CHECK(video::parse_codec(name(Codec::av1)) == Codec::av1);
}
