// PTX as text, in fatbins, through the linker and in libraries; and what is refused.
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstring>
#include <random>

#include "sim/ptx/support.hpp"
#include "support/files.hpp"

using namespace test;
using Catch::Matchers::ContainsSubstring;
using sim::Kind;

namespace {

template <typename T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

enum Packing : std::uint64_t { plain = 0, lz4 = 0x2000, zstd = 0x8000 };

// Both formats can hold text that is not made any shorter.
std::string packed(const std::string& text, Packing packing) {
  const auto size = static_cast<std::uint32_t>(text.size());
  if (packing == lz4)
    return '\xf0' + std::string((size - 15) / 255, '\xff') + static_cast<char>((size - 15) % 255) +
           text;
  if (packing == zstd)
    return "\x28\xb5\x2f\xfd\xa0" + bytes_of(size) + bytes_of(size << 3U | 1U).substr(0, 3) + text;
  return text;
}

std::string entry_of(const std::string& text, std::uint32_t architecture, Packing packing = plain) {
  const std::string payload = packed(text, packing);
  const std::array<std::uint64_t, 8> header{std::uint64_t{64} << 32U | 1U,
                                            payload.size(),
                                            payload.size(),
                                            std::uint64_t{architecture} << 32U,
                                            0,
                                            packing,
                                            0,
                                            text.size()};
  return bytes_of(header) + payload;
}

std::string fatbin_of(const std::string& entries) {
  return bytes_of(std::array<std::uint64_t, 2>{0x0010'0001'ba55'ed50, entries.size()}) + entries;
}

std::string repeated(const std::string& part, unsigned count) {
  std::string all;
  while (count-- != 0) all += part;
  return all;
}

std::string storing(unsigned value) {
  return module_around("st.u32 [%data], " + std::to_string(value) + ";");
}

unsigned result_of(CUfunction function) {
  const CUdeviceptr data = zeros(1);
  OK(run_kernel(function, data, 1));
  return download(data, 1)[0];
}

unsigned result_of(const void* image) {
  return result_of(get(cuModuleGetFunction, get(cuModuleLoadData, image), "k"));
}

int attribute_of(CUfunction function, CUfunction_attribute attribute) {
  return get(cuFuncGetAttribute, attribute, function);
}

}  // namespace

CONFORMS("Initial values may be nested, negative, or the addresses of variables and functions") {
  CUfunction function = kernel_around(R"(
    ld.global.u64 %d0, [middle]; ld.s16 %r1, [%d0]; ld.global.u64 %d1, [chosen];
    { .reg .b32 %r1; mov.u32 %r1, 99; }
    { .param .b32 a; .param .b32 r; st.param.b32 [a], %r1; shape: .callprototype (.param .b32 _) _ (.param .b32 _);
      call (r), %d1, (a), shape; ld.param.b32 %r1, [r]; }
    call (%r1), plus, (%r1, (1 << 3) * 2 - WARP_SZ / 8);
    targets: .branchtargets ZERO, ONE; add.u32 %r2, %t, 1; brx.idx %r2, targets;
    ZERO: ret; ONE: st.u32 [%data], %r1;)",
                                      R"(
    .func (.param .b32 r) negated(.param .b32 a) { .reg .b32 x; ld.param.b32 x, [a]; neg.s32 x, x; st.param.b32 [r], x; ret; }
    .func (.reg .b32 sum) plus(.reg .b32 a, .reg .b32 b) { add.u32 sum, a, b; ret; }
    .global .s16 rows[2][3] = {{1, 2, 3}, {-0x1e, 010, 0b1}};
    .global .u64 middle = generic(rows) + 6; .global .u64 chosen = negated;)");
  CHECK(result_of(function) == 42);
}

CONFORMS("A copy that has fewer bytes to read fills the rest with zeros") {
  const CUdeviceptr data = zeros(4);
  OK(cuMemsetD8(data, 0x11, 16));
  OK(run_kernel(
      kernel_around(R"(cp.async.cg.shared.global [tile], [%data], 16, 6; cp.async.wait_all;
    ld.shared.v4.u32 {%r1, %r2, %r3, %r4}, [tile]; st.v4.u32 [%data], {%r1, %r2, %r3, %r4};)"),
      data, 1));
  CHECK(download(data, 4) == Numbers{0x11111111, 0x1111, 0, 0});
}

TEST_CASE("A file's name of very many parts is read in good time") {
  OK(run_body("ret;", 1, 1, ".file 1" + repeated(" \"folder\"", 400'000) + "\n"));
  expect_no_finding();
}

CONFORMS("Lanes meet in a shuffle from different instructions") {
  const CUdeviceptr data = zeros(32);
  OK(run_kernel(kernel_around(R"(setp.lt.u32 %p0, %t, 16; @%p0 bra LOW;
    add.u32 %r1, %t, 100; shfl.sync.bfly.b32 %r2, %r1, 16, 31, -1; st.u32 [%own], %r2; ret;
    LOW: shfl.sync.bfly.b32 %r3, %t, 16, 31, -1; neg.s32 %r3, %r3; st.u32 [%own], %r3;)"),
                data, 32));
  const Numbers words = download(data, 32);
  CHECK(words[1] == 0U - 117);
  CHECK(words[17] == 1);
}

CONFORMS("Static and dynamic shared memory have one limit, and decide the occupancy") {
  CUfunction function = kernel_around("st.volatile.shared.u32 [%cell], 1;");
  CHECK(attribute_of(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) == 256);
  CHECK(attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) == 49152 - 256);
  CHECK(attribute_of(function, CU_FUNC_ATTRIBUTE_PTX_VERSION) == 80);
  CUdeviceptr data = 0;
  void* argument = &data;
  GIVES(INVALID_VALUE,
        cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 49152 - 255, nullptr, &argument, nullptr));
  const int most =
      get(cuDeviceGetAttribute, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 0);
  GIVES(INVALID_VALUE,
        cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most));
  OK(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most - 256));
  OK(run_kernel(function, 0, 1, 1, 60000));

