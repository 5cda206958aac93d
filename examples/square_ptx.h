/* A kernel that squares one block's worth of unsigned numbers in place. */
#pragma once

static const char* const square_ptx =
    ".version 6.0\n"
    ".target sm_50\n"
    ".address_size 64\n"
    ".visible .entry square(.param .u64 data) {\n"
    "  .reg .b32 %value;\n"
    "  .reg .b64 %address;\n"
    "  ld.param.u64 %address, [data];\n"
    "  mov.u32 %value, %tid.x;\n"
    "  mad.wide.u32 %address, %value, 4, %address;\n"
    "  ld.u32 %value, [%address];\n"
    "  mul.lo.u32 %value, %value, %value;\n"
    "  st.u32 [%address], %value;\n"
    "  ret;\n"
    "}\n";
