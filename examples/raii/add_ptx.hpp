#pragma once

// add(float* sum, const float* a, const float* b, unsigned count), with one thread an element.
inline constexpr const char* add_ptx = R"(
.version 7.0
.target sm_52
.address_size 64
.visible .entry add(.param .u64 sum, .param .u64 a, .param .u64 b, .param .u32 count) {
  .reg .pred %beyond;
  .reg .b32 %index, %size, %thread, %count;
  .reg .b64 %address;
  .reg .f32 %a, %b;
  mov.u32 %index, %ctaid.x;
  mov.u32 %size, %ntid.x;
  mov.u32 %thread, %tid.x;
  mad.lo.u32 %index, %index, %size, %thread;
  ld.param.u32 %count, [count];
  setp.ge.u32 %beyond, %index, %count;
  @%beyond ret;
  ld.param.u64 %address, [a];
  mad.wide.u32 %address, %index, 4, %address;
  ld.f32 %a, [%address];
  ld.param.u64 %address, [b];
  mad.wide.u32 %address, %index, 4, %address;
  ld.f32 %b, [%address];
  add.f32 %a, %a, %b;
  ld.param.u64 %address, [sum];
  mad.wide.u32 %address, %index, 4, %address;
  st.f32 [%address], %a;
  ret;
}
)";
