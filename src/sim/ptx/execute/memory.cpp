#include "sim/ptx/execute/memory.hpp"

#include <algorithm>

#include "sim/ptx/execute/block.hpp"
#include "sim/ptx/execute/words.hpp"

namespace cudaload::sim::ptx::execute {
namespace {

using Kind = Access::Kind;

// The host, and kernels on other threads, may take part in a kernel's synchronization.
constexpr auto acquire = std::memory_order_acquire;
constexpr auto release = std::memory_order_release;

// Calls `with` with a zero of the unsigned type of that size.
template <typename With>
void by_size(unsigned bytes, With with) {
  switch (bytes) {
    case 1: return with(std::uint8_t{});
    case 2: return with(std::uint16_t{});
    case 4: return with(std::uint32_t{});
    default: return with(std::uint64_t{});
  }
}

bool follow_each_other(const Lanes& offsets, std::uint64_t bytes) {
  if (offsets.back() - offsets[0] != (warp_size - 1) * bytes) return false;
  std::uint64_t gaps = 0;
  for (unsigned lane = 1; lane < warp_size; ++lane)
    gaps |= offsets[lane] - offsets[lane - 1] - bytes;
  return gaps == 0;
}

/// Splits an instruction's lanes by the regions that they touch.
class Locator {
 public:
  Locator(Warp& warp, Access& access, Addresses addresses)
      : warp_(warp), access_(access), addresses_(addresses), named_space_(access.shape.space) {}

  /// Fills in the access for the first of the lanes, and for the others that are in its region.
  void locate(Mask lanes) {
    const unsigned first = first_of(lanes);
    const std::uint64_t address = (addresses_.bases[first] + addresses_.offset) & kept_bits();
    const std::uint64_t base = find_region(first, address);
    const Region& region = *access_.region;
    const unsigned bytes = access_.shape.bytes();
    const std::uint64_t shift = addresses_.offset - base;
    const std::uint64_t kept = kept_bits();
    const std::uint64_t last = region.size - bytes;
    Lanes& offsets = access_.offsets;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      offsets[lane] = (addresses_.bases[lane] + shift) & kept;
    }
    // The top bit is set by an offset that is negative or past the last.
    std::uint64_t outside = region.size < bytes ? ~std::uint64_t{0} : 0;
    std::uint64_t misaligned = 0;
    for_lanes_fast(lanes, [&](unsigned lane) {
      outside |= offsets[lane] | (last - offsets[lane]);
      misaligned |= base + offsets[lane];
    });
    access_.lanes = lanes;
    if (outside >> 63U != 0 || (misaligned & (bytes - 1)) != 0 || access_.stride != 0) {
      access_.lanes = lanes_where(lanes, [&](unsigned lane) { return fits(lane, base); });
    }
    access_.is_dense = access_.lanes == all_lanes && follow_each_other(offsets, bytes);
    if (!has(access_.lanes, first) || region.state != Region::State::live ||
        (region.is_constant && access_.writes())) {
      refuse(first, address, base);
    }
  }

 private:
  // An address in these spaces has 32 bits, whatever the register that holds it.
  [[nodiscard]] std::uint64_t kept_bits() const {
    return low_bits(named_space_ == Space::shared || named_space_ == Space::local ? 32 : 64);
  }

  [[nodiscard]] std::size_t size_for(unsigned lane) const {
    return access_.shape.space == Space::local ? warp_.stack_tops[lane] : access_.region->size;
  }

  [[nodiscard]] bool fits(unsigned lane, std::uint64_t base) const {
    const std::uint64_t offset = access_.offsets[lane];
    const unsigned bytes = access_.shape.bytes();
    return offset < size_for(lane) && bytes <= size_for(lane) - offset &&
           ((base + offset) & (bytes - 1)) == 0;
  }

  // Returns the address at which the instruction sees the region's start.
  std::uint64_t find_region(unsigned lane, std::uint64_t address) {
    const std::uint64_t base =
        named_space_ == Space::generic || named_space_ == Space::param ? window::of(address) : 0;
    Grid& grid = warp_.block.grid;
    access_.stride = 0;
    if (named_space_ == Space::shared || base == window::shared) {
      constexpr std::uint64_t below = (1U << shared_slot_shift) - max_shared_variable_bytes;
      const std::uint64_t slot = (address - base + below) >> shared_slot_shift;
      const Region* region =
          slot < grid.shared_regions.size() ? &grid.shared_regions[slot] : nullptr;
      if (region == nullptr || region->address == 0) {
        fail(lane, CUDALOAD_SIM_OUT_OF_BOUNDS,
             compose("the shared address {:#x}, which is in no variable", address - base));
      }
      use(Space::shared, *region, warp_.block.shared.data() + region->position);
      return base + region->address;
    }
    if (named_space_ == Space::local || base == window::local) {
      stack_.size = warp_.local_stride;
      access_.stride = warp_.local_stride;
      use(Space::local, stack_, warp_.local.data());
      return base;
    }
    if (base == window::param) {
      use(Space::param, grid.argument_region, grid.arguments.data());
      return base;
    }
    const Region& region = allocation_at(lane, address);
    use(Space::global, region,
        reinterpret_cast<char*>(region.address));  // NOLINT(performance-no-int-to-ptr)
    return region.address;
  }

