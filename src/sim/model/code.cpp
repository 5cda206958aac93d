#include "sim/model/code.hpp"

#include <fstream>

#include "sim/ptx/parse/fatbin.hpp"
#include "sim/ptx/parse/parser.hpp"

namespace cudaload::sim::model {
namespace {

namespace parse = ptx::parse;

constexpr std::size_t max_file_bytes = std::size_t{1} << 30U;

std::vector<std::string> texts_in_binary(Call& call, unsigned architecture, const char* image,
                                         const JitLog& log, std::optional<std::size_t> size) {
  try {
    const std::string_view fatbin = size ? std::string_view(image, *size) : parse::fatbin_at(image);
    return parse::is_fatbin(fatbin) ? parse::ptx_in(fatbin, architecture)
                                    : std::vector<std::string>{};
  } catch (const parse::Error& error) {
    log.write(error.what());
    call.invalid(compose("the fatbin is not valid: {}.", error.what()), CUDA_ERROR_INVALID_IMAGE);
  }
}

}  // namespace

unsigned architecture_of(const Device& device) {
  return static_cast<unsigned>(device.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)) *
             10 +
         static_cast<unsigned>(device.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
}

Code read_code(Call& call, unsigned architecture, const char* image, const JitLog& log,
               std::optional<std::size_t> size) {
  Code code;
  code.is_binary = size.value_or(4) >= 4 && parse::is_binary(&call.at(image));
  std::vector<std::string> texts;
  if (code.is_binary) {
    texts = texts_in_binary(call, architecture, image, log, size);
  } else {
    const std::string_view text = size ? std::string_view(image, *size) : image;
    texts.emplace_back(text.substr(0, text.find('\0')));
    call.require(parse::looks_like_ptx(texts[0]), "the image is not PTX, a cubin or a fatbin.",
                 CUDA_ERROR_INVALID_IMAGE);
  }
  try {
    for (const std::string& text : texts) {
      code.ptx.push_back(std::make_shared<parse::Module>(parse::read_module(text)));
      const unsigned target = code.ptx.back()->target;
      demand(target <= architecture, "the target is sm_{}, but the device is sm_{}", target,
             architecture);
    }
  } catch (const std::invalid_argument& error) {
    reject_ptx(call, log, error.what());
  }
  return code;
}

Code read_code_file(Call& call, unsigned architecture, const char* path, const JitLog& log) {
  std::ifstream file(&call.at(path), std::ios::binary);
  if (!file) throw Failure{CUDA_ERROR_FILE_NOT_FOUND};
  std::string image;
  for (std::array<char, 16384> part{}; file.read(part.data(), part.size()).gcount() != 0;) {
    image.append(part.data(), static_cast<std::size_t>(file.gcount()));
    if (image.size() > max_file_bytes) {
      call.invalid(compose("the file is larger than the limit of {} bytes.", max_file_bytes),
                   CUDA_ERROR_INVALID_IMAGE);
    }
  }
  return read_code(call, architecture, image.c_str(), log, image.size());
}

void reject_ptx(Call& call, const JitLog& log, std::string_view why) {
  log.write(why);
  call.invalid(compose("the PTX is not valid: {}.", why), CUDA_ERROR_INVALID_PTX);
}

}  // namespace cudaload::sim::model
