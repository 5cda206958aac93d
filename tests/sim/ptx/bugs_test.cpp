// A planted bug of each kind is found, and the same code without the bug gives no finding.
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>

#include "sim/ptx/support.hpp"

using namespace test;
using Catch::Matchers::ContainsSubstring;
using sim::Kind;

namespace {

/// `body` has a "?" where the cure goes.
void expect_cured_by(const std::string& cure, const std::string& body, Kind kind,
                     const std::string& words, unsigned blocks = 1) {
  CAPTURE(body, cure);
  OK(run_body(std::string(body).replace(body.find('?'), 1, ""), 64, blocks));
  expect_in_kernel(kind, words);
  OK(run_body(std::string(body).replace(body.find('?'), 1, cure), 64, blocks));
  expect_no_finding();
}

const std::string malloc_and_free =
    ".extern .func (.param .b64 r) malloc(.param .b64 a); .extern .func free(.param .b64 a);";
const std::string allocating =
    ".param .b64 a; .param .b64 r; st.param.b64 [a], 16; call (r), malloc, (a); ld.param.b64 %d0, "
    "[r];";
const std::string freeing = "st.param.b64 [a], %d0; call free, (a);";

}  // namespace

TEST_CASE("An access out of bounds stops the kernel, and is named") {
  const auto [body, words] = GENERATE(table<std::string, std::string>({
      {"st.global.u32 [%own+4], 1;",
       "thread (63,0,0) of block (0,0,0) writes 4 bytes at offset 256 of the 256 bytes of device "
       "memory"},
      {"ld.u32 %r1, [%own+-4];",
       "thread (0,0,0) of block (0,0,0) reads 4 bytes at offset -4 of the 256 bytes"},
      {"ld.global.u8 %r1, [0];",
       "reads 1 byte at 0x0, which is in no allocation, at line 11 of the PTX."},
      {"st.shared.u32 [%cell+4], 1;",
       "offset 256 of the 256 bytes of the shared variable \"tile\""},
      {"st.shared.u32 [%cell+-4], 1;",
       "offset -4 of the 256 bytes of the shared variable \"tile\""},
      {".local .b32 own[2]; st.local.u32 [own+8], 1;",
       "offset 8 of the 8 bytes of its local memory"},
      {"ld.param.u32 %r1, [data+8];", "offset 8 of the 8 bytes of the kernel's arguments"},
      {"atom.add.u32 %r1, [%data+256], 1;", "offset 256 of the 256 bytes"},
  }));
  GIVES(ILLEGAL_ADDRESS, run_body(body));
  expect_in_kernel(Kind::out_of_bounds, words);
}

TEST_CASE("A kernel cannot touch the program's own memory") {
  start();
  unsigned own = 7;
  GIVES(ILLEGAL_ADDRESS, run_kernel(kernel_around("st.u32 [%data], 1;"), address_of(&own), 1));
  expect_in_kernel(Kind::out_of_bounds, "writes 4 bytes");
  CHECK(own == 7);
}

TEST_CASE("Dynamic shared memory is as long as the launch says") {
  start();
  CUfunction function =
      kernel_around("st.shared.u32 [more+96], 1;", ".extern .shared .b32 more[];");
  OK(run_kernel(function, 0, 1, 1, 100));
  GIVES(ILLEGAL_ADDRESS, run_kernel(function, 0, 1, 1, 96));
  expect_in_kernel(Kind::out_of_bounds, "offset 96 of the 96 bytes of dynamic shared memory");
}

