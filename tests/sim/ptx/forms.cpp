#include "sim/ptx/forms.hpp"

#include <fmt/format.h>

#include "support/strings.hpp"

namespace test {
namespace {

using Words = std::vector<std::string>;

Words split(std::string_view text, std::string_view separator) {
  Words words;
  for (bool more = true; more;) {
    more = text.find(separator) != std::string_view::npos;
    words.emplace_back(cudaload::support::take_until(text, separator));
  }
  return words;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

// "a<b|c>" gives "ab" and "ac".
Words expand(const std::string& pattern) {
  const std::size_t open = pattern.find('<');
  if (open == std::string::npos) return {pattern};
  const std::size_t close = pattern.find('>');
  Words all;
  for (const std::string& choice : split(pattern.substr(open + 1, close - open - 1), "|")) {
    for (const std::string& rest : expand(pattern.substr(close + 1)))
      all.push_back(pattern.substr(0, open).append(choice).append(rest));
  }
  return all;
}

class Table {
 public:
  /// In `types`, T is an instruction's last modifier, and S the one before.
  /// A row without code has the result and then the operands.
  void add(const std::string& pattern, const std::string& types, const std::string& code = "",
           Tolerance tolerance = {}) {
    for (const std::string& name : expand(pattern)) {
      const Words parts = split(name, ".");
      Form form{
          name, code,
          split(replaced(replaced(types, "T", parts.back()), "S", parts[parts.size() - 2]), " "),
          tolerance};
      if (code.empty())
        form.code = std::string("# D, A, B, C, E").substr(0, 3 * form.types.size()) + ";";
      forms.push_back(form);
    }
  }

  std::vector<Form> forms;
};

void add_integers(Table& t) {
  const std::string all = "<u16|u32|u64|s16|s32|s64>";
  t.add("<add|sub|min|max|mul.lo|mul.hi>." + all, "T T T");
  t.add("<add|min|max>.<u16x2|s16x2>", "b32 b32 b32");
  t.add("<min|max>.relu.<s32|s16x2>", "b32 b32 b32");
  t.add("<add|sub>.sat.s32", "T T T");
  t.add("<div|rem>." + all, "T T T!");
  t.add("<mad.lo|mad.hi|sad>." + all, "T T T T");
  t.add("mul.wide.<u16|s16>", "b32 T T");
  t.add("mul.wide.<u32|s32>", "b64 T T");
  t.add("mad.wide.<u16|s16>", "b32 T T b32");
  t.add("mad.wide.<u32|s32>", "b64 T T b64");
  t.add("<mad|mad24>.hi.sat.s32", "T T T T");
  t.add("mul24.<lo|hi>.<u32|s32>", "T T T");
  t.add("mad24.<lo|hi>.<u32|s32>", "T T T T");
  t.add("<abs|neg>.<s16|s32|s64>", "T T");
  t.add("<dp4a|dp2a.lo|dp2a.hi>.<u32|s32>.<u32|s32>", "T T T T");
  for (const std::string type : {"u32", "s32", "u64", "s64"}) {
    const auto carried = [&](const char* name) { return std::string(name) + "." + type; };
    t.add(carried("addc.cc"), "T T T T T",
          carried("add.cc") + " D, A, B; # D, C, E; " + carried("addc") + " D, D, D;");
    t.add(carried("subc.cc"), "T T T T T",
          carried("sub.cc") + " D, A, B; # D, C, E; " + carried("subc") + " D, D, A;");
    t.add(
        carried("madc.<lo|hi>.cc"), "T T T T T",
        carried("mad.lo.cc") + " D, A, B, C; # D, A, B, E; " + carried("madc.hi") + " D, A, C, D;");
  }
  t.add(
      "<vadd|vsub|vavrg|vabsdiff|vmin|vmax><2|4>.<u32.u32.u32|s32.s32.s32|u32.s32.u32><|.sat|.add>",
      "b32 b32 b32 b32");
  for (const std::string name :
       {"<vadd|vsub|vabsdiff|vmin|vmax>.<u32.u32.u32|s32.s32.s32|s32.u32.s32>",
        "<vshl|vshr>.<u32.u32|s32.s32>.u32.<clamp|wrap>"}) {
    const std::string types = name[2] == 'a' ? "b32 b32 b32 b32" : "b32 b32 count b32";
    t.add(name, types, "# C, A.b1, B.h0; # D, A, B; xor.b32 D, D, C;");
    t.add(name + ".add", types, "# D, A, B, C; # D, A.h1, B.b0, D; # D, A.b3, B.b2, D;");
  }
  t.add("vset<2|4>.<u32.u32|s32.s32>.<eq|ne|lt|le|gt|ge>", "b32 b32 b32 b32");
}

void add_bits(Table& t) {
  t.add("<and|or|xor>.<pred|b16|b32|b64>", "T T T");
  t.add("not.<pred|b16|b32|b64>", "T T");
  t.add("cnot.<b16|b32|b64>", "T T");
  t.add("lop3.b32", "T T T T", "# D, A, B, C, 0x96; # D, D, A, B, 0xe8; # D, C, D, A, 0x1b;");
  t.add("<shl.b16|shl.b32|shl.b64|shr.b32|shr.u16|shr.u32|shr.u64|shr.s16|shr.s32|shr.s64>",
        "T T count");
  t.add("shf.<l|r>.<wrap|clamp>.b32", "T T T count");
  t.add("bmsk.<wrap|clamp>.b32", "T count count");
  t.add("szext.<wrap|clamp>.<u32|s32>", "T T count");
  t.add("<popc|clz>.<b32|b64>", "b32 T");
  t.add("brev.<b32|b64>", "T T");
  t.add("bfind<|.shiftamt>.<u32|u64|s32|s64>", "b32 T");
  t.add("fns.b32", "T T lane lane", "sub.s32 C, C, 16; shr.s32 C, C, 1; # D, A, B, C;");
  t.add("bfe.<u32|u64|s32|s64>", "T T count count");
  t.add("bfi.<b32|b64>", "T T T count count");
  t.add("prmt.b32<|.f4e|.b4e|.rc8|.ecl|.ecr|.rc16>", "b32 b32 b32 b32");
  t.add("mov.b32", "T b16 b16", "# D, {A, B};");
  t.add("mov.b64", "T b64 b16 b16", "# {B, _, C, _}, A; # D, {C, B, B, C};");
}

void add_floats(Table& t) {
  for (const std::string rest : {".<rn|rz|rm|rp><|.ftz><|.sat>.f32", ".<rn|rz|rm|rp>.f64",
                                 ".rn<|.ftz><|.sat>.<f16|f16x2>", ".rn.<bf16|bf16x2>"}) {
    t.add("<add|sub|mul>" + rest, "T T T");
    t.add("fma" + rest, "T T T T");
  }
  t.add("mad.rn.<f32|f64>", "T T T T");
  t.add("fma.rn.relu.<f16|f16x2|bf16|bf16x2>", "T T T T");
  t.add("div.<rn|rz|rm|rp>.<f32|ftz.f32|f64>", "T T T");
  t.add("<rcp|sqrt>.<rn|rz|rm|rp>.<f32|ftz.f32|f64>", "T T");
  t.add("<abs|neg>.<f32|ftz.f32|f64|f16|ftz.f16|f16x2|bf16|bf16x2>", "T T");
  t.add("<min|max><|.ftz><|.NaN><|.xorsign.abs>.<f32|f16|f16x2>", "T T T");
  t.add("<min|max>.<f64|bf16|bf16x2|NaN.bf16>", "T T T");
  t.add("copysign.<f32|f64>", "T T T");
  t.add("testp.<finite|infinite|number|notanumber|normal|subnormal>.<f32|f64>", "pred T");

  // The errors that the PTX manual allows, and half a unit for the simulator's own rounding.
  constexpr double unit = 0x1p-23;
  constexpr double least = 0x1p-148;
  t.add("div.<approx|full><|.ftz>.f32", "T T T", "", {2.5 * unit, 2 * least});
  t.add("<rcp|sqrt>.approx<|.ftz>.f32", "T T", "", {1.5 * unit, least});
  t.add("rsqrt.approx<|.ftz>.f32", "T T", "", {1.58 * unit, 0});
  t.add("ex2.approx<|.ftz>.f32", "T T", "", {2 * unit, least});
  t.add("lg2.approx<|.ftz>.f32", "T T", "", {2.5 * unit, 2.25 * unit});
  t.add("<sin|cos>.approx<|.ftz>.f32", "T angle", "", {0, 5.91 * unit});
  t.add("tanh.approx.f32", "T T", "", {0x1p-11 + unit / 2, 0});
  t.add("ex2.approx.<f16|f16x2>", "T T", "", {1.58 * 0x1p-10, 0x1p-24});
  t.add("tanh.approx.<f16|f16x2>", "T T", "", {0, 1.51 * 0x1p-11});
  t.add("ex2.approx.ftz.<bf16|bf16x2>", "T T", "", {1.5 * 0x1p-7, 0});
  t.add("tanh.approx.<bf16|bf16x2>", "T T", "", {0, 1.5 * 0x1p-8});
  // The manual gives no error for these.
  t.add("rsqrt.approx.f64", "T T", "", {0x1p-50, 0});
  t.add("<rcp|rsqrt>.approx.ftz.f64", "T T", "", {0x1p-19, 0x1p-1022});
}

void add_comparisons(Table& t) {
  const std::string all = "<eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan>";
  t.add("setp.<eq|ne|lt|le|gt|ge>.<u16|u32|u64|s16|s32|s64>", "pred T T");
  t.add("setp.<lo|ls|hi|hs>.u32", "pred T T");
  t.add("setp.<eq|ne>.<b16|b32|b64>", "pred T T");
  t.add("setp." + all + ".<f32|ftz.f32|f64|f16|bf16>", "pred T T");
  t.add("setp.<lt|geu>.<and|or|xor>.<f32|f16x2|bf16x2>", "pred T T pred", "# D|Q, A, B, !C;");
  t.add("set.<lt|neu>.<u32|s32|f32>.<f32|f64>", "S T T");
  t.add("set.le.and.<u32|f32>.<s32|u64>", "S T T pred");
  t.add("set.<gt|leu>.<f16.f16|f16x2.f16x2|u32.f16x2|bf16x2.bf16x2|u16.f16|f16.f32>", "S T T");
  t.add("selp.<b16|b32|b64|f32|f64>", "T T T pred");
  t.add("slct.<b32|b64>.<s32|f32>", "S S S T");
  t.add("slct.ftz.b32.f32", "S S S T");
}

void add_conversions(Table& t) {
  const std::string integers = "<u8|u16|u32|u64|s8|s16|s32|s64>";
  t.add("cvt." + integers + "." + integers, "S T");
  t.add("cvt.sat.<u8|s8|u16|s16|u32>.<s32|u64|s64>", "S T");
  t.add("cvt.sat.<s32.u32|s32.s64|s64.u64|u64.s64>", "S T");
  t.add("cvt.<rn|rz|rm|rp>.<f16|bf16|f32|f64>.<u16|s16|u32|s32|u64|s64>", "S T");
  t.add("cvt.rn.<f32|f64>.<u8|s8>", "S T");
  t.add("cvt.<rni|rzi|rmi|rpi>." + integers + ".<f16|f32|f64>", "S T");
  t.add(
      "cvt.<rni|rzi|rmi|rpi>.<s32.bf16|u64.bf16|ftz.s32.f32|f16.f16|bf16.bf16|f32.f32|ftz.f32.f32|"
      "f64.f64>",
      "S T");
  t.add(
      "cvt.<rn|rz|rm|rp>.<f32.f64|ftz.f32.f64|sat.f32.f64|f16.f32|ftz.f16.f32|f16.f64|bf16.f32|"
      "bf16.f64>",
      "S T");
  t.add(
      "cvt.<f32.f16|f64.f16|f32.bf16|f64.f32|ftz.f64.f32|sat.f32.f32|ftz.f32.f32|sat.f64.f64|rn."
      "f16.bf16|rn.bf16.f16>",
      "S T");
  t.add("cvt.<rn|rz>.<relu|satfinite>.<f16|bf16>.f32", "S T");
  t.add("cvt.<rn|rz><|.relu>.<f16x2|bf16x2>.f32", "S T T");
  t.add("cvt.<rna|rn|rz>.tf32.f32", "S T");
  t.add("cvt.rn.satfinite<|.relu>.<e4m3x2|e5m2x2>.f32", "S T T");
  t.add("cvt.rn.satfinite.<e4m3x2|e5m2x2>.f16x2", "S T");
  t.add("cvt.rn.f16x2.<e4m3x2|e5m2x2>", "S T");
  t.add("cvt.pack.sat.<u16|s16>.s32", "b32 T T");
  t.add("cvt.pack.sat.<u8|s8|u4|s4|u2|s2>.s32.b32", "b32 count S b32");
}

void add_collectives(Table& t) {
  t.add("shfl.sync.<up|down|bfly|idx>.b32", "T T T T", "# D|Q, A, B, C, -1;");
  t.add("vote.sync.<all|any|uni>.pred", "T count", "setp.gt.u32 Q, A, 1; # D, Q, -1;");
  t.add("vote.sync.ballot.b32", "T pred", "# D, !A, -1;");
  t.add("match.any.sync.<b32|b64>", "b32 T", "# D, A, -1;");
  t.add("match.all.sync.<b32|b64>", "b32 T", "# D|Q, A, -1;");
  t.add("redux.sync.<add|min|max>.<u32|s32>", "T T", "# D, A, -1;");
  t.add("redux.sync.<and|or|xor>.b32", "T T", "# D, A, -1;");
  t.add("bar.red.popc.u32", "T pred", "# D, 1, A;");
  t.add("bar.red.<and|or>.pred", "T count", "setp.lt.u32 Q, A, 255; # D, 1, Q;");
}

void add_atomics(Table& t) {
  for (const std::string space : {"global", "shared"}) {
    const std::string place = space == "global" ? "[%slot]" : "[%cell]";
    const auto add = [&](const std::string& operations, const std::string& bits,
                         const std::string& operands) {
      t.add(fmt::format("atom.{}.{}", space, operations), "T T T T",
            fmt::format("st.{0}.b{1} {2}, A; # C, {2}{3}; ld.{0}.b{1} D, {2};", space, bits, place,
                        operands));
    };
    add("<add.noftz.f16|add.noftz.bf16>", "16", ", B");
    add("<add.u32|add.s32|add.f32|min.u32|min.s32|max.u32|max.s32>", "32", ", B");
    // In shared memory, an H200 with driver 580 left the upper half of a pair as it was.
    if (space == "global") add("add.noftz.<f16x2|bf16x2>", "32", ", B");
    add("<inc.u32|dec.u32|and.b32|or.b32|xor.b32|exch.b32>", "32", ", B");
    add("<add.u64|add.f64|min.u64|min.s64|max.u64|max.s64|and.b64|or.b64|xor.b64|exch.b64>", "64",
        ", B");
    for (const std::string bits : {"16", "32", "64"}) add("cas.b" + bits, bits, ", B, C");
  }
  for (const std::string name : {"exch", "cas"}) {
    t.add("atom.shared." + name + ".b128", "b64 b64 b64 b64 b64",
          fmt::format(R"(.reg .b128 %x, %y; .shared .align 16 .b64 pairs[128];
                         mov.u32 %r1, %tid.x; mov.u32 %r2, pairs; mad.lo.u32 %r2, %r1, 16, %r2;
                         st.shared.v2.b64 [%r2], {{A, B}}; mov.b128 %x, {{A, C}}; mov.b128 %y, {{E, C}};
                         # %x, [%r2], {}; mov.b128 {{A, B}}, %x; ld.shared.v2.b64 {{C, E}}, [%r2];
                         mad.lo.u64 D, A, 3, B; mad.lo.u64 D, D, 5, C; mad.lo.u64 D, D, 7, E;)",
                      name == "cas" ? "%x, %y" : "%y"));
  }
  t.add("atom.global.add.v2.f32", "T T T T T",
        "st.global.v2.f32 [%slot], {A, B}; # {E, C}, [%slot], {C, E}; ld.global.f32 D, [%slot+4];");
  t.add("ld.global.<u8|s8|u16|s16|u32|s32>", "b64 b64",
        "st.global.b64 [%slot], A; # D, [%slot+4];");
}

}  // namespace

const std::vector<Form>& all_forms() {
  static const std::vector<Form> all = [] {
    Table table;
    for (const auto add : {add_integers, add_bits, add_floats, add_comparisons, add_conversions,
                           add_collectives, add_atomics})
      add(table);
    return table.forms;
  }();
  return all;
}

}  // namespace test
