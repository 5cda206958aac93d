// cudaload-run, with programs that link libcuda.so.1 or open it.
#include <csignal>
#include <set>

#include "support/build_facts.hpp"
#include "support/hardware.hpp"
#include "trace/support.hpp"

using test::says;
using test::usual_results;

namespace {

using Words = std::vector<std::string>;

test::Outcome run(const Words& words, test::Environment environment = {},
                  const std::string& input = {}) {
  // A sanitizer's runtime has more thread-local storage than cudaload-run leaves room for.
  if (test::sanitized) environment["GLIBC_TUNABLES"] = "glibc.rtld.optional_static_tls=2000000";
  return test::run(test::program("cudaload-run"), words, environment, input);
}

std::string driver_folder() { return test::build_folder() / "fakes/trace"; }

// Its run path leads to a libcuda.so.1, before LD_LIBRARY_PATH is searched.
std::string unmodified() { return test::program("traced_direct"); }

test::Outcome run_on_fake(Words options, const Words& steps,
                          const test::Environment& environment = {}) {
  options.push_back(unmodified());
  options.insert(options.end(), steps.begin(), steps.end());
  options.insert(options.begin(), {"--driver", driver_folder()});
  return run(options, environment);
}

// So that a trace can have a relative name.
test::Outcome run_in(const std::filesystem::path& folder, const Words& words) {
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder);
  test::Outcome outcome = run(words);
  std::filesystem::current_path(before);
  return outcome;
}

}  // namespace

TEST_CASE("cudaload-run traces a program that has a run path to its driver") {
  REQUIRE(test::run(unmodified(), {"work"}, {{"CUDALOAD_TRACE", "stderr"}}).err.empty());
  const auto quiet = run_on_fake({}, {"work"});
  CHECK(quiet.out + quiet.err == usual_results);
  const auto traced =
      run_on_fake({"--trace", "stderr"}, {"work", "open=libcuda.so:cuCtxSynchronize"});
  CHECK(traced.out == usual_results + std::string("801\n"));
  CHECK(test::count_of(traced.err, "] cu") == 9);
  CHECK_THAT(traced.err, says("scale(float*, int)") && says("cuCtxSynchronize is not exported by"));
}

TEST_CASE("cudaload-run has an option for each setting") {
  CHECK(run_on_fake({"--fail", "cuInit=999", "--FAIL=cuMemFree"}, {"work"}).out ==
        "999 0 0 0 0 0 101 2\n");
  CHECK(run_on_fake({"--max-version", "12.2"}, {"version"}).out == "12020\n");
  CHECK(run_on_fake({"--hide", "cuMemFree", "-q"}, {"work"}).out == "0 0 0 0 0 0 101 801\n");
  CHECK_THAT(run_on_fake({"--leaks"}, {"buffers=1"}).err,
             says("1000 bytes") && says("forget_buffers("));
  CHECK(test::lines(run_on_fake({"-t", "stderr", "--filter", "failures"}, {"work"}).err).size() ==
        1);
  CHECK_THAT(run_on_fake({"-v"}, {"work"}).err,
             says("Using " + driver_folder()) && !says("/cudaload/"));
  CHECK(run({"--driver", "sim", unmodified(), "pattern=icg"}).out == "0 0 0 ");
  CHECK(run({"-q", "--driver", "none", unmodified(), "pattern=i"}).out == "100 ");
}

TEST_CASE("Under cudaload-run, a function that no catalog has is the driver's own") {
  CHECK(run_on_fake({"--trace", "summary"}, {"newer"}).out == "42 42 42\n");
}

TEST_CASE("With no option, cudaload-run steps over a stub and says why CUDA fails") {
  const test::TemporaryFolder stubs;
  test::link_file(stubs / "libcuda.so.1", test::fake("stub_driver"));
  const test::Environment path = {{"LD_LIBRARY_PATH", stubs.path() + ":" + driver_folder()}};
  const auto found = run({unmodified(), "work"}, path);
  CHECK(found.out + found.err == usual_results);

  const auto failed = run_on_fake({}, {"pattern=i"}, {{"FAKE_NO_DEVICE", "1"}});
  CHECK(failed.out == "100 ");
  CHECK(test::lines(failed.err).size() == 1);
  CHECK_THAT(failed.err, says("cudaload: ") && says("CUDA_ERROR_NO_DEVICE"));
}

TEST_CASE("Under cudaload-run a program starts with no driver, and is told that there is none") {
  if (test::machine_has_driver()) SKIP("This machine has a driver.");
  const test::TemporaryFolder folder;
  std::filesystem::create_directory(folder / "bin");
  std::filesystem::copy_file(unmodified(), folder / "bin/traced");
  REQUIRE(test::run(folder / "bin/traced").status == 127);
  const auto started = run({folder / "bin/traced", "pattern=i"});
  CHECK(started.out == "100 ");
  CHECK(started.err ==
        test::run(test::program("traced_shared"), {"pattern=i"}, {{"CUDALOAD_LOG", "1"}}).err);
}