  const int threads =
      get(cuDeviceGetAttribute, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 0);
  const int processors = get(cuDeviceGetAttribute, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0);
  CHECK(get(cuOccupancyMaxActiveBlocksPerMultiprocessor, function, 250, 0) == threads / 256);
  CHECK(get(cuOccupancyMaxActiveBlocksPerMultiprocessor, function, 32, most * 2 / 3) == 1);
  int best = 0;
  CHECK(get(cuOccupancyMaxPotentialBlockSize, &best, function, nullptr, 0, 600) ==
        processors * threads / 512);
  CHECK(best == 512);
  const auto blocks = static_cast<unsigned>(processors * threads / 64);
  GIVES(COOPERATIVE_LAUNCH_TOO_LARGE,
        cuLaunchCooperativeKernel(function, blocks + 1, 1, 1, 64, 1, 1, 0, nullptr, &argument));
}

CONFORMS("The linker joins modules, and says which name none defines") {
  std::string caller =
      module_around(".param .b32 r; call (r), answer; ld.param.b32 %r1, [r]; st.u32 [%data], %r1;",
                    ".extern .func (.param .b32 r) answer(); .visible .global .u32 base = 40;");
  std::string callee = ptx_header + std::string(R"(.extern .global .u32 base;
    .visible .func (.param .b32 r) answer() { .reg .b32 x; ld.global.u32 x, [base]; add.u32 x, x, 2; st.param.b32 [r], x; ret; })");
  for (const bool is_whole : {true, false}) {
    std::array<char, 512> log{};
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    std::array<void*, 2> values{log.data(), host_of(log.size())};
    CUlinkState linker = nullptr;
    OK(cuLinkCreate(2, options.data(), values.data(), &linker));
    OK(cuLinkAddData(linker, CU_JIT_INPUT_PTX, caller.data(), caller.size() + 1, "caller", 0,
                     nullptr, nullptr));
    if (is_whole)
      OK(cuLinkAddData(linker, CU_JIT_INPUT_PTX, callee.data(), callee.size() + 1, "callee", 0,
                       nullptr, nullptr));
    void* image = nullptr;
    std::size_t size = 0;
    const CUresult result = cuLinkComplete(linker, &image, &size);
    CHECK(result == (is_whole ? CUDA_SUCCESS : CUDA_ERROR_INVALID_SOURCE));
    if (result == CUDA_SUCCESS) {
      CHECK(result_of(std::string(static_cast<char*>(image), size).data()) == 42);
    } else {
      CHECK_THAT(log.data(), ContainsSubstring("answer"));
    }
    OK(cuLinkDestroy(linker));
  }
}

