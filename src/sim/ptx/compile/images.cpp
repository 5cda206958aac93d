// Textures and surfaces, as objects, in one to three dimensions, in layers, cubes and mipmaps.
#include <algorithm>
#include <cmath>

#include "sim/ptx/compile/families.hpp"
#include "sim/ptx/compile/formats.hpp"
#include "sim/ptx/compile/lanewise.hpp"
#include "sim/ptx/execute/block.hpp"
#include "sim/ptx/execute/memory.hpp"
#include "sim/ptx/execute/words.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using std::int64_t;
using std::uint32_t;
using std::uint64_t;
using Position = std::array<int64_t, 3>;

// A step's inputs are the object, three coordinates with the layer last, and any values to write.
// On a cube, the three are a direction, and the layer follows. A level of detail comes last.
// Modes::detail has the number of axes in its low bits, and then these.
constexpr uint32_t has_float_coordinates = 1U << 2U;
constexpr uint32_t is_on_cube = 1U << 3U;
constexpr uint32_t has_level = 1U << 4U;
constexpr uint32_t has_gradients = 1U << 5U;
constexpr unsigned variant_shift = 6;  // The channel to gather, or what a surface does at its edge.

unsigned axes_of(const Instruction& step) { return step.modes.detail & 3U; }

const Image& image_of(const Warp& warp, const Instruction& step, unsigned lane, bool is_surface) {
  const uint64_t handle = warp.read(step.in[0])[lane];
  const Image* image = warp.block.launch.host.image(handle);
  if (image == nullptr || image->is_surface != is_surface) {
    stop(warp, step, lane, CUDA_ERROR_ILLEGAL_ADDRESS, CUDALOAD_SIM_INVALID_ARGUMENT,
         compose("uses {:#x}, which is no live {} object", handle,
                 is_surface ? "surface" : "texture"));
  }
  return *image;
}

// `x` counts bytes.
uint64_t address_in(const Image& image, int64_t x, const Position& at) {
  return image.address + (to_bits(at[2]) * image.extent[1] + to_bits(at[1])) * image.pitch +
         to_bits(x);
}

/// One thread's look at a texture.
class Sampler {
 public:
  Sampler(Warp& warp, const Instruction& step, unsigned lane, const Image& image, bool gathers)
      : warp_(warp), step_(step), lane_(lane), image_(image) {
    is_fetch_ = (step.modes.detail & has_float_coordinates) == 0;
    blends_ = gathers || (image_.filters && !is_fetch_ && !image_.is_buffer);
    Elements given{};
    const unsigned count = step.in_count - ((step.modes.detail & has_level) != 0 ? 1U : 0U);
    for (unsigned i = 1; i < count; ++i) given[i - 1] = warp.read(step.in[i])[lane];
    const bool is_cube = (step.modes.detail & is_on_cube) != 0;
    if (is_cube != image_.is_cube) {
      stop(warp, step, lane, CUDA_ERROR_ILLEGAL_ADDRESS, CUDALOAD_SIM_INVALID_ARGUMENT,
           is_cube ? "reads a texture as a cube map, which it is not"
                   : "reads a cube map as a plain texture");
    }
    if (is_cube) given = on_face(given);
    for (unsigned axis = 0; axis < 3; ++axis) locate(axis, given[axis]);
  }

  Elements sample() {
    if (!blends_) return texel(corner_);
    std::array<double, 4> sums{};
    for (unsigned corner = 0; corner < 1U << axes_of(step_); ++corner) {
      Position at = corner_;
      double weight = 1;
      for (unsigned axis = 0; axis < axes_of(step_); ++axis) {
        at[axis] += corner >> axis & 1U;
        weight *= has(corner, axis) ? weights_[axis] : 1 - weights_[axis];
      }
      if (weight == 0) continue;
      const Elements values = texel(at);
      for (unsigned i = 0; i < 4; ++i) sums[i] += weight * from_bits<float>(values[i]);
    }
    Elements result{};
    for (unsigned i = 0; i < 4; ++i) result[i] = to_bits(static_cast<float>(sums[i]));
    return result;
  }

  Elements gather(unsigned channel) {
    const auto at = [&](int64_t x, int64_t y) {
      return texel({corner_[0] + x, corner_[1] + y, corner_[2]})[channel];
    };
    return {at(0, 1), at(1, 1), at(1, 0), at(0, 0)};
  }

