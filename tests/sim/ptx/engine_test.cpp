// What the engine tells the model about a launch.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "sim/ptx/compile/link.hpp"
#include "sim/ptx/parse/parser.hpp"
#include "sim/ptx/run.hpp"
#include "sim/ptx/text.hpp"

using namespace cudaload::sim::ptx;
using namespace execute;

namespace {

/// Two allocations that lie side by side. The kernel's argument is the first.
class TwoRegions final : public Host {
 public:
  static constexpr std::size_t first_bytes = 65536 + 8;

  TwoRegions() {
    const auto start = reinterpret_cast<std::uintptr_t>(words_.data());
    regions = {{{start, first_bytes, start}, {start + first_bytes, 8, start + first_bytes}}};
    regions[1].is_constant = true;
  }

  Outcome run_body(const std::string& body, unsigned blocks = 1, unsigned threads = 1) {
    const std::string text = test::module_around(body);
    const parse::Module module = parse::read_module(text);
    const Program program = compile::link({&module}, {});
    Launch launch{program, program.kernels.at(0), *this, {blocks, 1, 1}, {64, 1, 1}};
    launch.arguments.resize(8);
    std::memcpy(launch.arguments.data(), &regions[0].address, 8);
    launch.max_steps = 1'000'000;
    launch.host_threads = threads;
    return run(launch);
  }

  const Region* region_at(std::uint64_t address) override {
    for (const Region& region : regions) {
      if (address - region.address < region.size) return &region;
    }
    return nullptr;
  }
  const Region* region_near(std::uint64_t /*address*/) override { return nullptr; }
  std::string describe(const Region& /*region*/) override { return "memory"; }
  const Image* image(std::uint64_t /*handle*/) override { return nullptr; }
  std::uint64_t allocate(std::size_t /*bytes*/) override { return 0; }
  bool release(const Region& /*region*/) override { return false; }

  std::array<Region, 2> regions;

 private:
  std::vector<std::uint64_t> words_ = std::vector<std::uint64_t>(first_bytes / 8 + 1);
};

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
  TwoRegions host;
  const Outcome outcome = host.run_body(
      "ld.u8 %r1, [%own+1]; st.u16 [%own+2], %r1; red.add.u32 [%data+65540], 1;"
      "ld.u32 %r2, [%data+65544]; st.shared.u32 [%cell], %r2;",
      200, GENERATE(1U, 3U));
  CHECK(outcome.findings.empty());
  REQUIRE(outcome.touches.size() == 4);
  CHECK(is(outcome.touches[0], host.regions[0], Touch::Kind::read, strided(1, 1, 4, 12800)));
  CHECK(is(outcome.touches[1], host.regions[0], Touch::Kind::write, strided(2, 2, 4, 12800)));
  CHECK(is(outcome.touches[2], host.regions[0], Touch::Kind::atomic, {65540, 4}));
  CHECK(is(outcome.touches[3], host.regions[1], Touch::Kind::read, {0, 4}));
}

TEST_CASE("A later access does not hide an earlier one of another kind, nor does a fault") {
  TwoRegions host;
  const Outcome outcome = host.run_body(
      "st.u32 [%own], 1; ld.u32 %r1, [%own]; atom.exch.b32 %r1, [%own], 2; bar.sync 0; trap;");
  CHECK(outcome.error != CUDA_SUCCESS);
  REQUIRE(outcome.touches.size() == 3);
  for (const Touch& touch : outcome.touches) CHECK(touch.bytes == Footprint(0, 256));
}