TEST_CASE("A misaligned access, a write to a constant and endless recursion each stop the kernel") {
  GIVES(MISALIGNED_ADDRESS, run_body("ld.global.v2.u32 {%r1, %r2}, [%own];"));
  expect_in_kernel(Kind::misaligned, "thread (1,0,0) of block (0,0,0) reads 8 bytes at offset 4");
  GIVES(ILLEGAL_ADDRESS, run_body("st.u32 [fixed], 1;", 1, 1, ".const .u32 fixed;"));
  expect_in_kernel(Kind::kernel_failed, "for \"fixed\"");
  GIVES(ILLEGAL_ADDRESS,
        run_body("call again;", 1, 1,
                 ".func again() { .local .b8 a[4096]; st.local.u8 [a], 1; call again; }"));
  expect_in_kernel(Kind::out_of_bounds, "overflows its stack");
  GIVES(INVALID_PC, run_body("call %data;"));
  expect_in_kernel(Kind::kernel_failed, "which is no function");
}

TEST_CASE("A kernel's use of freed memory is found, unless the free comes later in the stream") {
  start();
  CUfunction function = kernel_around("st.u32 [%own], 1;");
  CUstream stream = get(cuStreamCreate, 0);
  CUdeviceptr data = get(cuMemAllocAsync, 256, stream);
  void* argument = &data;
  Gate gate(stream);
  OK(cuLaunchKernel(function, 1, 1, 1, 64, 1, 1, 0, stream, &argument, nullptr));
  OK(cuMemFreeAsync(data, stream));
  gate.open();
  OK(cuStreamSynchronize(stream));
  GIVES(ILLEGAL_ADDRESS, run_kernel(function, data));
  expect_in_kernel(Kind::use_after_free, "which is freed");
}

TEST_CASE("A kernel cannot reach another device's memory without peer access") {
  start(2);
  const CUdeviceptr data = zeros(64);
  enter(1);
  GIVES(ILLEGAL_ADDRESS, run_kernel(kernel_around("st.u32 [%own], 1;"), data));
  expect_in_kernel(Kind::no_peer_access, "without peer access");
}

TEST_CASE("Memory from a kernel's malloc is checked like any other") {
  GIVES(ILLEGAL_ADDRESS, run_body(allocating + "st.u32 [%d0+16], 1;", 1, 1, malloc_and_free));
  expect_in_kernel(Kind::out_of_bounds, "offset 16 of the 16 bytes of kernel heap memory");
  GIVES(ILLEGAL_ADDRESS,
        run_body(allocating + freeing + "st.u32 [%d0], 1;", 1, 1, malloc_and_free));
  expect_in_kernel(Kind::use_after_free, "which is freed");
  GIVES(LAUNCH_FAILED, run_body(allocating + freeing + freeing, 1, 1, malloc_and_free));
  expect_in_kernel(Kind::double_free, "again");
  GIVES(LAUNCH_FAILED,
        run_body(".param .b64 a; mov.b64 %d0, %data;" + freeing, 1, 1, malloc_and_free));
  expect_in_kernel(Kind::invalid_argument, "which a kernel's malloc did not give");

  start();
  OK(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 40));
  const CUdeviceptr data = zeros(3);
  OK(run_kernel(kernel_around(allocating + "set.ne.u32.u64 %r1, %d0, 0; st.u32 [%own], %r1;",
                              malloc_and_free),
                data, 3));
  CHECK(download(data, 3) == std::vector<unsigned>{~0U, ~0U, 0});
}

TEST_CASE(
    "Unset shared memory is found when its value is stored, or decides a branch or an address") {
  const auto [use, words] = GENERATE(table<std::string, std::string>({
      {"st.u32 [%own], %r1;", "stores an unset value"},
      {"shfl.sync.bfly.b32 %r2, %r1, 1, 31, -1; st.u32 [%own], %r2;", "stores an unset value"},
      {".local .b32 kept; st.local.u32 [kept], %r1; ld.local.u32 %r2, [kept]; st.u32 [%own], %r2;",
       "offset 0 of the 256 bytes of the shared"},
      {"redux.sync.add.u32 %r2, %r1, -1; st.u32 [%own], %r2;", "stores an unset value"},
      {"setp.eq.u32 %p0, %r1, 3; @%p0 bra END; END:", "decide a branch"},
      {"and.b32 %r1, %r1, 3; mad.wide.u32 %d0, %r1, 4, %data; ld.u32 %r2, [%d0];",
       "decide an address"},
  }));
  expect_cured_by("st.shared.u32 [%cell], 0;", "? ld.shared.u32 %r1, [%cell];" + use,
                  Kind::unset_value, words);
}

