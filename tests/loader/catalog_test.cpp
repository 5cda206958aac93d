// Checks the catalog against NVIDIA's real drivers, stub and headers, without the generator.
#include "catalogs/generated/cuda.hpp"
// The catalog's names have to come before cuda.h's macros.
#include <catch2/generators/catch_generators.hpp>
#include <cudaload/cudaload.hpp>
#include <cudaload/table.hpp>
#include <set>

#include "loader/fake_driver.hpp"
#include "support/build_facts.hpp"

namespace fs = std::filesystem;
using cudaload::State;
using cudaload::catalogs::cuda::catalog;
using test::says;

namespace {

using GetProcAddress = int(const char*, void**, int, std::uint64_t, int*);

struct Answer {
  int result;
  void* function;
  int status;
};

Answer ask(GetProcAddress* get, const char* name, int version, bool per_thread = false) {
  Answer answer{-1, nullptr, -1};
  answer.result = get(name, &answer.function, version, per_thread ? 2 : 0, &answer.status);
  return answer;
}

GetProcAddress* ours() {
  const auto slot = catalog.rows[catalog.find_symbol("cuGetProcAddress_v2")].member;
  return reinterpret_cast<GetProcAddress* const*>(cudaload_get_table())[slot];
}

bool is_intercepted(std::string_view base) {
  const std::set<std::string_view> watched = {"cuInit",
                                              "cuGetProcAddress",
                                              "cuModuleLoad",
                                              "cuModuleLoadData",
                                              "cuModuleLoadDataEx",
                                              "cuModuleLoadFatBinary",
                                              "cuLibraryLoadData",
                                              "cuLibraryLoadFromFile"};
  return watched.count(base) == 1;
}

std::set<std::string> exports_of(const std::string& library) {
  const auto listed =
      test::run_tool(test::symbol_lister, {"--dynamic", "--defined-only", "-j", library});
  REQUIRE(listed.status == 0);
  const auto names = test::lines(listed.out);
  return {names.begin(), names.end()};
}

}  // namespace

TEST_CASE("The catalog agrees, symbol by symbol, with cuGetProcAddress of NVIDIA's drivers") {
  const auto [version, at_least] =
      GENERATE(std::pair(12090, 650), std::pair(13010, 675), std::pair(13020, 695));
  if (!test::on_real_driver(version)) return;
  const auto cuda = cudaload::load();
  REQUIRE(cuda.driver_version() == version);
  void* driver = test::open_library(cuda.driver_path());
  auto* theirs = test::find_function<GetProcAddress>(driver, "cuGetProcAddress_v2");

  int agreed = 0;
  for (const cudaload::catalogs::Slot slot : catalog.exported) {
    const cudaload::catalogs::Row& row = catalog.rows[slot];
    const char* base = catalog.symbol(row.base);
    const bool per_thread = row.stream != cudaload::catalogs::Stream::plain;
    void* exported = test::find_symbol(driver, catalog.symbol(slot));
    CAPTURE(catalog.symbol(slot), row.since);
    if (row.since > version) {
      CHECK(exported == nullptr);
      continue;
    }
    // NVIDIA's typedef dates cuLaunchHostFunc_v2 13.1, but that driver has only the first variant.
    if (version == 13010 && base == std::string("cuLaunchHostFunc")) {
      CHECK((exported == nullptr) == (row.since == 13010));
      CHECK(ask(ours(), base, version, per_thread).function != nullptr);
      continue;
    }
    const Answer expected = ask(theirs, base, row.since, per_thread);
    CHECK(expected.function == exported);
    CHECK((exported == nullptr ||
           ask(theirs, base, row.since - 10, per_thread).function != exported));
    agreed += exported != nullptr ? 1 : 0;

    for (const int asked : {row.since - 10, int{row.since}, version}) {
      const Answer real = ask(theirs, base, asked, per_thread);
      const Answer through = ask(ours(), base, asked, per_thread);
      CAPTURE(asked);
      CHECK(through.result == real.result);
      CHECK(through.status == real.status);
      CHECK((through.function == real.function || is_intercepted(base)));
    }
  }
  CHECK(agreed >= at_least);
}

TEST_CASE("cuGetProcAddress never gives a function of another signature") {
  if (!test::on_real_driver(12090)) return;
  void* driver = test::open_library(cudaload::load().driver_path());
  auto* theirs = test::find_function<GetProcAddress>(driver, "cuGetProcAddress_v2");
  void* older = test::find_symbol(driver, "cuMemcpyBatchAsync");
  REQUIRE(ask(theirs, "cuMemcpyBatchAsync", 13000).function == older);

  const Answer adapted = ask(ours(), "cuMemcpyBatchAsync", 13000);
  CHECK(adapted.function != older);
  CHECK(adapted.function != nullptr);
  CHECK(ask(ours(), "cuMemcpyBatchAsync", 12080).function == older);
  CHECK(ask(ours(), "cuMulticastBindAddr", 13010).function == nullptr);

  for (const char* name : {"cuNoSuchThing", "cuMemAlloc_v2", "cuinit", "cuvidCreateDecoder"}) {
    CHECK(ask(ours(), name, 12000).status == ask(theirs, name, 12000).status);
  }
  CHECK(ask(ours(), "cuMemFree", 99000).function == ask(theirs, "cuMemFree", 99000).function);
  CHECK(ask(ours(), nullptr, 12000).result == CUDA_ERROR_INVALID_VALUE);
}