#if CUDA_VERSION >= 12040
CONFORMS("A library's kernel runs in each context, with that context's own globals") {
  const std::string text =
      module_around("atom.global.add.u32 %r1, [count], 1; st.u32 [%data], %r1;",
                    ".visible .global .u32 count = 5;");
  CUlibrary library =
      get(cuLibraryLoadData, text.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0);
  CUkernel kernel = get(cuLibraryGetKernel, library, "k");
  GIVES(NOT_FOUND, cuLibraryGetKernel(&kernel, library, "other"));
  kernel = get(cuLibraryGetKernel, library, "k");
  CHECK(get(cuLibraryGetKernelCount, library) == 1);
  std::size_t offset = 1;
  std::size_t size = 0;
  OK(cuKernelGetParamInfo(kernel, 0, &offset, &size));
  CHECK(offset + size == 8);
  OK(cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60000, kernel, 0));
  CHECK(attribute_of(get(cuKernelGetFunction, kernel),
                     CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) == 60000);
  CHECK(result_of(get(cuKernelGetFunction, kernel)) == 5);
  CHECK(result_of(reinterpret_cast<CUfunction>(kernel)) == 6);
  CHECK(download(get(cuLibraryGetGlobal, nullptr, library, "count"), 1) == Numbers{7});
  CUcontext other = nullptr;
  OK(create_context(&other));
  CHECK(result_of(reinterpret_cast<CUfunction>(kernel)) == 5);
  OK(cuCtxDestroy(other));
  OK(cuLibraryUnload(library));
}
#endif

TEST_CASE("A fatbin's PTX for the newest architecture that fits is run, however it is packed") {
  start();
  const Packing packing = GENERATE(plain, lz4, zstd);
  const std::string fatbin = fatbin_of(
      entry_of(storing(1), 70) + entry_of(storing(2), 80, packing) + entry_of(storing(3), 100));
  CHECK(result_of(fatbin.data()) == 2);
  const std::array<std::uint64_t, 3> wrapper{0x1'4662'43b1, address_of(fatbin.data())};
  CHECK(result_of(wrapper.data()) == 2);
  sim::define_kernel("k", [](const sim::Launch&, unsigned* data) { *data = 9; });
  CHECK(result_of(fatbin.data()) == 9);
}

TEST_CASE("An image without PTX for the device is refused with the fix") {
  start();
  CUfunction function = nullptr;
  GIVES(NOT_FOUND,
        cuModuleGetFunction(
            &function, get(cuModuleLoadData, fatbin_of(entry_of(storing(1), 100)).data()), "k"));
  expect_finding(Kind::no_kernel, "cuModuleGetFunction", "nvcc -arch=compute_90");
}

TEST_CASE("A damaged fatbin is refused with the cause") {
  const auto [packing, at, words] =
      GENERATE(table<Packing, std::size_t, std::string>({{plain, 13, "it claims"},
                                                         {plain, 23, "entry 1 is cut off"},
                                                         {plain, 28, "entry 1 is cut off"},
                                                         {zstd, 35, "is cut off"},
                                                         {zstd, 77, "larger than the limit"},
                                                         {zstd, 80, "zstd cannot expand"},
                                                         {lz4, 81, "LZ4 cannot expand"}}));
  start();
  std::string fatbin = fatbin_of(entry_of(storing(1), 80, packing));
  fatbin[at] = '\x7f';
  CUmodule module = nullptr;
  GIVES(INVALID_IMAGE, cuModuleLoadData(&module, fatbin.data()));
  expect_finding(Kind::invalid_argument, "cuModuleLoadData", words);
}

TEST_CASE("A fatbin's file that is cut off is refused") {
  start();
  const TemporaryFolder folder;
  write_file(folder / "cut", fatbin_of(entry_of(storing(1), 80)).substr(0, 100));
  CUmodule module = nullptr;
  GIVES(INVALID_IMAGE, cuModuleLoad(&module, (folder / "cut").c_str()));
  expect_finding(Kind::invalid_argument, "cuModuleLoad", "it is cut off");
}

