// The functions that the driver gives to kernels: printf, assert, malloc and free.
#include <cstdio>

#include "sim/ptx/compile/families.hpp"
#include "sim/ptx/compile/lanewise.hpp"
#include "sim/ptx/execute/block.hpp"
#include "sim/ptx/execute/memory.hpp"
#include "sim/ptx/execute/words.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using std::uint64_t;

constexpr std::size_t max_printed_bytes = std::size_t{64} << 20U;
constexpr std::size_t max_field_bytes = 65536;

/// One thread's call.
struct Caller {
  Warp& warp;
  const Instruction& step;
  unsigned lane;

  [[nodiscard]] uint64_t argument(unsigned index) const { return warp.read(step.in[index])[lane]; }

  [[nodiscard]] uint64_t read(uint64_t address, std::uint8_t bytes) const {
    return load_one(warp, step, lane, {Space::generic, Order::weak, bytes}, address)[0];
  }

  [[nodiscard]] std::string string_at(uint64_t address, std::size_t most = max_field_bytes) const {
    if (address == 0) return "(null)";
    std::string text;
    for (uint64_t byte = 0; text.size() < most && (byte = read(address++, 1)) != 0;)
      text += static_cast<char>(byte);
    return text;
  }
};

/// Formats as C does. Only a conversion that it has taken apart and put together reaches the
/// host's.
class Printer {
 public:
  explicit Printer(const Caller& caller) : caller_(caller), next_(caller.argument(1)) {}

  void print(std::string_view format, std::string& out) {
    while (!format.empty() && out.size() < max_printed_bytes) {
      const std::size_t plain = std::min(format.find('%'), format.size());
      out += format.substr(0, plain);
      format.remove_prefix(plain);
      if (!format.empty()) out += convert(format);
    }
  }

  unsigned arguments_used = 0;

 private:
  uint64_t take_argument(std::uint8_t bytes) {
    ++arguments_used;
    next_ = round_up(next_, bytes) + bytes;
    return caller_.read(next_ - bytes, bytes);
  }

  static std::string_view take_run(std::string_view& format, std::string_view letters) {
    const std::string_view run = format.substr(0, format.find_first_not_of(letters));
    format.remove_prefix(run.size());
    return run;
  }

  int take_number(std::string_view& format) {
    constexpr int most = max_field_bytes;
    if (support::take_prefix(format, "*"))
      return std::clamp(from_bits<int>(take_argument(4)), -most, most);
    int value = 0;
    for (const char digit : take_run(format, "0123456789"))
      value = std::min(value * 10 + digit - '0', most);
    return value;
  }

  template <typename Value>
  static std::string formatted(const std::string& conversion, int width, int precision,
                               Value value) {
    std::string text(
        static_cast<std::size_t>(
            std::max(std::snprintf(nullptr, 0, conversion.c_str(), width, precision, value), 0)),
        '\0');
    std::snprintf(text.data(), text.size() + 1, conversion.c_str(), width, precision, value);
    return text;
  }

  std::string convert(std::string_view& format) {
    const std::string_view whole = format;
    format.remove_prefix(1);
    const std::string start = compose("%{}*.*", take_run(format, "#0- +"));
    const int width = take_number(format);
    const int precision = support::take_prefix(format, ".") ? take_number(format) : -1;
    const std::string_view size = take_run(format, "hlzjt");
    const char letter = format.empty() ? '\0' : format[0];
    format.remove_prefix(std::min<std::size_t>(format.size(), 1));
    const auto is_among = [&](std::string_view letters) {
      return letters.find(letter) != std::string_view::npos;
    };
    const auto as_text = [&](const std::string& text) {
      return formatted(start.find('-') != std::string::npos ? "%-*.*s" : "%*.*s", width, -1,
                       text.c_str());
    };

    if (is_among("diouxX")) {
      const unsigned bits = size.empty() ? 32 : size == "h" ? 16 : size == "hh" ? 8 : 64;
      const uint64_t value = extend(take_argument(bits == 64 ? 8 : 4), bits, is_among("di"));
      return formatted(compose("{}ll{}", start, letter), width, precision,
                       from_bits<long long>(value));
    }
    if (is_among("fFeEgGaA"))
      return formatted(start + letter, width, precision, from_bits<double>(take_argument(8)));
    if (letter == 'c') return as_text({from_bits<char>(take_argument(4))});
    if (letter == 's')
      return as_text(caller_.string_at(
          take_argument(8), precision < 0 ? max_field_bytes : static_cast<std::size_t>(precision)));
    if (letter == 'p') {
      const uint64_t address = take_argument(8);
      return as_text(address != 0 ? compose("{:#x}", address) : "(nil)");
    }
    return letter == '%' ? "%" : std::string(whole.substr(0, whole.size() - format.size()));
  }

