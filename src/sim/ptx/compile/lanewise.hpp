// Makes a handler from what an instruction does in one lane.
#pragma once

#include <utility>

#include "sim/ptx/compile/decoder.hpp"

namespace cudaload::sim::ptx::compile {

template <typename Signature>
struct Inputs;

template <typename Lambda, typename Result, typename... Values>
struct Inputs<Result (Lambda::*)(Values...) const> {
  using Indices = std::index_sequence_for<Values...>;
  template <typename... Bits>
  static Result call(const Lambda& lambda, Modes /*modes*/, Bits... bits) {
    return lambda(from_bits<Values>(bits)...);
  }
};

template <typename Lambda, typename Result, typename... Values>
struct Inputs<Result (Lambda::*)(Modes, Values...) const> {
  using Indices = std::index_sequence_for<Values...>;
  template <typename... Bits>
  static Result call(const Lambda& lambda, Modes modes, Bits... bits) {
    return lambda(modes, from_bits<Values>(bits)...);
  }
};

template <bool is_fast, typename Lambda, std::size_t... i>
Handler make_lanewise(Lambda lambda, std::index_sequence<i...> /*indices*/) {
  static const Lambda kept = lambda;
  return [](Warp& warp, const Instruction& instruction, Mask lanes) {
    const std::array<const std::uint64_t*, sizeof...(i)> inputs{
        warp.read(instruction.in[i]).data()...};
    std::uint64_t* const output = warp.write(instruction.out[0]).data();
    const auto each = [inputs, output, modes = instruction.modes](unsigned lane) {
      output[lane] =
          to_bits(Inputs<decltype(&Lambda::operator())>::call(kept, modes, inputs[i][lane]...));
    };
    if constexpr (is_fast) {
      for_lanes_fast(lanes, each);
    } else {
      for_lanes(lanes, each);
    }
  };
}

/// The lambda captures nothing. It takes the step's `Modes` if it wants them, and then each input
/// as a value of its type.
template <typename Lambda>
Handler lanewise(Lambda lambda) {
  return make_lanewise<false>(lambda, typename Inputs<decltype(&Lambda::operator())>::Indices{});
}

/// The same for an instruction that is common enough to be worth more code.
template <typename Lambda>
Handler lanewise_fast(Lambda lambda) {
  return make_lanewise<true>(lambda, typename Inputs<decltype(&Lambda::operator())>::Indices{});
}

constexpr bool is_signed(Type type) {
  return (type >= Type::s8 && type <= Type::s64) || type == Type::s16x2;
}
constexpr bool is_integer(Type type) { return type >= Type::u8 && type <= Type::s64; }

/// Calls `make` with a zero of the C++ type for an integer or untyped value of 32 or 64 bits.
template <typename Make>
auto by_word(Type type, Make make) {
  switch (type) {
    case Type::s32: return make(std::int32_t{});
    case Type::s64: return make(std::int64_t{});
    case Type::b32:
    case Type::u32: return make(std::uint32_t{});
    case Type::b64:
    case Type::u64: return make(std::uint64_t{});
    default: Decoder::refuse();
  }
}

/// The same with those of 16 bits.
template <typename Make>
auto by_integer(Type type, Make make) {
  if (type == Type::s16) return make(std::int16_t{});
  if (type == Type::u16 || type == Type::b16) return make(std::uint16_t{});
  return by_word(type, make);
}

/// The value of the low `bits` of a register, as a signed or an unsigned number.
constexpr std::uint64_t extend(std::uint64_t value, unsigned bits, bool sign) {
  const std::uint64_t top = sign && bits != 0 ? std::uint64_t{1} << (bits - 1) : 0;
  return ((value & low_bits(bits)) ^ top) - top;
}

}  // namespace cudaload::sim::ptx::compile