TEST_CASE("An unset value that decides nothing is no finding") {
  OK(run_body(R"(ld.shared.u32 %r1, [%cell]; add.u32 %r1, %r1, 1; setp.gt.u32 %p0, %t, 99;
                 setp.eq.and.u32 %p1, %r1, 3, %p0; @%p1 bra END;
                 selp.b32 %r2, %r1, 5, %p0; and.b32 %r3, %r1, 0; add.u32 %r2, %r2, %r3; st.u32 [%own], %r2; END:)"));
  expect_no_finding();
}

TEST_CASE("An array's last element is not taken for padding") {
  expect_cured_by("mov.pred %p0, 1;",
                  "setp.lt.u32 %p0, %t, 63; ? @%p0 st.shared.u32 [%cell], 1;"
                  "ld.shared.u32 %r1, [%cell]; st.u32 [%own], %r1;",
                  Kind::unset_value, "offset 252");
}

TEST_CASE("Unset device memory may be copied, and is found when a result is computed from it") {
  start();
  CUfunction copy = kernel_around("ld.u32 %r1, [%own]; st.u32 [%own+256], %r1;");
  CUfunction increment =
      kernel_around("ld.u32 %r1, [%own]; add.u32 %r1, %r1, 1; st.u32 [%own], %r1;");
  const CUdeviceptr data = allocate(768);
  OK(cuMemsetD32(data + 256, 0, 128));
  OK(cuMemsetD32(data, 0, 60));
  OK(run_kernel(copy, data));
  OK(cuMemcpyDtoD(data + 512, data + 256, 256));
  OK(run_kernel(increment, data + 512, 60));
  expect_no_finding();
  OK(run_kernel(increment, data + 512));
  expect_in_kernel(Kind::unset_value, "thread (60,0,0) of block (0,0,0) stores an unset value");
  OK(run_kernel(kernel_around("red.add.u32 [%data], 1;"), allocate(4)));
  expect_in_kernel(Kind::unset_value, "offset 0 of the 4 bytes of device memory");
}

TEST_CASE("What a host function may have written counts as set") {
  start();
  const CUdeviceptr data = allocate(256);
  sim::define_kernel(
      "scale", [](const sim::Thread& thread, unsigned, unsigned* own) { own[thread.index()] = 1; });
  OK(scale(kernel("scale"), data, 64));
  OK(run_kernel(kernel_around("red.add.u32 [%own], 1;"), data));
  expect_no_finding();
}

TEST_CASE("A missing wait for an asynchronous copy is found") {
  expect_cured_by("cp.async.wait_group 0;",
                  "cp.async.ca.shared.global [%cell], [%own], 4; cp.async.commit_group; ? "
                  "ld.shared.u32 %r1, [%cell]; st.u32 [%own], %r1;",
                  Kind::unset_value, "the shared variable \"tile\"");
}

TEST_CASE("An asynchronous copy may write at any time until it is waited for") {
  const std::string filled = "st.shared.u32 [%cell], 1; bar.sync 0;";
  const std::string copy = "cp.async.ca.shared.global [%cell], [%own], 4;";
  expect_cured_by("cp.async.wait_all;",
                  filled + copy + "? ld.shared.u32 %r1, [%cell]; st.u32 [%own], %r1;",
                  Kind::unset_value, "the shared variable \"tile\"");
  expect_cured_by(
      "bar.sync 0;",
      filled + "ld.shared.u32 %r1, [tile+252]; ?" + copy + "bar.sync 0; cp.async.wait_all;",
      Kind::race, "thread (63,0,0) of block (0,0,0) writes 4 bytes at offset 252");
}

TEST_CASE("Threads may race to write shared memory that none of them then reads") {
  const std::string writes =
      GENERATE("st.shared.u32 [tile], %t;", "st.shared.u32 [tile], %t; st.shared.u32 [tile], 7;");
  OK(run_body(writes + "bar.sync 0;"));
  expect_no_finding();
  expect_cured_by("st.shared.u32 [%cell], 1; bar.sync 0;",
                  writes + "bar.sync 0; ?" +
                      GENERATE("ld.shared.u8 %r1, [tile+1];", "red.shared.add.u32 [tile], 1;"),
                  Kind::race, "Two threads have raced to write that: thread (");
}

TEST_CASE("Races within a block are found, and a barrier cures them") {
  const std::string first =
      "setp.eq.u32 %p0, %t, 0; setp.eq.u32 %p1, %t, 63; setp.eq.u32 %p2, %t, 31;";
  const auto [cure, body, words] = GENERATE(table<std::string, std::string, std::string>({
      {"bar.sync 0;", "@%p0 st.shared.u32 [tile], 1; ? @%p1 ld.shared.u32 %r1, [tile];",
       "thread (63,0,0) of block (0,0,0) reads 4 bytes at offset 0 of the 256 bytes of the shared "
       "variable \"tile\", at line 11 of the "
       "PTX. That races with a write by thread (0,0,0) of block (0,0,0)"},
      {"bar.sync 0;", "@%p0 ld.u32 %r1, [%data]; ? @%p1 st.u8 [%data+3], 1;",
       "a read by thread (0,0,0)"},
      {"bar.sync 0;", "@%p0 st.u32 [%data], 1; ? @%p1 st.u32 [%data], 2;",
       "a write by thread (0,0,0)"},
      {"bar.sync 0;", "ld.u32 %r1, [%data]; ? @%p1 st.u32 [%data], 2;",
       "a read by another thread of the block"},
      {"bar.sync 0;", "red.add.u32 [%data], 1; ? @%p1 ld.u32 %r1, [%data];",
       "a write by another thread of the block"},
      {"bar.warp.sync -1;", "@%p0 st.u32 [%data], 1; ? @%p2 ld.u32 %r1, [%data];",
       "thread (31,0,0)"},
      {"or.pred %p3, %p0, %p2; @%p3 bar.warp.sync 0x80000001;",
       "@%p0 st.u32 [%data], 1; ? @%p2 ld.u32 %r1, [%data];", "thread (31,0,0)"},
      {"bar.sync 0;", "@%p0 st.u32 [%data], 1; bar.warp.sync -1; ? @%p1 ld.u32 %r1, [%data];",
       "thread (63,0,0)"},
      {"@%p0", "? st.u32 [%data], %t;", "thread (1,0,0) of block (0,0,0) writes"},
  }));
  expect_cured_by(cure, first + body, Kind::race, words);
}

TEST_CASE("A race between blocks is found, and only a fence before the flag cures it") {
  expect_cured_by("fence.acq_rel.gpu;", R"(setp.eq.u32 %p0, %b, 0; @%p0 bra WAIT;
                     st.u32 [%own], 1; ? bar.sync 0; st.volatile.u32 [%data], 1; ret;
                     WAIT: ld.volatile.u32 %r1, [%data]; setp.eq.u32 %p1, %r1, 0; @%p1 bra WAIT; ld.u32 %r1, [%own+256];)",
                  Kind::race, "a write by thread (0,0,0) of block (1,0,0)", 2);
}