  const Caller& caller_;
  uint64_t next_;
};

uint64_t print(const Caller& caller) {
  if (caller.argument(0) == 0) return ~uint64_t{0};
  Printer printer(caller);
  printer.print(caller.string_at(caller.argument(0)), caller.warp.block.grid.outcome.printed);
  return printer.arguments_used;
}

uint64_t fail_assertion(const Caller& caller) {
  const std::string condition = caller.string_at(caller.argument(0));
  const std::string place = compose("{}:{}", caller.string_at(caller.argument(1)),
                                    from_bits<unsigned>(caller.argument(2)));
  const Warp& warp = caller.warp;
  const auto& ids = warp.thread_ids;
  warp.block.grid.outcome.assertions += compose(
      "{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n", place,
      caller.string_at(caller.argument(3)), warp.block.id[0], warp.block.id[1], warp.block.id[2],
      ids[0][caller.lane], ids[1][caller.lane], ids[2][caller.lane], condition);
  throw Stop{CUDA_ERROR_ASSERT, CUDALOAD_SIM_KERNEL_FAILED,
             compose("{} fails the assertion {}, at {}.", name_of(warp, caller.lane),
                     quoted(condition), place)};
}

uint64_t allocate(const Caller& caller) {
  return caller.warp.block.launch.host.allocate(caller.argument(0));
}

uint64_t release(const Caller& caller) {
  const uint64_t address = caller.argument(0);
  if (address == 0) return 0;
  Host& host = caller.warp.block.launch.host;
  const Region* region = host.region_at(address);
  const bool is_start = region != nullptr && region->address == address;
  if (is_start && region->state == Region::State::freed) {
    stop(caller.warp, caller.step, caller.lane, CUDA_ERROR_LAUNCH_FAILED, CUDALOAD_SIM_DOUBLE_FREE,
         compose("frees {} again", host.describe(*region)));
  }
  if (!is_start || !host.release(*region)) {
    stop(caller.warp, caller.step, caller.lane, CUDA_ERROR_LAUNCH_FAILED,
         CUDALOAD_SIM_INVALID_ARGUMENT,
         compose("frees {:#x}, which a kernel's malloc did not give", address));
  }
  return 0;
}

template <uint64_t (*function)(const Caller&)>
void for_each_caller(Warp& warp, const Instruction& step, Mask lanes) {
  warp.block.grid.require_order();
  for_lanes(lanes, [&](unsigned lane) {
    warp.write(step.out[0])[lane] = function({warp, step, lane});
  });
}

struct Builtin {
  std::string_view name;
  Handler handler;
  std::uint8_t result;          ///< Its size.
  std::string_view parameters;  ///< A digit for the size of each.
};

constexpr std::array<Builtin, 4> builtins{
    {{"vprintf", for_each_caller<print>, 4, "88"},
     {"__assertfail", for_each_caller<fail_assertion>, 0, "88488"},
     {"malloc", for_each_caller<allocate>, 8, "8"},
     {"free", for_each_caller<release>, 0, "8"}}};

}  // namespace

bool call_builtin(Decoder& decoder, std::string_view name, const CallSite& site) {
  const auto* builtin = std::find_if(builtins.begin(), builtins.end(),
                                     [&](const Builtin& each) { return each.name == name; });
  if (builtin == builtins.end()) return false;
  if (site.arguments.size() != builtin->parameters.size() ||
      site.results.size() > (builtin->result != 0 ? 1U : 0U))
    Decoder::refuse();
  Decoder::Operands values;
  for (const Binding& argument : site.arguments) {
    const auto bytes = static_cast<std::uint8_t>(builtin->parameters[values.size()] - '0');
    values.push_back(argument.is_address ? decoder.temporary() : argument.operand);
    if (!argument.is_address) continue;
    emit_access(decoder, load_handler(), {Space::local, argument.operand, argument.offset},
                {Space::local, Order::weak, bytes}, {values.back()}, {});
  }
  const Operand value = decoder.compute(builtin->handler, values, Flow::effect);
  for (const Binding& result : site.results) {
    if (result.is_address) {
      emit_access(decoder, store_handler(), {Space::local, result.operand, result.offset},
                  {Space::local, Order::weak, builtin->result}, {}, {value});
    } else {
      decoder.copy(result.operand, value);
    }
  }
  return true;
}

}  // namespace cudaload::sim::ptx::compile
