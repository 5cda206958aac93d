// Loading the video libraries, and the programs that use them, on fakes.
#include "support/libraries.hpp"

#include <cudaload/nvcuvid.h>
#include <ffnvcodec/nvEncodeAPI.h>

#include <cudaload/video/capabilities.hpp>

#include "loader/info.hpp"
#include "video/on_fake.hpp"

using namespace cudaload;
using test::Installation;
using test::says;

TEST_CASE("With no video library, CUDA is usable and video has its own reason") {
  if (test::machine_has("libnvcuvid.so.1")) SKIP("This machine has a libnvcuvid of its own.");
  if (!test::isolated(Installation("").with())) return;
  const auto video = init_video();
  CHECK(init());
  CHECK(video.reason() == Reason::no_video_library);
  CHECK_THAT(video.message(), says("libnvcuvid.so.1") && says("NVIDIA_DRIVER_CAPABILITIES"));
  CHECK_THAT(init_video_encode().message(), says("libnvidia-encode.so.1"));
  CHECK_THAT(test::error_of([] { (void)video::capabilities({}); }), says(video.message()));
  std::uint32_t version = 0;
  CHECK(NvEncodeAPIGetMaxSupportedVersion(&version) == NV_ENC_ERR_NO_ENCODE_DEVICE);
  CHECK(cuvidGetVideoSourceState(nullptr) == cudaVideoState_Error);
}

TEST_CASE("The Video Codec SDK's stubs are named and closed, whatever junk they return") {
  for (const char* junk : {"1514961680", "0"}) {
    if (!test::isolated(Installation("video_stub").with({{"STUB_RESULT", junk}}))) continue;
    for (const auto& status : {init_video(), init_video_encode()}) {
      CHECK(status.attempts().begin()->reason == Reason::stub_driver);
      CHECK((status || status.reason() == Reason::stub_driver));
    }
    CHECK_FALSE(test::is_loaded(test::fake("video_stub")));
    CHECK(init());
  }
}

TEST_CASE("A good video library behind the stub is used") {
  const Installation good;
  const Installation stubbed("video_stub");
  const auto report =
      test::info(stubbed.with({{"STUB_RESULT", "7"}, {"LD_LIBRARY_PATH", good.path()}}));
  CHECK(report["video"]["decode"]["driver"]["path"] == good / "libnvcuvid.so.1");
  CHECK(report["video"]["decode"]["tried"][0]["reason"] == "stub_driver");
}

TEST_CASE("An older libnvcuvid lacks only the functions that it does not export") {
  if (!test::isolated(Installation("video_old").with())) return;
  const auto video = init_video();
  CHECK((video && video.has("cuvidCreateDecoder") && video.has("cuvidMapVideoFrame")));
  CHECK_FALSE(video.has("cuvidGetDecodeStatus"));
  CHECK_FALSE(video.has("cuvidReconfigureDecoder"));
  CHECK(cuvidReconfigureDecoder(nullptr, nullptr) == CUDA_ERROR_NOT_SUPPORTED);
  CHECK_THAT(cudaload_explain(CUDA_ERROR_NOT_SUPPORTED), says("cuvidReconfigureDecoder"));
}

TEST_CASE("The video libraries load on first use, without cuInit") {
  if (!test::isolated(Installation().with())) return;
  CHECK(test::fake_state().calls.empty());
  CHECK(load().has("cuvidDecodePicture"));
  CHECK(test::fake_state().calls.count("cuInit") == 0);
  CHECK(test::fake_state().live.empty());
  NV_ENCODE_API_FUNCTION_LIST functions{};
  functions.version = NV_ENCODE_API_FUNCTION_LIST_VER;
  REQUIRE(NvEncodeAPICreateInstance(&functions) == NV_ENC_SUCCESS);
  CHECK(functions.nvEncDestroyEncoder(nullptr) == NV_ENC_ERR_INVALID_ENCODERDEVICE);
}

TEST_CASE("An encoder that is older than the program's header is refused, with both versions") {
  const Installation installed;
  const test::Environment older = installed.with({{"FAKE_ENCODE_MAJOR", "9"}});
  const std::string ours =
      std::to_string(NVENCAPI_MAJOR_VERSION) + "." + std::to_string(NVENCAPI_MINOR_VERSION);
  const std::string theirs = "9." + std::to_string(NVENCAPI_MINOR_VERSION);
  if (test::isolated(installed.with()))
    CHECK(init_video_encode().library_version() == CUDALOAD_ENCODE_API);
  if (test::isolated(older)) {
    CHECK(init_video_encode().reason() == Reason::driver_too_old);
    CHECK_THAT(init_video_encode().message(),
               says("NVENC API " + ours) && says("serves " + theirs));
    CHECK(init_video_encode(CUDA_VERSION, {}, 9000));
    CHECK(init_video_encode(CUDA_VERSION, {}, -1).reason() == Reason::bad_argument);
    NV_ENCODE_API_FUNCTION_LIST functions{};
    functions.version = NV_ENCODE_API_FUNCTION_LIST_VER;
    CHECK(NvEncodeAPICreateInstance(&functions) == NV_ENC_ERR_INVALID_VERSION);
    CHECK_THAT(cudaload_explain(NV_ENC_ERR_INVALID_VERSION),
               says("NVENC API " + ours) && says("serves " + theirs));
  }
  const auto tool = [&](const std::vector<std::string>& arguments) {
    return test::run(test::program("cudaload-info"), arguments, older);
  };
  CHECK_THAT(tool({"--no-codecs"}).out, says("NVENC API " + theirs));
  CHECK_THAT(tool({"--no-codecs", "--encode-api", ours}).out,
             says("NVENC API " + ours) && says("serves " + theirs));
  CHECK(tool({"--encode-api", "new"}).status == 2);
}

TEST_CASE("The tool shows video status and the codecs, on one screen") {
  const Installation installed;
  const auto video = test::info(installed.with())["video"];
  CHECK((video["decode"]["usable"] && video["encode"]["usable"]));
  REQUIRE(video["models"].size() == 1);
  CHECK(video["models"][0]["formats"].size() == 5);
  CHECK(video["models"][0]["formats"][0]["max_width"] == 512);
  const std::string text = test::run(test::program("cudaload-info"), {}, installed.with()).out;
  CHECK_THAT(text, says("32x16 to 1024x256       3        4:2:0 8/10, 4:4:4 8/10"));
  // A real GPU may have eight more codecs.
  CHECK(test::lines(text).size() + 8 <= 24);
  CHECK(test::info(installed.with(), {"--no-codecs"})["video"]["models"].empty());
  CHECK(test::info({{"CUDALOAD_DRIVER", "none"}})["video"]["decode"]["reason"] == "no_driver");
}

TEST_CASE("C source for the Video Codec SDK's header links and runs, as with ours") {
  const Installation installed;
  for (const char* program : {"with_sdk_header", "with_our_header"}) {
    CHECK(test::run(test::program(program), {}, installed.with()).out == "0 1\n");
    CHECK(test::run(test::program(program), {}, {{"CUDALOAD_DRIVER", "none"}}).out == "3 0\n");
  }
}
