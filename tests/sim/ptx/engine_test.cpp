// What the engine tells the model about a launch.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <future>
#include <random>

#include "sim/ptx/host.hpp"
#include "sim/ptx/text.hpp"

using namespace cudaload::sim::ptx;
using namespace execute;

namespace {

Footprint strided(std::uint64_t first, std::uint64_t bytes, std::uint64_t stride, unsigned count) {
  Footprint all;
  for (unsigned i = 0; i < count; ++i) all.append(first + i * stride, bytes);
  return all;
}

bool is(const Touch& touch, const Region& region, Touch::Kind kind, const Footprint& bytes) {
  return touch.region == &region && touch.kind == kind && touch.bytes == bytes;
}

}  // namespace

TEST_CASE("A launch tells exactly which bytes it has touched, on one thread or several") {
  test::Host host({65544, 8});
  host.regions[1].is_constant = true;
  const Outcome outcome = host.run(
      test::module_around("ld.u8 %r1, [%own+1]; st.u16 [%own+2], %r1; red.add.u32 [%data+65540], 1;"
                          "ld.u32 %r2, [%data+65544]; st.shared.u32 [%cell], %r2;"),
      200, GENERATE(1U, 3U));
  CHECK(outcome.findings.empty());
  REQUIRE(outcome.touches.size() == 4);
  CHECK(is(outcome.touches[0], host.regions[0], Touch::Kind::read, strided(1, 1, 4, 12800)));
  CHECK(is(outcome.touches[1], host.regions[0], Touch::Kind::write, strided(2, 2, 4, 12800)));
  CHECK(is(outcome.touches[2], host.regions[0], Touch::Kind::atomic, {65540, 4}));
  CHECK(is(outcome.touches[3], host.regions[1], Touch::Kind::read, {0, 4}));
}

TEST_CASE("A later access does not hide an earlier one of another kind, nor does a fault") {
  test::Host host({256});
  const Outcome outcome = host.run(test::module_around(
      "st.u32 [%own], 1; ld.u32 %r1, [%own]; atom.exch.b32 %r1, [%own], 2; bar.sync 0; trap;"));
  CHECK(outcome.error != CUDA_SUCCESS);
  REQUIRE(outcome.touches.size() == 3);
  for (const Touch& touch : outcome.touches) CHECK(touch.bytes == Footprint(0, 256));
}

TEST_CASE("Races and touches are not forgotten when their pages are compressed") {
  // Each thread reads a byte, and writes another. The last then meets what the first did.
  const auto [last, words] = GENERATE(table<std::string, std::string>({
      {"ld.u8 %r1, [%data+64];", ""},
      {"st.u8 [%data+64], 1;", "a read by thread (1,0,0) of block (0,0,0)"},
      {"ld.u8 %r1, [%data+194];", "a write by thread (3,0,0) of block (0,0,0)"},
  }));
  test::Host host({1U << 20U});
  const Outcome outcome = host.run(
      test::module_around("mad.wide.u32 %d0, %r0, 64, %data; ld.u8 %r1, [%d0]; st.u8 [%d0+2], 1;"
                          "ld.u8 %r1, [%d0+2]; setp.eq.u32 %p0, %r0, 16383; @%p0 " +
                          last),
      256, GENERATE(1U, 3U));
  REQUIRE(outcome.findings.size() == (words.empty() ? 0 : 1));
  if (words.empty()) {
    CHECK(outcome.touches.at(1).bytes == strided(2, 1, 64, 16384));
  } else {
    CHECK(outcome.findings[0].message.find(words) != std::string::npos);
  }
}

TEST_CASE("Blocks with atomics on global memory run on several threads to their end") {
  const auto [atomic, runs] = GENERATE(table<std::string, unsigned>({
      {"red.min.s32 [%data], %b;", 1},
      {"red.add.f32 [%data], 1.0;", 1},
      {"red.min.s32 [%data], %b; red.add.s32 [%data], 1;", 2},
  }));
  // The first block asks for the image once in each run, and a run may be taken back.
  test::Host host({256});
  const Outcome outcome = host.run(
      test::module_around(
          test::long_start(3) +
          "setp.eq.u32 %p0, %r0, 0; @%p0 tex.1d.v4.f32.s32 {%r1, %r2, %r4, %r5}, [%data, {3}];" +
          atomic),
      64, 3);
  CHECK(outcome.findings.empty());
  CHECK(host.image_requests == runs);
}