 private:
  // The longest part of a direction picks the face, and the other two the place on it.
  [[nodiscard]] Elements on_face(const Elements& given) const {
    const auto [x, y, z] = std::array{from_bits<float>(given[0]), from_bits<float>(given[1]),
                                      from_bits<float>(given[2])};
    const unsigned axis = std::fabs(z) >= std::max(std::fabs(x), std::fabs(y)) ? 2
                          : std::fabs(y) >= std::fabs(x)                       ? 1
                                                                               : 0;
    const float major = std::array{x, y, z}[axis];
    const unsigned face = 2 * axis + (major < 0 ? 1 : 0);
    const auto place = [&](float along) { return to_bits((along / std::fabs(major) + 1) / 2); };
    const uint64_t layer =
        std::min<uint64_t>(from_bits<uint32_t>(given[3]), image_.extent[2] / 6 - 1);
    return {place(std::array{-z, z, x, x, x, -x}[face]),
            place(std::array{-y, -y, z, -z, -y, -y}[face]), layer * 6 + face};
  }

  // The hardware keeps eight bits of a position's fraction.
  void locate(unsigned axis, uint64_t bits) {
    const auto extent = static_cast<double>(image_.extent[axis]);
    if (axis >= axes_of(step_)) {
      corner_[axis] =
          std::min<int64_t>(from_bits<uint32_t>(bits), static_cast<int64_t>(extent) - 1);
    } else if (is_fetch_) {
      corner_[axis] = from_bits<std::int32_t>(bits);
    } else {
      double position = from_bits<float>(bits) * (image_.normalized_coordinates ? extent : 1);
      position = std::isnan(position) ? 0 : std::clamp(position, -0x1p40, 0x1p40);
      if (blends_) position = std::floor((position - 0.5) * 256 + 0.5) / 256;
      corner_[axis] = static_cast<int64_t>(std::floor(position));
      weights_[axis] = position - std::floor(position);
    }
  }

  // False for a place outside, which has the border's colour.
  bool bring_inside(unsigned axis, int64_t& at) const {
    const auto extent = static_cast<int64_t>(image_.extent[axis]);
    const int mode = image_.address_modes[axis];
    if (image_.is_buffer || mode == CU_TR_ADDRESS_MODE_BORDER) return at >= 0 && at < extent;
    if (mode == CU_TR_ADDRESS_MODE_CLAMP || !image_.normalized_coordinates) {
      at = std::clamp<int64_t>(at, 0, extent - 1);
      return true;
    }
    const int64_t period = mode == CU_TR_ADDRESS_MODE_MIRROR ? 2 * extent : extent;
    at = (at % period + period) % period;
    if (at >= extent) at = period - 1 - at;
    return true;
  }

  Elements texel(Position at) {
    for (unsigned axis = 0; axis < axes_of(step_); ++axis) {
      if (bring_inside(axis, at[axis])) continue;
      Elements border{};
      std::copy_n(image_.border.begin(), image_.is_buffer ? 0 : image_.channels, border.begin());
      return border;
    }
    const Shape shape{Space::global, Order::weak, static_cast<std::uint8_t>(image_.channel_bytes),
                      static_cast<std::uint8_t>(image_.channels),
                      image_.channel == Image::Channel::signed_integer};
    Elements values =
        load_one(warp_, step_, lane_, shape, address_in(image_, at[0] * shape.bytes(), at));
    for (unsigned i = 0; i < image_.channels && image_.channel_bytes < 4; ++i)
      values[i] = promoted(values[i]);
    return values;
  }

  [[nodiscard]] uint64_t promoted(uint64_t value) const {
    if (image_.channel == Image::Channel::floating)
      return to_bits(static_cast<float>(widen(format_of(Type::f16), value)));
    if (image_.reads_integers) return value;
    const unsigned bits =
        8 * image_.channel_bytes - (image_.channel == Image::Channel::signed_integer ? 1 : 0);
    return to_bits(std::max(
        static_cast<float>(from_bits<int64_t>(value)) / static_cast<float>(low_bits(bits)), -1.0F));
  }