TEST_CASE("A fence or an atomic with a block's scope serves that block only") {
  const auto [signal, poll, words] = GENERATE(table<std::string, std::string, std::string>({
      {"membar.cta; st.volatile", "ld.volatile", "a write by thread (0,0,0) of block (1,0,0)"},
      {"st.release.cta", "ld.acquire.gpu", "is not atomic for other blocks"},
      {"st.release.gpu", "ld.acquire.cta", "is not atomic for other blocks"},
  }));
  // The grid's thread 64 writes, and its first thread reads.
  const std::string body =
      "sub.u64 %d0, %own, %data; setp.eq.u64 %p0, %d0, 0; @%p0 bra WAIT;"
      "setp.ne.u64 %p0, %d0, 256; @%p0 ret; st.u32 [%own], 1;" +
      signal + ".u32 [%data], 1; ret; WAIT:" + poll +
      ".u32 %r1, [%data]; setp.eq.u32 %p1, %r1, 0; @%p1 bra WAIT; ld.u32 %r1, [%data+256];";
  OK(run_body(body, 128, 1));
  expect_no_finding();
  OK(run_body(body, 64, 2));
  expect_in_kernel(Kind::race, words);
}

TEST_CASE("Blocks race on a counter that they update with a block's scope") {
  OK(run_body("red.cta.add.u32 [%data], 1;", 64, 1));
  expect_no_finding();
  OK(run_body("red.cta.add.u32 [%data], 1;", 64, 2));
  expect_in_kernel(Kind::race, "is not atomic for other blocks");
}

