// Runs the instructions' forms or the sample kernels on whichever driver it gets, and prints a line
// of results for each. With "brief", exact results become one hash, and others are thinned out.
//
//   sim_samples forms SEED THREADS [brief]
//   sim_samples kernels IMAGE NAMES [brief]    NAMES is the CUDA source
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cudaload/cudaload.hpp>
#include <fstream>
#include <random>
#include <stdexcept>

#include "sim/ptx/forms.hpp"

namespace {

using Values = std::vector<std::uint64_t>;

void must(CUresult result, std::string_view doing = "a call") {
  if (result != CUDA_SUCCESS)
    throw std::runtime_error(fmt::format("Error {} in {}", int{result}, doing));
}

void print(const std::string& name, const Values& values, bool is_exact, bool is_brief) {
  std::string line = name;
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    hash = (hash ^ hash >> 29U ^ values[i]) * 0x9E37'79B9'7F4A'7C15U + 1;
    if (!is_brief || (!is_exact && i % (values.size() / 32 + 1) == 0))
      line += fmt::format(" {:x}", values[i]);
  }
  if (is_brief && is_exact) line += fmt::format(" {:x}", hash >> 32U);
  fmt::print("{}\n", line);
}

template <typename T>
CUdeviceptr upload(const std::vector<T>& values) {
  CUdeviceptr memory = 0;
  must(cuMemAlloc(&memory, values.size() * sizeof(T)));
  must(cuMemcpyHtoD(memory, values.data(), values.size() * sizeof(T)));
  return memory;
}

void run_forms(const std::vector<test::Form>& forms, std::uint64_t seed, unsigned threads,
               bool is_brief) {
  Values values;
  for (const test::Form& form : forms) {
    const Values own = test::operands_for(form, seed, threads);
    values.insert(values.end(), own.begin(), own.end());
  }
  CUdeviceptr operands = upload(values);
  CUdeviceptr results = upload(Values(forms.size() * threads));
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  must(cuModuleLoadData(&module, test::module_for(forms).c_str()), forms[0].name);
  must(cuModuleGetFunction(&kernel, module, "forms"));
  std::array<void*, 3> arguments{&operands, &results, &threads};
  must(cuLaunchKernel(kernel, threads / 64, 1, 1, 64, 1, 1, 0, nullptr, arguments.data(), nullptr));
  values.resize(threads);
  for (std::size_t i = 0; i < forms.size(); ++i) {
    must(cuMemcpyDtoH(values.data(), results + i * threads * 8, std::size_t{threads} * 8),
         forms[0].name);
    if (!test::numbers_in(forms[i].types[0], 0).empty()) {
      for (std::uint64_t& value : values) value = test::with_one_nan(forms[i].types[0], value);
    }
    print(forms[i].name, values, forms[i].tolerance.is_exact(), is_brief);
  }
  must(cuModuleUnload(module));
  must(cuMemFree(operands));
  must(cuMemFree(results));
}

CUDA_RESOURCE_DESC array_of(const void* data, CUDA_ARRAY3D_DESCRIPTOR shape) {
  CUDA_RESOURCE_DESC resource{};
  must(cuArray3DCreate(&resource.res.array.hArray, &shape));
  CUDA_MEMCPY3D copy{};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = data;
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.dstArray = resource.res.array.hArray;
  copy.WidthInBytes = copy.srcPitch = shape.Width * 4;
  copy.Height = copy.srcHeight = shape.Height;
  copy.Depth = std::max<std::size_t>(shape.Depth, 1);
  must(cuMemcpy3D(&copy));
  return resource;
}

CUtexObject texture_of(const CUDA_RESOURCE_DESC& resource, CUaddress_mode mode, unsigned flags,
                       CUfilter_mode filter = CU_TR_FILTER_MODE_POINT) {
  CUDA_TEXTURE_DESC texture{};
  std::fill_n(texture.addressMode, 3, mode);
  texture.flags = flags;
  texture.filterMode = filter;
  CUtexObject object = 0;
  must(cuTexObjectCreate(&object, &resource, &texture, nullptr));
  return object;
}