  void use(Space space, const Region& region, char* data) {
    access_.shape.space = space;
    access_.region = &region;
    access_.data = data;
  }

  const Region& allocation_at(unsigned lane, std::uint64_t address) {
    auto& recent = warp_.block.recent_regions;
    for (const Region* region : recent) {
      if (region != nullptr && address - region->address < region->size) return *region;
    }
    Host& host = warp_.block.launch.host;
    const Region* region = host.region_at(address);
    if (region == nullptr) {
      std::string where = compose("{:#x}, which is in no allocation", address);
      if (const Region* near = host.region_near(address)) {
        where = spot_in(warp_.block.launch, Space::global, *near,
                        from_bits<std::int64_t>(address - near->address));
      }
      fail(lane, CUDALOAD_SIM_OUT_OF_BOUNDS, where);
    }
    std::copy_backward(recent.begin(), recent.end() - 1, recent.end());
    return *(recent[0] = region);
  }

  [[noreturn]] void refuse(unsigned lane, std::uint64_t address, std::uint64_t base) const {
    Region stack;
    stack.size = size_for(lane);
    const Region& region = access_.shape.space == Space::local ? stack : *access_.region;
    const std::string spot = spot_in(warp_.block.launch, access_.shape.space, region,
                                     from_bits<std::int64_t>(address - base));
    if (region.state == Region::State::freed) {
      fail(lane, CUDALOAD_SIM_USE_AFTER_FREE, spot + ", which is freed");
    }
    if (region.state == Region::State::unreachable) {
      fail(lane, CUDALOAD_SIM_NO_PEER_ACCESS,
           spot + ", without peer access or a grant by cuMemSetAccess");
    }
    if (address % access_.shape.bytes() != 0) {
      fail(lane, CUDALOAD_SIM_MISALIGNED, spot + ", which is not aligned to that size");
    }
    if (!has(access_.lanes, lane)) fail(lane, CUDALOAD_SIM_OUT_OF_BOUNDS, spot);
    fail(lane, CUDALOAD_SIM_KERNEL_FAILED, spot + ", which is constant");
  }

  [[noreturn]] void fail(unsigned lane, cudaload_sim_kind kind, std::string_view where) const {
    stop(warp_, access_.instruction, lane,
         kind == CUDALOAD_SIM_MISALIGNED ? CUDA_ERROR_MISALIGNED_ADDRESS
                                         : CUDA_ERROR_ILLEGAL_ADDRESS,
         kind, deed_of(access_, where));
  }

  Warp& warp_;
  Access& access_;
  Addresses addresses_;
  Space named_space_;
  Region stack_;
};

bool others_can_see(const Access& access) {
  return access.shape.space == Space::global || access.shape.space == Space::shared;
}

// Calls `perform` for the lanes of each region in turn.
template <typename Perform>
void by_regions(Warp& warp, Access& access, Addresses addresses, Perform perform) {
  Locator locator(warp, access, addresses);
  for (Mask rest = access.lanes; rest != 0; rest &= ~access.lanes) {
    locator.locate(rest);
    if (access.shape.space == Space::global && access.shape.order != Order::weak) {
      // What the host or another launch may take part in cannot be taken back.
      if (access.region->host_can_write || !warp.block.grid.is_alone)
        warp.block.grid.require_order();
      if (access.kind != Kind::blind_update) warp.block.await_turn();
    }
    warp.block.tell(&Observer::accesses, warp, access);
    if (access.observes() && others_can_see(access)) {
      warp.note_poll(access.shape.space);
      // The host may end the wait, so it is no deadlock.
      if (access.region->host_can_write) warp.block.has_progressed = true;
    }
    perform();
  }
}

void read_elements(Warp& warp, Access& access, Addresses addresses,
                   const std::array<Lanes*, 4>& into) {
  by_regions(warp, access, addresses, [&] {
    by_size(access.shape.element, [&](auto zero) {
      using T = decltype(zero);
      const std::uint64_t sign =
          access.shape.is_signed ? std::uint64_t{1} << (8 * sizeof(T) - 1) : 0;
      const std::size_t stride = access.stride;
      for (unsigned i = 0; i < access.shape.count; ++i) {
        char* const data = access.data + i * sizeof(T);
        Lanes& values = *into[i];
        for_lanes_fast(
            access.lanes, [&values, &offsets = access.offsets, data, sign, stride](unsigned lane) {
              const T value = cell_at<T>(data + lane * stride + offsets[lane]).load(acquire);
              values[lane] = (value ^ sign) - sign;
            });
      }
    });
  });
}

void write_elements(Warp& warp, Access& access, Addresses addresses) {
  by_regions(warp, access, addresses, [&] {
    if (others_can_see(access)) warp.note_progress();
    by_size(access.shape.element, [&](auto zero) {
      using T = decltype(zero);
      for_lanes(access.lanes, [&](unsigned lane) {
        char* const data = access.at(lane);
        for (unsigned i = 0; i < access.shape.count; ++i) {
          cell_at<T>(data + i * sizeof(T))
              .store(static_cast<T>((*access.values[i])[lane]), release);
        }
      });
    });
  });
}

}  // namespace