TEST_CASE("A run that is taken back loses no atomic sum of another launch") {
  test::Host host({4});
  const auto add = [&](const std::string& rest) {
    return host.run(test::module_around("AGAIN: red.add.u32 [%data], 1; add.u32 %r3, %r3, 1;"
                                        "setp.lt.u32 %p3, %r3, 100; @%p3 bra AGAIN;" +
                                        rest),
                    64, 2);
  };
  auto other = std::async(std::launch::async, add, "");
  CHECK(add("setp.eq.u32 %p0, %b, 63; @%p0 red.or.b32 [%data], 0;").findings.empty());
  CHECK(other.get().findings.empty());
  unsigned sum = 0;
  std::memcpy(&sum, host.bytes().data(), sizeof sum);
  CHECK(sum == 2 * 64 * 64 * 100);
}

TEST_CASE("Random accesses of blocks have the same outcome on one thread and on several") {
  const std::array<std::string, 12> accesses{
      "ld.u32 %r1, ?",           "st.u32 ?, %b",
      "ld.volatile.u32 %r1, ?",  "st.volatile.u32 ?, %b",
      "red.add.u32 ?, 3",        "red.max.u32 ?, %b",
      "red.cta.add.u32 ?, 1",    "red.release.gpu.add.u32 ?, 1",
      "atom.add.u32 %r1, ?, 1",  "atom.cas.b32 %r1, ?, 0, %b",
      "st.release.gpu.u32 ?, 5", "ld.acquire.gpu.u32 %r1, ?"};
  std::mt19937 random(1);
  unsigned clean = 0;
  constexpr unsigned rounds = 60;
  for (unsigned round = 0; round < rounds; ++round) {
    std::string body = "setp.ne.u32 %p0, %t, 0; @%p0 ret;" + test::long_start(4);
    for (unsigned i = 0; i < 4; ++i) {
      std::string access = accesses[random() % accesses.size()];
      access.replace(access.find('?'), 1, random() % 2 == 0 ? "[%data+8192]" : "[%data+8196]");
      body += random() % 4 == 0 ? "setp.lt.u32 %p1, %b, " : "setp.eq.u32 %p1, %b, ";
      body += std::to_string(random() % 4) + "; @%p1 " + access + "; mad.lo.u32 %r2, %r2, 7, %r1;";
    }
    CAPTURE(body);
    const auto result_on = [&](unsigned threads) {
      test::Host host({8200});
      const Outcome outcome =
          host.run(test::module_around(body + "st.u32 [%own], %r2;"), 32, threads);
      std::string result = host.bytes();
      for (const Finding& finding : outcome.findings) result += finding.message;
      return result;
    };
    const std::string in_order = result_on(1);
    CHECK((result_on(4) == in_order));
    if (in_order.size() == 8200) ++clean;
  }
  CHECK(clean > rounds / 4);
  CHECK(clean < rounds);
}

TEST_CASE("An access does not hide the race of an earlier one that has another strength") {
  // %p0 holds in the grid's first thread, %p1 in its last, and %p2 in each block's first.
  const auto [body, races] = GENERATE(table<std::string, bool>({
      {"@%p0 st.u32 [%data], 0; bar.sync 0; red.add.u32 [%data], 1;", true},
      {"@%p2 st.shared.u32 [tile], 0; red.shared.add.u32 [tile], 1;", true},
      {"@%p2 st.shared.u32 [tile], 0; bar.sync 0; red.shared.add.u32 [tile], 1;", false},
      {"@%p0 st.u32 [%data+4], 0; bar.sync 0; red.add.u64 [%data], 1;", true},
      {"st.u32 [%own], 0; red.add.u32 [%own], 1; red.add.u32 [%own], 1;", false},
      {"@%p0 ld.volatile.u32 %r1, [%data]; @%p1 ld.u32 %r1, [%data]; @%p1 st.u32 [%data], 1;",
       true},
      {"@%p0 ld.volatile.u32 %r1, [%data]; @%p1 ld.u32 %r1, [%data];", false},
  }));
  CAPTURE(body);
  const Outcome outcome = test::Host({8192}).run(
      test::module_around("setp.eq.u32 %p0, %r0, 0; setp.eq.u32 %p1, %r0, 2047;"
                          "setp.eq.u32 %p2, %t, 0;" +
                          body),
      32, GENERATE(1U, 3U));
  REQUIRE(outcome.findings.size() == (races ? 1 : 0));
  if (races) CHECK(outcome.findings[0].kind == CUDALOAD_SIM_RACE);
}