TEST_CASE("Under a version cap and a hidden list, calls, queries and look-ups agree") {
  if (!test::on_real_driver(13020, {{"CUDALOAD_MAX_VERSION", " 11.8"},
                                    {"CUDALOAD_HIDE", "cumemallocasync, cuMemcpyHtoD_v2,"}})) {
    return;
  }
  const auto cuda = cudaload::load(13000);
  int version = 0;
  CHECK(cuDriverGetVersion(&version) == CUDA_SUCCESS);
  CHECK(version == 11080);
  CHECK(cuda.driver_version() == 11080);
  CHECK_THAT(cuda.message(), says("CUDALOAD_MAX_VERSION"));

  std::set<std::string> hidden;
  for (const auto& entry : cuda.entry_points()) {
    CAPTURE(entry.symbol);
    const bool per_thread = std::string_view(entry.symbol).find("_pt") != std::string_view::npos;
    const Answer answer = ask(ours(), entry.name, entry.since, per_thread);
    CHECK((answer.function == nullptr) == (entry.state == State::missing));
    if (entry.since > 11080) {
      CHECK(entry.state == (entry.adapted_since <= 11080 ? State::adapted : State::missing));
    } else if (entry.state != State::native) {
      hidden.insert(entry.symbol);
    }
  }
  // The driver itself lacks this one.
  hidden.erase("cuEventCreateFromEGLSync");
  CHECK(hidden == std::set<std::string>{"cuMemAllocAsync", "cuMemAllocAsync_ptsz",
                                        "cuMemcpyHtoD_v2", "cuMemcpyHtoD_v2_ptds"});
  CHECK(cuMemAllocAsync(nullptr, 0, nullptr) == CUDA_ERROR_NOT_SUPPORTED);
  CHECK_THAT(cudaload_explain(CUDA_ERROR_NOT_SUPPORTED), says("CUDALOAD_HIDE"));
  CHECK(ask(ours(), "cuMemAllocAsync", 99000).function == nullptr);
  CHECK(ask(ours(), "cuLibraryUnload", 99000).function == nullptr);
  CHECK(reinterpret_cast<int (*)(int*)>(ask(ours(), "cuDriverGetVersion", 12000).function)(
            &version) == 0);
  CHECK(version == 11080);
}

TEST_CASE("The exports cover NVIDIA's stub, and are nothing but the catalog and the C API") {
  const auto stub = exports_of(test::real_stub());
  auto exported = exports_of(test::shared_library());
  REQUIRE(stub.size() > 700);
  for (const std::string& name : stub) {
    CAPTURE(name);
    CHECK((exported.count(name) == 1 || name.rfind("cudbg", 0) == 0 ||
           name == "cuDriverGetGpuCodeIsaVersion"));
  }
  std::size_t in_core = 0;
  for (const auto& entry : cudaload::full_catalog()) {
    const bool is_in_core = entry.library <= cudaload::Library::video_encode;
    in_core += is_in_core ? 1 : 0;
    CHECK(exported.erase(entry.symbol) == (is_in_core ? 1 : 0));
  }
  CHECK(cudaload::catalog().size() == in_core);
  CHECK(cudaload::full_catalog().size() > in_core);
  for (const std::string& name : exported) CHECK(name.rfind("cudaload_", 0) == 0);
}

TEST_CASE("A base name means what each header set's preprocessor makes of it") {
  if (!fs::exists(test::header_sets_folder)) SKIP("NVIDIA's header sets need pip");
  if (!test::isolated({{"CUDALOAD_DRIVER", "none"}})) return;
  const test::TemporaryFolder folder;
  // The renaming macros need none of these headers' contents.
  for (const char* foreign : {"GL/gl.h", "EGL/egl.h", "EGL/eglext.h"})
    test::write_file(folder / foreign, "");
  std::set<std::string> bases;
  for (const auto& entry : cudaload::load().entry_points()) bases.insert(entry.name);
  std::string source =
      "#include <cudaGL.h>\n#include <cudaEGL.h>\n#include <cudaVDPAU.h>\n@ CUDA_VERSION";
  for (const std::string& base : bases) source += " " + base;

  int sets = 0;
  for (const auto& headers : fs::directory_iterator(test::header_sets_folder)) {
    if (!fs::exists(headers.path() / "cudaEGL.h")) continue;
    ++sets;
    for (const bool per_thread : {false, true}) {
      const auto expanded =
          test::run_tool(test::cxx_compiler,
                         {"-E", "-P", "-xc", "-I", headers.path().string(), "-I", folder.path(),
                          per_thread ? "-DCUDA_API_PER_THREAD_DEFAULT_STREAM" : "-DLEGACY", "-"},
                         source);
      REQUIRE(expanded.status == 0);
      const std::size_t marker = expanded.out.rfind('@');
      const std::string_view declarations(expanded.out.data(), marker);
      std::istringstream words(expanded.out.substr(marker + 1));
      int version = 0;
      words >> version;
      const auto status = cudaload::load(version, {}, per_thread);
      for (const std::string& base : bases) {
        std::string symbol;
        words >> symbol;
        CAPTURE(version, per_thread, base);
        // With per-thread streams this is an inline function, which calls the plain one.
        if (base == "cuGetProcAddress") symbol = symbol.substr(0, symbol.find("_ptsz"));
        // A header that does not declare the function gives its name no meaning.
        CHECK((status.entry_point(base).symbol == symbol ||
               declarations.find(symbol + "(") == std::string_view::npos));
      }
    }
  }
  CHECK(sets >= 17);
}