TEST_CASE("A block may overwrite what another has read before a barrier and a flag") {
  const std::string body = R"(setp.eq.u32 %p0, %t, 0; setp.ne.u32 %p1, %b, 0; @%p1 bra WAIT;
      ld.u32 %r1, [%own+256]; FIRST: @%p0 st.volatile.u32 [%data], 1; ret;
      WAIT: ld.volatile.u32 %r1, [%data]; setp.eq.u32 %p1, %r1, 0; @%p1 bra WAIT;
      SECOND: st.u32 [%own], 5;)";
  for (const std::string missing : {"FIRST:", "SECOND:"}) {
    std::string text = body;
    for (const std::string label : {"FIRST:", "SECOND:"})
      text.replace(text.find(label), label.size(), label == missing ? "?" : "bar.sync 0;");
    expect_cured_by("bar.sync 0;", text, Kind::race, "races with a read", 2);
  }
}

TEST_CASE("An algorithm in place may store an item where it is, while the next block reads it") {
  expect_cured_by("mov.u32 %r1, %r2;",
                  R"(setp.ne.u32 %p1, %b, 0; @%p1 ld.u32 %r1, [%own+-256]; @%p1 ret;
      ld.u32 %r2, [%own]; bar.sync 0; st.volatile.u32 [%data+256], 1; mov.u32 %r1, 9; ? st.u32 [%own], %r1;)",
                  Kind::race, "races with a write", 2);
}

TEST_CASE("Neighbouring bytes, equal values and the read before a compare-and-swap are no races") {
  OK(run_body(
      GENERATE("cvt.u64.u32 %d0, %t; mad.wide.u32 %d0, %b, 64, %d0; add.u64 %d0, %d0, %data; st.u8 "
               "[%d0], %t;",
               "st.u32 [%data], 9;", "ld.u32 %r1, [%data]; atom.cas.b32 %r2, [%data], %r1, %t;"),
      64, 2));
  expect_no_finding();
}

// Threads of one block take turns at a few words, with barriers here and there.
TEST_CASE("Random accesses give a race exactly when two of them conflict") {
  std::mt19937 random(1);
  int races = 0;
  for (int round = 0; round < 150; ++round) {
    struct Step {
      unsigned thread, word;
      bool writes;
    };
    std::vector<Step> unordered;
    std::string body;
    bool conflicts = false;
    for (unsigned i = 1; i <= 6; ++i) {
      const Step step{static_cast<unsigned>(random() % 4 * 21), static_cast<unsigned>(random() % 2),
                      random() % 3 == 0};
      for (const Step& other : unordered) {
        conflicts = conflicts || (other.thread != step.thread && other.word == step.word &&
                                  (other.writes || step.writes));
      }
      unordered.push_back(step);
      const std::string place = "[%data+" + std::to_string(4 * step.word) + "]";
      body += "setp.eq.u32 %p0, %t, " + std::to_string(step.thread) + "; @%p0 ";
      body += step.writes ? "st.u32 " + place + ", " + std::to_string(i) + ";\n"
                          : "ld.u32 %r1, " + place + ";\n";
      if (random() % 3 != 0) continue;
      body += "bar.sync 0;\n";
      unordered.clear();
    }
    CAPTURE(body);
    OK(run_body(body));
    CHECK(sim::take_findings().empty() != conflicts);
    races += conflicts ? 1 : 0;
  }
  CHECK(races > 30);
  CHECK(races < 120);
}