TEST_CASE(
    "cudaload-run stands in for NVML and the video libraries, and keeps the driver's compiler") {
  const test::TemporaryFolder folder;
  const test::TemporaryFolder outdated;
  for (const char* name : {"libcuda.so.1", "libnvidia-ml.so.1", "libnvcuvid.so.1",
                           "libnvidia-encode.so.1", "libnvidia-nvvm.so.4"})
    std::filesystem::copy_file(test::fake("recording_driver"), folder / name);
  test::link_file(outdated / "libnvidia-nvvm.so.4", test::fake("stub_driver"));
  const auto traced =
      run({"--driver", folder.path(), "--nvml", folder.path(), "-t", "stderr", unmodified(),
           "open=libnvidia-ml.so.1:nvmlShutdown", "open=libnvcuvid.so:cuvidGetDecoderCaps",
           "open=libnvidia-encode.so.1:NvEncodeAPIGetMaxSupportedVersion",
           "file-of=libnvidia-nvvm.so.4"},
          {{"LD_LIBRARY_PATH", outdated.path()}});
  CHECK(traced.out == "0\n0\n0\n" + folder / "libnvidia-nvvm.so.4\n");
  CHECK(test::lines(traced.err).size() == 3);
  CHECK_THAT(traced.err, says("nvmlShutdown() = NVML_SUCCESS") && says("cuvidGetDecoderCaps(") &&
                             says("= NV_ENC_SUCCESS, version=208"));
}

TEST_CASE("A program that links cudaload itself is traced once under cudaload-run") {
  for (const char* kind : {"traced_shared", "traced_static"}) {
    const auto traced =
        run({"-t", "stderr", test::program(kind), "work", "open=libcuda.so.1:cuDriverGetVersion"},
            {{"LD_LIBRARY_PATH", driver_folder()}});
    CHECK(traced.out == usual_results + std::string("0\n"));
    CHECK(test::lines(traced.err).size() == 9);
  }
}

TEST_CASE("cudaload-run keeps a program's arguments, input, exit status and signals") {
  const Words odd = {"", "--trace", "--", "[a,b]", "-h", "a b\n\xff", "--x=1", "++"};
  Words words = {"--leaks", "printf", "<%s>"};
  words.insert(words.end(), odd.begin(), odd.end());
  CHECK(run(words).out == "<><--trace><--><[a,b]><-h><a b\n\xff><--x=1><++>");
  words.insert(words.begin() + 1, "--");
  CHECK(run(words).out == "<><--trace><--><[a,b]><-h><a b\n\xff><--x=1><++>");
  CHECK(run({"cat"}, {}, "input").out == "input");
  CHECK(run({"sh", "-c", "exit 37"}).status == 37);
  CHECK(run({"sh", "-c", "kill -TERM $$"}).status == 128 + SIGTERM);
  const Words inherited = {"-c",
                           "ls /proc/self/fd; exec grep -E '^Sig(Blk|Ign)' /proc/self/status"};
  CHECK(run({"sh", inherited[0], inherited[1]}).out == test::run_tool("sh", inherited).out);
}

TEST_CASE("Under cudaload-run each child gets a file of its own, and nothing else is written") {
  const test::TemporaryFolder folder;
  const std::string script = R"(cd / && "$0" calls=1 && "$0" calls=2 && exec "$0" calls=3)";
  for (int round = 0; round < 2; ++round) {
    const auto ran = run_in(folder.path(), {"--driver", driver_folder(), "-t", "calls.txt", "sh",
                                            "-c", script, unmodified()});
    CHECK(ran.status == 0);
    CHECK(test::count_of(test::read_file(folder / "calls.txt"), "cuDeviceGet") == 1);
  }
  std::multiset<std::size_t> calls;
  for (const auto& file : std::filesystem::directory_iterator(folder.path()))
    calls.insert(test::count_of(test::read_file(file), "cuDeviceGet"));
  CHECK(calls == std::multiset<std::size_t>{1, 2, 2, 3, 3});
}

TEST_CASE("A cudaload-run inside another leaves the outer one's trace alone") {
  const test::TemporaryFolder folder;
  const auto ran =
      run({"--driver", driver_folder(), "--trace", folder / "calls.txt", "sh", "-c",
           R"("$0" calls=1 && "$1" "$0" calls=2)", unmodified(), test::program("cudaload-run")});
  CHECK(ran.status == 0);
  CHECK(test::count_of(test::read_file(folder / "calls.txt"), "cuDeviceGet") == 1);
}

TEST_CASE("A long timeline is whole in a folder whose name has a percent sign") {
  const test::TemporaryFolder folder;
  std::filesystem::create_directory(folder / "a%20b");
  const auto ran = run_in(folder / "a%20b", {"--driver", driver_folder(), "-t", "calls.json",
                                             unmodified(), "calls=50000"});
  CHECK(ran.err.empty());
  CHECK(test::count_of(test::read_file(folder / "a%20b/calls.json"), "cuDeviceGet") == 50000);
}

TEST_CASE("cudaload-run refuses what is wrong before it runs anything") {
  const auto refuses = [](Words words, const std::string& cause) {
    words.insert(words.end(), {"echo", "ran"});
    const auto refused = run(words);
    CHECK(refused.status == 125);
    CHECK(refused.out.empty());
    CHECK_THAT(refused.err, says(cause));
  };
  refuses({"--fail", "cuMalloc"}, "\"cuMalloc\" is not an entry point");
  refuses({"--filter", "cuMalloc"}, "CUDALOAD_TRACE_FILTER");
  refuses({"--hide", "cuMalloc"}, "CUDALOAD_HIDE has \"cuMalloc\"");
  refuses({"--max-version", "new"}, "not a CUDA version");
  refuses({"--driver", "/absent/libcuda.so.1"}, "/absent/libcuda.so.1");
  refuses({"--tarce"}, "\"--tarce\" is not an option");
  CHECK(run({}).status == 125);
  CHECK(run({"/absent/program"}).status == 127);
  CHECK(run({"/"}).status == 126);
  CHECK_THAT(run({"--help"}).out, says("--max-version"));
}