  Warp& warp_;
  const Instruction& step_;
  unsigned lane_;
  const Image& image_;
  bool is_fetch_ = false;
  bool blends_ = false;
  Position corner_{};
  std::array<double, 3> weights_{};
};

void put(Warp& warp, const Instruction& step, unsigned lane, const Elements& values) {
  for (unsigned i = 0; i < step.out_count; ++i) warp.write(step.out[i])[lane] = values[i];
}

// As with a position, the hardware keeps eight bits of the level's fraction.
Elements sample_levels(Warp& warp, const Instruction& step, unsigned lane, const Image& image) {
  const auto sample = [&](std::size_t level) {
    return Sampler(warp, step, lane, level == 0 ? image : image.coarser[level - 1], false).sample();
  };
  if (image.coarser.empty()) return sample(0);
  if ((step.modes.detail & has_gradients) != 0) {
    stop(warp, step, lane, CUDA_ERROR_ILLEGAL_INSTRUCTION, CUDALOAD_SIM_NOT_MODELLED,
         "picks a mipmap's level by gradients, which is not modelled; use tex.level");
  }
  const uint64_t bits =
      (step.modes.detail & has_level) != 0 ? warp.read(step.in[step.in_count - 1U])[lane] : 0;
  const float asked = (step.modes.detail & has_float_coordinates) != 0
                          ? from_bits<float>(bits)
                          : static_cast<float>(from_bits<std::int32_t>(bits));
  // These two pass over a NaN.
  const float clamped =
      std::fmin(std::fmax(asked + image.level_bias, image.least_level), image.most_level);
  const double level = std::fmin(std::fmax(clamped, 0), static_cast<double>(image.coarser.size()));
  if (!image.blends_levels) return sample(static_cast<std::size_t>(std::floor(level + 0.5)));
  const auto finer = static_cast<std::size_t>(level);
  const double weight = std::floor((level - std::floor(level)) * 256) / 256;
  Elements result = sample(finer);
  if (weight == 0) return result;
  const Elements next = sample(finer + 1);
  for (unsigned i = 0; i < 4; ++i) {
    result[i] = to_bits(static_cast<float>((1 - weight) * from_bits<float>(result[i]) +
                                           weight * from_bits<float>(next[i])));
  }
  return result;
}

template <bool gathers>
void read_texture(Warp& warp, const Instruction& step, Mask lanes) {
  for_lanes(lanes, [&](unsigned lane) {
    const Image& image = image_of(warp, step, lane, false);
    put(warp, step, lane,
        gathers ? Sampler(warp, step, lane, image, true).gather(step.modes.detail >> variant_shift)
                : sample_levels(warp, step, lane, image));
  });
}

// Nothing for a place outside, which reads as zero and is not written.
std::optional<uint64_t> surface_address(const Warp& warp, const Instruction& step, unsigned lane) {
  const Image& image = image_of(warp, step, lane, true);
  const std::size_t row_bytes = image.extent[0] * image.channels * image.channel_bytes;
  const unsigned bytes = step.shape.bytes();
  const Position last{static_cast<int64_t>(row_bytes & ~std::size_t{bytes - 1}) - bytes,
                      static_cast<int64_t>(image.extent[1]) - 1,
                      static_cast<int64_t>(image.extent[2]) - 1};
  Position at{};
  Position inside{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    at[axis] = from_bits<std::int32_t>(warp.read(step.in[1 + axis])[lane]);
    inside[axis] = std::max<int64_t>(std::min(at[axis], last[axis]), 0);
  }
  const uint32_t at_edge = step.modes.detail >> variant_shift;
  if (at == inside || at_edge == 1) return address_in(image, inside[0], inside);
  if (at_edge == 2) return std::nullopt;
  stop(warp, step, lane, CUDA_ERROR_ILLEGAL_ADDRESS, CUDALOAD_SIM_OUT_OF_BOUNDS,
       compose("reaches byte {} of row {} in slice {} of a surface that has {} x {} x {} bytes",
               at[0], at[1], at[2], row_bytes, image.extent[1], image.extent[2]));
}

void read_surface(Warp& warp, const Instruction& step, Mask lanes) {
  for_lanes(lanes, [&](unsigned lane) {
    const auto address = surface_address(warp, step, lane);
    put(warp, step, lane, address ? load_one(warp, step, lane, step.shape, *address) : Elements{});
  });
}