TEST_CASE("A race is reported with the lines of the CUDA source") {
  const std::string path = sample("race.ptx");
  start();
  OK(run_kernel(get(cuModuleGetFunction, get(cuModuleLoad, path.c_str()), "reverse"), zeros(64)));
  const sim::Findings findings = sim::take_findings();
  REQUIRE(findings.size() == 2);
  CHECK(findings[0].kind == Kind::unset_value);
  CHECK(findings[1].kind == Kind::race);
  CHECK_THAT(findings[1].message, ContainsSubstring("in kernel \"reverse\"") &&
                                      ContainsSubstring("race.cu:4. That") &&
                                      ContainsSubstring("race.cu:6."));
}

TEST_CASE("A barrier that some threads go round, or that has a twin, is found") {
  expect_cured_by(
      "@!%p0 ret;", "setp.lt.u32 %p0, %t, 16; ? @%p0 bar.sync 0; st.u32 [%own], 1;",
      Kind::divergent_barrier,
      "But thread (16,0,0) of block (0,0,0) ran the same code without waiting at that barrier");
  expect_cured_by("mov.pred %p0, 1;",
                  "setp.lt.u32 %p0, %t, 32; ? @%p0 bar.sync 0; @!%p0 bar.sync 0;",
                  Kind::divergent_barrier, "thread (32,0,0) of block (0,0,0) waits at a barrier");
  GIVES(ILLEGAL_INSTRUCTION, run_body("bar.warp.sync 0xffff;"));
  expect_in_kernel(Kind::divergent_barrier,
                   "is lane 16, but leaves itself out of the mask 0x0000ffff");
}

TEST_CASE("A deadlock stops the kernel, and says where the threads are") {
  const auto [body, blocks, words] = GENERATE(table<std::string, unsigned, std::string>({
      {"setp.lt.u32 %p0, %t, 32; @%p0 bar.sync 1; @!%p0 bar.sync 2;", 1,
       "thread (32,0,0) and 31 more are waiting at the barrier"},
      {"setp.lt.u32 %p0, %t, 5; @%p0 bar.warp.sync -1; bar.sync 0;", 1,
       "thread (0,0,0) and 4 more are waiting for other lanes"},
      {"LOCK: atom.cas.b32 %r1, [%data], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra LOCK;", 1,
       "thread (1,0,0) and 62 more are looping"},
      {"red.add.u32 [%data], 1; ALL: ld.volatile.u32 %r1, [%data]; setp.lt.u32 %p0, %r1, 2560; "
       "@%p0 bra ALL;",
       40, "The device holds 32 blocks of this kernel"},
  }));
  start();
  sim::set_attribute(0, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 1);
  GIVES(LAUNCH_TIMEOUT, run_kernel(kernel_around(body), zeros(1), 64, blocks));
  expect_in_kernel(Kind::deadlock, words);
}