TEST_CASE("A fence serves the warps that meet at a barrier with a count") {
  const auto [start, has_fence] = GENERATE(table<std::string, bool>({
      {"st.u32 [%own], 1;", false},
      {"st.u32 [%own], 1; membar.gl;", true},
      {"membar.gl; bar.sync 2, 64; st.u32 [%own], 1; bar.sync 2, 64;", false},
      {"setp.ge.u32 %p2, %t, 32; @%p2 bar.arrive 2, 64; st.u32 [%own], 1; @%p2 membar.gl;"
       "@!%p2 bar.sync 2, 64;",
       true},
  }));
  const Outcome outcome = test::Host({8200}).run(
      test::module_around(
          "setp.ne.u32 %p0, %b, 0; @%p0 bra READ;" + start +
          "setp.ne.u32 %p1, %t, 0; setp.ge.u32 %p2, %t, 32; @%p2 bar.arrive 1, 64; @%p2 ret;"
          "bar.sync 1, 64; @!%p1 st.volatile.u32 [%data+8192], 1; ret;"
          "READ: ld.volatile.u32 %r1, [%data+8192]; ld.u32 %r2, [%data+160];"),
      2);
  CHECK(outcome.findings.empty() == has_fence);
}

TEST_CASE("More flags than the check can tell apart give no false race") {
  // The last thread reads what the one before its block has published, past the limit.
  test::Host host({std::size_t{16} * 64 * 520});
  const Outcome outcome = host.run(
      test::module_around("mad.wide.u32 %d0, %r0, 16, %data; st.u32 [%d0], 1; membar.gl;"
                          "st.volatile.u32 [%d0+8], 1; setp.ne.u32 %p0, %r0, 33279; @%p0 ret;"
                          "ld.volatile.u32 %r1, [%d0+-1016]; ld.u32 %r2, [%d0+-1024];"),
      520);
  CHECK(outcome.findings.empty());
  CHECK(outcome.touches.size() == 4);
}

TEST_CASE("A store that changes nothing has the same findings on one thread and on several") {
  const Outcome outcome = test::Host({256}).run(
      test::module_around("setp.eq.u32 %p0, %r0, 64; @%p0 ld.u32 %r1, [%data+20];"
                          "setp.ne.u32 %p0, %b, 0; @%p0 ret;" +
                          test::long_start(1) +
                          "bar.sync 0; setp.ne.u32 %p0, %t, 0; @%p0 ret;"
                          "st.volatile.u32 [%data], 1; st.u32 [%data+20], 0;"),
      32, GENERATE(1U, 3U));
  CHECK(outcome.findings.size() == 1);
}

TEST_CASE("Stacks that would take too much of the host's memory stop the kernel") {
  test::Host host({4});
  host.max_thread_memory = 1U << 20U;
  const auto run_with = [&](const std::string& bytes) {
    return host.run(test::module_around(".local .b8 own[" + bytes + "]; st.local.u8 [own], 1;"), 9);
  };
  CHECK(run_with("15000").findings.empty());
  const Outcome outcome = run_with("17000");
  CHECK(outcome.error == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  CHECK(outcome.findings.at(0).message.find("limit of 1048576 bytes") != std::string::npos);
}

TEST_CASE("One printf cannot make more text than a launch may print") {
  std::string letters;
  for (int i = 0; i < 1100; ++i) letters += "37, 54, 53, 53, 51, 54, 100, ";  // "%65536d"
  test::Host host({8192});
  const Outcome outcome = host.run(test::module_around(
      "mov.u64 %d0, format; setp.eq.u32 %p0, %t, 0; @%p0 call (%r1), vprintf, (%d0, %data);",
      ".extern .func vprintf(); .global .u8 format[] = {" + letters + "0};"));
  CHECK(outcome.printed.size() == 64U << 20U);
}

TEST_CASE("A texture that is no cube map cannot be read as one") {
  const Outcome outcome = test::Host({256}).run(
      test::module_around("tex.cube.v4.f32.f32 {%r1, %r2, %r3, %r4}, [%data, {1.0, 0, 0, 0}];"));
  CHECK(outcome.findings.at(0).message.find("as a cube map") != std::string::npos);
}
