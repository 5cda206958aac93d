// Two kernels, as PTX so that no CUDA compiler is needed.
//
// paint(surface): thread x of block y writes the RGBA pixel (x / 2, y / 2, (x ^ y) / 4, 255).
// trace(points):  thread i writes the point (0.9 sin 3t, 0.9 sin 2t), with t from 0 to 2 pi.
#pragma once

constexpr const char* paint_ptx = R"(
.version 6.0
.target sm_50
.address_size 64

.visible .entry paint(.param .u64 surface) {
  .reg .b32 %x, %y, %pixel, %channel, %offset;
  .reg .b64 %surface;
  ld.param.u64 %surface, [surface];
  mov.u32 %x, %tid.x;
  mov.u32 %y, %ctaid.x;
  shr.u32 %channel, %x, 1;
  bfi.b32 %pixel, %channel, 0xff000000, 0, 8;
  shr.u32 %channel, %y, 1;
  bfi.b32 %pixel, %channel, %pixel, 8, 8;
  xor.b32 %channel, %x, %y;
  shr.u32 %channel, %channel, 2;
  bfi.b32 %pixel, %channel, %pixel, 16, 8;
  shl.b32 %offset, %x, 2;
  sust.b.2d.b32.trap [%surface, {%offset, %y}], {%pixel};
  ret;
}

.visible .entry trace(.param .u64 points) {
  .reg .b32 %i, %count;
  .reg .b64 %address;
  .reg .f32 %t, %x, %y;
  ld.param.u64 %address, [points];
  mov.u32 %i, %tid.x;
  mov.u32 %count, %ntid.x;
  cvt.rn.f32.u32 %t, %i;
  cvt.rn.f32.u32 %x, %count;
  div.rn.f32 %t, %t, %x;
  mul.f32 %t, %t, 6.2831853;
  mul.f32 %x, %t, 3.0;
  mul.f32 %y, %t, 2.0;
  sin.approx.f32 %x, %x;
  sin.approx.f32 %y, %y;
  mul.f32 %x, %x, 0.9;
  mul.f32 %y, %y, 0.9;
  mad.wide.u32 %address, %i, 8, %address;
  st.v2.f32 [%address], {%x, %y};
  ret;
}
)";