void write_surface(Warp& warp, const Instruction& step, Mask lanes) {
  for_lanes(lanes, [&](unsigned lane) {
    Elements values{};
    for (unsigned i = 0; i < step.shape.count; ++i) values[i] = warp.read(step.in[4 + i])[lane];
    if (const auto address = surface_address(warp, step, lane))
      store_one(warp, step, lane, step.shape, *address, values);
  });
}

struct Target {
  Decoder::Operands inputs;
  uint32_t detail;
};

Target take_cube(Decoder& d, const parse::Operand& syntax, bool has_layers) {
  Target target{d.ins(syntax.parts[1], Type::f32, 4), 2 | is_on_cube};
  if (has_layers)
    std::rotate(target.inputs.begin(), target.inputs.begin() + 1, target.inputs.end());
  if (!has_layers) target.inputs.back() = d.constant(0);
  target.inputs.insert(target.inputs.begin(), d.in(syntax.parts[0], Type::u64));
  return target;
}

Target take_target(Decoder& d, const parse::Operand& syntax, Type coordinate) {
  if (syntax.kind != parse::Operand::Kind::address || syntax.parts.size() != 2) Decoder::refuse();
  if (const auto layers = coordinate == Type::f32 ? d.take_any({"cube", "acube"}) : std::nullopt)
    return take_cube(d, syntax, *layers == 1);
  const unsigned geometry = d.take_one({"1d", "2d", "3d", "a1d", "a2d"});
  const unsigned layers = geometry / 3;
  const unsigned axes = geometry % 3 + 1;
  const Decoder::Operands given =
      d.ins(syntax.parts[1], coordinate, axes + layers == 3 ? 4 : axes + layers);
  Target target{{d.in(syntax.parts[0], Type::u64), d.constant(0), d.constant(0),
                 layers != 0 ? given[0] : d.constant(0)},
                axes};
  std::copy_n(given.begin() + layers, axes, target.inputs.begin() + 1);
  return target;
}

void texture(Decoder& d) {
  const bool gathers = d.opcode() == "tld4";
  d.take_one({"v4"});
  d.take_type({Type::u32, Type::s32, Type::f32});
  const Type coordinate = d.take_type({Type::s32, Type::f32});
  const unsigned choice = d.take_any({"base", "level", "grad"}).value_or(0);
  const parse::Operand& last = d.operand(1 + choice);
  Target target = take_target(d, d.operand(1), coordinate);
  if (choice == 1) target.inputs.push_back(d.in(last, coordinate));
  target.detail |= std::array{0U, has_level, has_gradients}[choice];
  d.emit(gathers ? read_texture<true> : read_texture<false>, d.outs(d.operand(0), 4), target.inputs)
      .modes.detail = target.detail | (coordinate == Type::f32 ? has_float_coordinates : 0) |
                      (gathers ? d.take_one({"r", "g", "b", "a"}) << variant_shift : 0);
}

void surface(Decoder& d) {
  const bool writes = d.opcode() == "sust";
  d.take_one({"b"});
  take_cache_hints(d, 2);
  const Type type = d.take_type({Type::b8, Type::b16, Type::b32, Type::b64});
  const Shape shape{Space::global, Order::weak, static_cast<std::uint8_t>(parse::size_of(type)),
                    static_cast<std::uint8_t>(take_vector_length(d))};
  Target target = take_target(d, d.operand(writes ? 0 : 1), Type::s32);
  if (writes) {
    for (const Operand value : d.ins(d.operand(1), type, shape.count))
      target.inputs.push_back(value);
  }
  Instruction& step = writes
                          ? d.emit(write_surface, {}, target.inputs, Flow::memory)
                          : d.emit(read_surface, d.outs(d.operand(0), shape.count), target.inputs);
  step.shape = shape;
  step.modes.detail = d.take_one({"trap", "clamp", "zero"}) << variant_shift;
}

}  // namespace

void add_images(Opcodes& opcodes) {
  opcodes["tex"] = opcodes["tld4"] = texture;
  opcodes["suld"] = opcodes["sust"] = surface;
}

}  // namespace cudaload::sim::ptx::compile
