// Runs PTX on the engine alone, with no driver around it.
#pragma once

#include <deque>

#include "sim/ptx/compile/link.hpp"
#include "sim/ptx/parse/parser.hpp"
#include "sim/ptx/run.hpp"

namespace test {

namespace engine = cudaload::sim::ptx;

/// Each word of a kernel's arguments is the address of the first region, which is also the handle
/// of a texture. The next number is that of a surface.
class Host final : public engine::execute::Host {
 public:
  using Region = engine::execute::Region;

  /// The memory is cut into regions of those sizes, with no gaps.
  explicit Host(const std::vector<std::size_t>& sizes) {
    std::size_t all = 0;
    for (const std::size_t size : sizes) all += size;
    std::uint64_t address = fresh_memory(all);
    for (const std::size_t size : sizes) {
      regions.push_back({address, size, address});
      address += size;
    }
    images_[0] = {regions[0].address, {4, 4, 2}, 16};
    images_[1] = images_[0];
    images_[0].filters = images_[1].is_surface = true;
  }

  /// Runs the module's first kernel in blocks of 64 threads.
  engine::execute::Outcome run(std::string_view text, unsigned blocks = 1, unsigned threads = 1) {
    const engine::parse::Module module = engine::parse::read_module(text);
    const auto program = engine::compile::link({&module}, [this](const auto& variable) {
      const std::uint64_t address = allocate(variable.size);
      if (address == 0) throw engine::parse::Error(variable.line, "it is too large for a test");
      return address;
    });
    if (program.kernels.empty() || program.kernels[0].shared_bytes > 48 << 10U) return {};
    engine::execute::Launch launch{program,        program.kernels[0], *this,
                                   {blocks, 1, 1}, {64, 1, 1},         64};
    launch.arguments.resize(bytes_of(launch.kernel.parameters));
    for (std::size_t i = 0; i < launch.arguments.size(); ++i)
      launch.arguments[i] = static_cast<char>(regions[0].address >> i % 8 * 8);
    launch.resident_blocks = 2;
    launch.max_thread_memory = max_thread_memory;
    launch.max_steps = max_steps;
    launch.host_threads = threads;
    return engine::run(launch);
  }

  /// What the first regions hold.
  [[nodiscard]] std::string bytes() const { return {memory_[0].begin(), memory_[0].end()}; }

  const Region* region_at(std::uint64_t address) override {
    for (const Region& region : regions) {
      if (address - region.address < region.size) return &region;
    }
    return nullptr;
  }
  const Region* region_near(std::uint64_t /*address*/) override { return nullptr; }
  std::string describe(const Region& /*region*/) override { return "memory"; }
  const engine::execute::Image* image(std::uint64_t handle) override {
    ++image_requests;
    return handle - regions[0].address < 2 ? &images_[handle - regions[0].address] : nullptr;
  }
  std::uint64_t allocate(std::size_t bytes) override {
    if (bytes == 0 || bytes > 65536 || regions.size() > 256) return 0;
    const std::uint64_t address = fresh_memory(bytes);
    regions.push_back({address, bytes, address});
    regions.back().set = &set_.emplace_back(bytes);
    return address;
  }
  bool release(const Region& /*region*/) override { return false; }

  std::deque<Region> regions;
  std::atomic<unsigned> image_requests{0};
  std::uint64_t max_thread_memory = 32U << 20U;
  std::uint64_t max_steps = 1'000'000;

 private:
  std::uint64_t fresh_memory(std::size_t bytes) {
    return reinterpret_cast<std::uintptr_t>(memory_.emplace_back(bytes).data());
  }

  std::deque<std::vector<char>> memory_;
  std::deque<engine::SetBytes> set_;
  std::array<engine::execute::Image, 2> images_;
};

}  // namespace test
