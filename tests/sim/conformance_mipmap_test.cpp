// Mipmaps: the same results on the simulator and on a GPU.
#include <cmath>

#include "sim/support.hpp"

using namespace test;

namespace {

constexpr const char* sampler = R"(
.version 7.0
.target sm_52
.address_size 64
.visible .entry sample(.param .u64 object, .param .f32 level, .param .u64 out) {
  .reg .b64 %object, %out;
  .reg .f32 %level, %x, %c<4>;
  ld.param.u64 %object, [object];
  ld.param.f32 %level, [level];
  ld.param.u64 %out, [out];
  mov.f32 %x, 0.8;
  tex.level.2d.v4.f32.f32 {%c0, %c1, %c2, %c3}, [%object, {%x, %x}], %level;
  st.f32 [%out], %c0;
  ret;
}
)";

/// Four levels, from 8 x 4 texels. The one that the kernel reads holds 100 times its level.
CUmipmappedArray make_levels() {
  const CUDA_ARRAY3D_DESCRIPTOR shape{8, 4, 0, CU_AD_FORMAT_FLOAT, 1, 0};
  CUmipmappedArray mipmap = get(cuMipmappedArrayCreate, &shape, 4);
  for (unsigned level = 0; level < 4; ++level) {
    CUDA_MEMCPY2D copy{};
    copy.dstArray = get(cuMipmappedArrayGetLevel, mipmap, level);
    const CUDA_ARRAY3D_DESCRIPTOR own = get(cuArray3DGetDescriptor, copy.dstArray);
    REQUIRE((own.Width == 8U >> level && own.Height == std::max(4U >> level, 1U)));
    std::vector<float> texels(own.Width * own.Height, -1);
    texels[own.Height * 4 / 5 * own.Width + own.Width * 4 / 5] = 100.0F * static_cast<float>(level);
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = texels.data();
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.srcPitch = copy.WidthInBytes = own.Width * 4;
    copy.Height = own.Height;
    OK(cuMemcpy2D(&copy));
  }
  return mipmap;
}

}  // namespace

CONFORMS("A level of detail is biased, clamped, and then rounded or blended") {
  CUDA_RESOURCE_DESC resource{};
  resource.resType = CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
  resource.res.mipmap.hMipmappedArray = make_levels();
  CUfunction function = get(cuModuleGetFunction, get(cuModuleLoadData, sampler), "sample");
  CUdeviceptr out = allocate(4);
  struct Case {
    bool blends;
    float bias, least, most, level, result;
  };
  for (Case each :
       {Case{false, 0, 0, 9, 1.4F, 100}, Case{false, 0, 0, 9, 1.6F, 200},
        Case{false, 0, 0, 9, 1.5F, 200}, Case{false, 0, 0, 9, -3, 0}, Case{false, 0, 0, 9, 7, 300},
        Case{false, 0, 0, 0, 2, 0}, Case{false, 0, 2, 9, 0, 200}, Case{false, 1, 0, 9, 1, 200},
        Case{false, 2, 0, 1, 1, 100}, Case{true, 0, 0, 9, 1.25F, 125},
        Case{true, 0, 0, 9, 0.1F, 10}, Case{true, 0, 0, 9, 2.9F, 290},
        Case{true, 0.5F, 0, 9, 1, 150}, Case{true, 0, 0, 1.5F, 3, 150}}) {
    CUDA_TEXTURE_DESC texture{};
    texture.flags = CU_TRSF_NORMALIZED_COORDINATES;
    texture.mipmapFilterMode = each.blends ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
    texture.mipmapLevelBias = each.bias;
    texture.minMipmapLevelClamp = each.least;
    texture.maxMipmapLevelClamp = each.most;
    CUtexObject object = get(cuTexObjectCreate, &resource, &texture, nullptr);
    std::array<void*, 3> arguments{&object, &each.level, &out};
    OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments.data(), nullptr));
    const float result = download<float>(out, 1)[0];
    CAPTURE(each.blends, each.bias, each.least, each.most, each.level, result);
    CHECK(std::fabs(result - each.result) <= 100.0F / 256);
    OK(cuTexObjectDestroy(object));
  }
  CUarray level = nullptr;
  GIVES(INVALID_VALUE, cuMipmappedArrayGetLevel(&level, resource.res.mipmap.hMipmappedArray, 4));
  OK(cuMipmappedArrayDestroy(resource.res.mipmap.hMipmappedArray));
}
