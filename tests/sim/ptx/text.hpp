// The PTX around a test's few instructions.
#pragma once

#include <string>

namespace test {

constexpr const char* ptx_header = ".version 8.0\n.target sm_80\n.address_size 64\n";

/// A module with the kernel "k". Its body finds its argument in %data, its thread's and its block's
/// numbers in %t and %b, and the addresses of its thread's word of the argument and of the shared
/// array "tile" in %own and %cell. %r0 to %r7, %d0 to %d3 and %p0 to %p3 are free.
inline std::string module_around(const std::string& body, const std::string& before = "") {
  return ptx_header + before + R"(
.visible .entry k(.param .u64 data) {
  .reg .b32 %t, %b, %cell, %r<8>; .reg .b64 %data, %own, %d<4>; .reg .pred %p<4>;
  .shared .align 16 .b32 tile[64];
  ld.param.u64 %data, [data]; mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x;
  mov.u32 %r0, %ntid.x; mad.lo.u32 %r0, %r0, %b, %t; mad.wide.u32 %own, %r0, 4, %data;
  mov.u32 %cell, tile; mad.lo.u32 %cell, %t, 4, %cell;
)" + body +
         "\n}\n";
}

/// Keeps the first blocks busy, so that the others overtake them, and so that a run on that many
/// threads does not give up at its first atomic. It uses %r3 and %p3.
inline std::string long_start(unsigned blocks) {
  return "setp.lt.u32 %p3, %b, " + std::to_string(blocks) +
         "; WORK: add.u32 %r3, %r3, 1; setp.lt.and.u32 %p3, %r3, 250, %p3; @%p3 bra WORK;";
}

}  // namespace test