// As `Images` in sample.cuh.
std::array<CUtexObject, 8> make_images(const std::vector<unsigned>& words, CUdeviceptr on_device) {
  std::vector<float> numbers(256);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = static_cast<float>(words[i] % 1000 + 1000);
  CUDA_RESOURCE_DESC buffer{};
  buffer.resType = CU_RESOURCE_TYPE_LINEAR;
  buffer.res.linear = {on_device, CU_AD_FORMAT_UNSIGNED_INT32, 1, 1600};
  constexpr CUarray_format integers = CU_AD_FORMAT_UNSIGNED_INT32;
  const CUDA_RESOURCE_DESC writable =
      array_of(words.data(), {16, 16, 0, integers, 1, CUDA_ARRAY3D_SURFACE_LDST});
  CUsurfObject surface = 0;
  must(cuSurfObjectCreate(&surface, &writable));
  return {
      texture_of(
          array_of(numbers.data(), {16, 16, 0, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_TEXTURE_GATHER}),
          CU_TR_ADDRESS_MODE_WRAP, CU_TRSF_NORMALIZED_COORDINATES, CU_TR_FILTER_MODE_LINEAR),
      texture_of(array_of(words.data(), {16, 16, 0, CU_AD_FORMAT_UNSIGNED_INT8, 4, 0}),
                 CU_TR_ADDRESS_MODE_BORDER, 0),
      texture_of(array_of(words.data(), {8, 8, 8, integers, 1, 0}), CU_TR_ADDRESS_MODE_MIRROR,
                 CU_TRSF_NORMALIZED_COORDINATES | CU_TRSF_READ_AS_INTEGER),
      texture_of(buffer, CU_TR_ADDRESS_MODE_CLAMP, CU_TRSF_READ_AS_INTEGER),
      texture_of(array_of(words.data(), {16, 16, 3, integers, 1, CUDA_ARRAY3D_LAYERED}),
                 CU_TR_ADDRESS_MODE_CLAMP, CU_TRSF_READ_AS_INTEGER),
      surface,
      texture_of(array_of(numbers.data(), {4, 4, 6, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_CUBEMAP}),
                 CU_TR_ADDRESS_MODE_WRAP, CU_TRSF_NORMALIZED_COORDINATES, CU_TR_FILTER_MODE_LINEAR),
      texture_of(array_of(words.data(),
                          {8, 8, 12, integers, 1, CUDA_ARRAY3D_CUBEMAP | CUDA_ARRAY3D_LAYERED}),
                 CU_TR_ADDRESS_MODE_CLAMP, CU_TRSF_READ_AS_INTEGER)};
}

void run_kernels(const std::string& image, const std::string& source, bool is_brief) {
  constexpr std::size_t count = 8192;
  std::mt19937 random(1);
  std::vector<unsigned> words(count);
  for (unsigned& word : words) word = static_cast<unsigned>(random());
  CUdeviceptr in = upload(words);
  CUdeviceptr out = upload(words);
  CUdeviceptr work = upload(words);
  auto images = make_images(words, in);
  std::array<void*, 4> arguments{&in, &out, &work, images.data()};
  CUmodule module = nullptr;
  must(cuModuleLoad(&module, image.c_str()), image);
  must(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 4096));
  std::ifstream lines(source);
  for (std::string name; std::getline(lines, name);) {
    if (name.rfind("SAMPLE(", 0) != 0) continue;
    name = name.substr(7, name.find(')') - 7);
    const auto grid = static_cast<unsigned>(std::stoi(name.substr(name.rfind('_') + 1)));
    const auto block = static_cast<unsigned>(std::stoi(name.substr(name.rfind('x') + 1)));
    CUfunction kernel = nullptr;
    must(cuModuleGetFunction(&kernel, module, name.c_str()), name);
    must(cuMemsetD32(out, 0, count));
    must(cuMemsetD32(work, 0, count));
    constexpr unsigned shared = 33 * 32 * 4;
    must(name.rfind("cooperative", 0) == 0
             ? cuLaunchCooperativeKernel(kernel, grid, 1, 1, block, 1, 1, shared, nullptr,
                                         arguments.data())
             : cuLaunchKernel(kernel, grid, 1, 1, block, 1, 1, shared, nullptr, arguments.data(),
                              nullptr),
         name);
    must(cuMemcpyDtoH(words.data(), out, count * sizeof(unsigned)), name);
    Values values(words.begin(), words.end());
    while (!values.empty() && values.back() == 0) values.pop_back();
    if (values.empty()) throw std::runtime_error(name + " wrote nothing");
    print(name, values, name.rfind("about", 0) != 0, is_brief);
  }
}

void run(const std::vector<std::string>& arguments) {
  const auto cuda = cudaload::init();
  if (!cuda) throw std::runtime_error(cuda.message());
  CUcontext context = nullptr;
  must(cuDevicePrimaryCtxRetain(&context, 0));
  must(cuCtxSetCurrent(context));
  const bool is_brief = arguments.size() > 4;
  if (arguments.at(1) == "kernels") {
    run_kernels(arguments.at(2), arguments.at(3), is_brief);
  } else {
    const auto& all = test::all_forms();
    for (auto first = all.begin(), last = first; first != all.end(); first = last) {
      last += std::min<std::ptrdiff_t>(all.end() - first, 50);
      run_forms({first, last}, std::stoull(arguments.at(2)),
                static_cast<unsigned>(std::stoi(arguments.at(3))), is_brief);
    }
  }
  must(cuDevicePrimaryCtxReset(0));
  must(cuDevicePrimaryCtxRelease(0));
}

}  // namespace

int main(int count, char** arguments) {
  try {
    run({arguments, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