bool Access::keeps_value(unsigned lane) const {
  bool keeps = true;
  by_size(shape.element, [&](auto zero) {
    using T = decltype(zero);
    for (unsigned i = 0; i < shape.count; ++i) {
      keeps = keeps && cell_at<T>(at(lane) + i * sizeof(T)).load(acquire) ==
                           static_cast<T>((*values[i])[lane]);
    }
  });
  return keeps;
}

bool Access::agree(unsigned lane, unsigned other) const {
  return offsets[lane] == offsets[other] &&
         std::all_of(values.begin(), values.begin() + shape.count, [&](const Lanes* value) {
           return (((*value)[lane] ^ (*value)[other]) & low_bits(8U * shape.element)) == 0;
         });
}

void load(Warp& warp, const Instruction& instruction, Mask lanes, Shape shape, Addresses addresses,
          const Operand* registers) {
  Access access(instruction, Kind::load, shape, lanes, registers);
  std::array<Lanes*, 4> into{};
  for (unsigned i = 0; i < shape.count; ++i) into[i] = &warp.write(registers[i]);
  read_elements(warp, access, addresses, into);
}

void store(Warp& warp, const Instruction& instruction, Mask lanes, Shape shape, Addresses addresses,
           const Operand* registers) {
  Access access(instruction, Kind::store, shape, lanes, registers);
  for (unsigned i = 0; i < shape.count; ++i) access.values[i] = &warp.read(registers[i]);
  write_elements(warp, access, addresses);
}

void update(Warp& warp, const Instruction& instruction, Mask lanes, Kind kind, Combine combine) {
  Access access(instruction, kind, instruction.shape, lanes, instruction.out.data());
  const Lanes& b = warp.read(instruction.in[1]);
  const Lanes& c = warp.read(instruction.in[2]);
  Lanes& found = warp.write(instruction.out[0]);
  by_regions(warp, access, {warp.read(instruction.in[0]), instruction.offset}, [&] {
    by_size(access.shape.element, [&](auto zero) {
      using T = decltype(zero);
      for_lanes(access.lanes, [&](unsigned lane) {
        std::atomic<T>& cell = cell_at<T>(access.at(lane));
        T old = cell.load(acquire);
        T next = 0;
        do {
          next = static_cast<T>(combine(old, b[lane], c[lane], access.shape.space));
        } while (next != old && !cell.compare_exchange_weak(old, next));
        if (next != old) warp.note_progress();
        found[lane] = old;
      });
    });
  });
}

void update_wide(Warp& warp, const Instruction& instruction, Mask lanes, Kind kind) {
  Access access(instruction, kind, instruction.shape, lanes, instruction.out.data());
  by_regions(warp, access, {warp.read(instruction.in[0]), instruction.offset}, [&] {
    // The host need not have such an operation, so this keeps kernels on other threads apart.
    static auto* const mutex = new std::mutex;
    const std::lock_guard lock(*mutex);
    for_lanes(access.lanes, [&](unsigned lane) {
      using Halves = std::array<std::uint64_t, 2>;
      const auto input = [&](unsigned first) {
        return Halves{warp.read(instruction.in[first])[lane],
                      warp.read(instruction.in[first + 1])[lane]};
      };
      auto* const cells = &cell_at<std::uint64_t>(access.at(lane));
      const Halves old{cells[0].load(acquire), cells[1].load(acquire)};
      const Halves next = kind == Kind::swap ? input(1) : old == input(1) ? input(3) : old;
      if (next != old) warp.note_progress();
      for (unsigned i = 0; i < 2; ++i) {
        if (next != old) cells[i].store(next[i], release);
        warp.write(instruction.out[i])[lane] = old[i];
      }
    });
  });
}

void announce(Warp& warp, const Instruction& instruction, Mask lanes, Addresses addresses) {
  Access access(instruction, Kind::announcement, instruction.shape, lanes, nullptr);
  by_regions(warp, access, addresses, [] {});
}

Elements load_one(Warp& warp, const Instruction& instruction, unsigned lane, Shape shape,
                  std::uint64_t address) {
  static constexpr Lanes zeros{};
  Access access(instruction, Kind::load, shape, only(lane), nullptr);
  std::array<Lanes, 4> values;
  read_elements(warp, access, {zeros, address},
                {values.data(), &values[1], &values[2], &values[3]});
  Elements elements{};
  for (unsigned i = 0; i < shape.count; ++i) elements[i] = values[i][lane];
  return elements;
}

void store_one(Warp& warp, const Instruction& instruction, unsigned lane, Shape shape,
               std::uint64_t address, const Elements& elements) {
  static constexpr Lanes zeros{};
  Access access(instruction, Kind::store, shape, only(lane), nullptr);
  std::array<Lanes, 4> values;
  for (unsigned i = 0; i < shape.count; ++i) {
    values[i][lane] = elements[i];
    access.values[i] = &values[i];
  }
  write_elements(warp, access, {zeros, address});
}

}  // namespace cudaload::sim::ptx::execute