TEST_CASE("The limit on steps stops a block that runs on, and not a grid of many") {
  start();
  sim::limit_steps(50'000);
  OK(run_kernel(kernel_around(""), 0, 32, 10'000));
  GIVES(LAUNCH_TIMEOUT, run_kernel(kernel_around("AGAIN: add.u32 %r1, %r1, 1; bra AGAIN;"), 0));
  expect_in_kernel(Kind::step_limit, "has not ended after 50000 steps");
}

TEST_CASE("The limit on steps holds within a loop's first turn") {
  start();
  sim::limit_steps(1000);
  const CUdeviceptr data = zeros(1);
  GIVES(LAUNCH_TIMEOUT,
        run_kernel(kernel_around("AGAIN: red.add.u32 [%data], 1; bra AGAIN;"), data, 1));
  expect_in_kernel(Kind::step_limit, "after 1000 steps");
  CHECK(*host_of<unsigned>(data) <= 500);
}

TEST_CASE("A trap stops the kernel") {
  GIVES(LAUNCH_FAILED, run_body("setp.eq.u32 %p0, %t, 40; @%p0 trap;"));
  expect_in_kernel(Kind::kernel_failed, "thread (40,0,0) of block (0,0,0) traps");
}

TEST_CASE("Results and findings are the same on any number of threads") {
  const auto [body, findings] = GENERATE(table<std::string, std::size_t>({
      {"", 0},
      {"red.add.u32 [%data+16384], %t;", 0},
      {"setp.eq.u32 %p0, %b, 50; @%p0 atom.add.u32 %r2, [%data+16384], 1; @%p0 st.u32 [%own], %r2;",
       0},
      {"red.max.u32 [%data+16384], %b; atom.or.b32 %r2, [%own], 0;", 0},
      {"red.add.u32 [%data+16384], %b; red.xor.b32 [%data+16384], %b;", 0},
      {"cvt.rn.f32.u32 %r2, %r0; rcp.rn.f32 %r2, %r2; setp.ne.u32 %p0, %t, 0; @%p0 red.add.f32 "
       "[%data+16384], %r2;",
       0},
      {"setp.eq.u32 %p0, %t, 1; @%p0 atom.exch.b32 %r2, [%data+16384], %b; @%p0 st.u32 [%own], "
       "%r2;",
       0},
      {"setp.eq.u32 %p0, %b, 9; @%p0 atom.add.u32 %r2, [%data+16384], 1; @%p0 st.u32 [%own], %r2;"
       "@!%p0 red.add.u32 [%data+16384], 1;",
       0},
      {"setp.eq.u32 %p0, %b, 9; @%p0 atom.cas.b32 %r2, [%data+16384], 0, 1;"
       "setp.gt.u32 %p0, %b, 9; @%p0 ld.u32 %r2, [%data+16384]; @%p0 st.u32 [%own], %r2;",
       0},
      {"setp.gt.u32 %p0, %b, 40; @%p0 red.cta.add.u32 [%data+16384], 1;", 1},
      {"setp.gt.u32 %p0, %b, 40; @%p0 st.u32 [%own+-512], %b;", 1},
      {"setp.gt.u32 %p0, %b, 40; @%p0 ld.shared.u32 %r2, [%cell]; @%p0 st.u32 [%own], %r2;", 1},
      {"setp.gt.u32 %p0, %b, 40; @%p0 trap;", 1},
  }));
  CAPTURE(body);
  std::vector<std::string> first_messages;
  std::vector<unsigned> first_words;
  for (const unsigned threads : {1U, 2U, 5U, 5U}) {
    start();
    sim::set_threads(threads);
    const CUdeviceptr data = zeros(4097);
    run_kernel(
        kernel_around(long_start(5) +
                      "ld.u32 %r1, [%own]; add.u32 %r1, %r1, %b; st.u32 [%own], %r1;\n" + body),
        data, 64, 64);
    std::vector<std::string> messages;
    for (const sim::Finding& finding : sim::take_findings()) {
      messages.push_back(finding.message);
      const std::size_t address = finding.message.find("0x");
      if (address != std::string::npos)
        messages.back().erase(address, finding.message.find(' ', address) - address);
    }
    const std::vector<unsigned> words(host_of<unsigned>(data), host_of<unsigned>(data) + 4097);
    if (threads == 1) std::tie(first_messages, first_words) = std::pair(messages, words);
    CHECK(messages.size() == findings);
    CHECK(messages == first_messages);
    CHECK((words == first_words));
    CHECK(words[std::size_t{64} * 7] == 7);
  }
}