TEST_CASE("Wrong PTX is refused with its line, and so is PTX past a limit") {
  const auto [body, words] = GENERATE(table<std::string, std::string>({
      {"frobnicate.u32 %r1;", "\"frobnicate\" is no instruction"},
      {"add.u32 %r8, %r1, 1;", "\"%r8\" is not declared"},
      {"add.u32 %r1, %r1;", "\"add.u32\" has too few operands"},
      {"mov.u32 %r1, 1 mov.u32 %r1, 2;", "\";\" is missing before \"mov\""},
      {"bra NOWHERE;", "there is no label \"NOWHERE\""},
      {"@%r1 ret;", "\"%r1\" is not declared as a predicate"},
      {"mov.u32 %r1, 0x;", "\"0x\" is not a number"},
      {"mov.u32 %r1, 1 / 0;", "a constant is divided by zero"},
      {"/* ret;", "a comment never ends"},
      {".global .u8 few[2] = {1, 2, 3};", "\"few\" has too many initial values"},
      {".global .u8 huge[1 << 30][1 << 30];", "\"huge\" is larger than the limit"},
      {".global .u8 far[2][1 << 30] = {{1}, {1}};", "the initial values pass the limit"},
      {"ret" + repeated(".uni", 33) + ";", "there are more than the limit of 32 modifiers"},
      {std::string(100'000, '{'), "the nesting is deeper than the limit of 100"},
      {"mov.u32 %r1, " + std::string(100'000, '-'), "the nesting is deeper than the limit of 100"},
  }));
  start();
  CUmodule module = nullptr;
  GIVES(INVALID_PTX, cuModuleLoadData(&module, module_around(body).c_str()));
  expect_finding(Kind::invalid_argument, "cuModuleLoadData", "line 11: " + words);
  CHECK(sim::leaks().size() == 1);
}

TEST_CASE("An instruction that cannot be run is refused by name, and only if it is reached") {
  const auto [instruction, words] = GENERATE(table<std::string, std::string>({
      {"ldmatrix.sync.aligned.m8n8.x1.b16 {%r1}, [%cell];",
       "\"ldmatrix.sync.aligned.m8n8.x1.b16\", which needs tensor cores"},
      {"cp.async.bulk.commit_group;", "is part of bulk copies"},
      {"barrier.cluster.arrive;", "needs a cluster"},
      {"mov.u32 %r1, %cluster_ctarank;", "needs a cluster"},
      {"add.unheard.u32 %r1, %r1, 1;", "the simulator does not run in that form"},
      {"add.u32 %r1, %r1, 1, 1;", "sim::define_kernel"},
      {"call elsewhere;", "uses \"elsewhere\""},
  }));
  const std::string body = "setp.eq.u32 %p0, %t, 1; @%p0 " + instruction;
  OK(run_body(body, 1, 1, ".extern .func elsewhere();"));
  expect_no_finding();
  GIVES(ILLEGAL_INSTRUCTION, run_body(body, 2, 1, ".extern .func elsewhere();"));
  expect_in_kernel(Kind::not_modelled, words);
}

TEST_CASE("PTX with random changes is refused with a finding, or runs within its memory") {
  const std::string original = module_around(
      R"(.local .b32 own[4]; st.shared.u32 [%cell], %t; bar.sync 0; ld.shared.v2.u32 {%r1, %r2}, [tile+8];
    AGAIN: cvt.rn.f32.u32 %r3, %r1; st.local.f32 [own+4], %r3; shfl.sync.up.b32 %r4|%p0, %r2, 1, 0, -1; call (%r5), twice, (%r4);
    atom.add.u32 %r1, [table+4], %r5; setp.lt.u32 %p1, %r1, 90; @%p1 bra AGAIN; st.u32 [%own], %r1;)",
      ".global .u32 table[2] = {1, 2}; .func (.reg .b32 r) twice(.reg .b32 a) { shl.b32 r, a, 1; "
      "ret; }");
  std::mt19937 random(1);
  int ran = 0;
  for (int round = 0; round < 300; ++round) {
    std::string text = original;
    const auto somewhere = [&] { return random() % original.size(); };
    const std::size_t at =
        round % 2 == 0
            ? somewhere()
            : std::min(original.find_first_of("0123456789", somewhere()), original.size() - 1);
    text[at] = round % 2 == 0 ? original[somewhere()] : static_cast<char>('0' + random() % 8);
    CAPTURE(text);
    start();
    sim::limit_steps(1000);
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    if (cuModuleLoadData(&module, text.c_str()) != CUDA_SUCCESS) {
      CHECK(sim::take_findings().size() == 1);
    } else if (cuModuleGetFunction(&function, module, "k") == CUDA_SUCCESS) {
      const CUresult result = run_kernel(function, zeros(32), 32);
      CHECK((result == CUDA_SUCCESS || !sim::take_findings().empty()));
      ++ran;
    }
  }
  CHECK(ran > 50);
}

TEST_CASE("A kernel prints, and a failed assertion is told as a driver tells it") {
  const Outcome outcome =
      run(program("sim_samples"), {"kernels", sample("talk.ptx"), sample_path("talk.cu")},
          {{"CUDALOAD_DRIVER", "sim"}});
  CHECK_THAT(outcome.out, Catch::Matchers::StartsWith(
                              "0: [  -7] [ff    ] 12345678901 2.50 1.0e+03 x text 100%\n1: "));
  CHECK_THAT(
      outcome.err,
      ContainsSubstring("talk.cu:") &&
          ContainsSubstring(
              "block: [0,0,0], thread: [1,0,0] Assertion `thread() == 0` failed.\nError 710"));
}

TEST_CASE("The README's example computes on the simulator, and says so") {
  const Outcome outcome =
      run(program("gpu_or_cpu"), {}, {{"CUDALOAD_DRIVER", "sim"}, {"CUDALOAD_SIM_REPORT", "1"}});
  CHECK_THAT(outcome.out, ContainsSubstring("Using the simulator") && ContainsSubstring("338350"));
  CHECK_THAT(outcome.err, IsEmpty());
}
