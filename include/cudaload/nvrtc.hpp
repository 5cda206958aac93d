/** @file
 *  Compiling CUDA C++ at run time. Link `cudaload::nvrtc`. Failures are reported as error.hpp says,
 *  with the compiler's log as the note. Any number of threads may compile at once.
 */
#pragma once

#include <cudaload/nvrtc.h>

#include <cudaload/detail/nvrtc_target.hpp>
#include <cudaload/module.hpp>
#include <memory>
#include <string_view>

CUDALOAD_BEGIN_NAMESPACE
namespace nvrtc {

/** One typed function pointer for each entry point; see <cudaload/nvrtc.h>. */
[[nodiscard]] CUDALOAD_LOCAL inline const cudaload_nvrtc_table& table() noexcept {
  return *cudaload_get_nvrtc_table();
}

/** A file that the source can include. */
struct Header {
  std::string name;
  std::string contents;
};

/** What goes with the source. */
struct Options {
  /** Kernels and variables that are not `extern "C"`, as C++: "scale<float>" or "&counter". Naming
   *  an instance of a template makes it.
   */
  std::vector<std::string> names{};
  std::vector<Header> headers{};
  /** NVRTC's own, such as "-DN=4". An `-arch` among them replaces the layer's choice, and a `-std`
   *  replaces C++17.
   */
  std::vector<std::string> flags{};
  /** What the log calls the source. If it has a folder, quoted includes are looked for there. */
  std::string file_name = "source.cu";
};

/** What NVRTC made. It needs neither NVRTC nor a context, and can be kept or copied. */
struct Code {
  std::string image;  ///< A cubin or PTX.
  std::string log;    ///< The warnings.
  /** Each of Options::names, with its name in the image. */
  std::vector<std::pair<std::string, std::string>> names;

  /** False if compiling failed and nothing was thrown. */
  CUDALOAD_LOCAL explicit operator bool() const noexcept { return !image.empty(); }

  /** Loads it into the current context. */
  [[nodiscard]] CUDALOAD_LOCAL Module load(Caller caller = Caller::here()) const {
    return Module::load(image, {}, caller);
  }

  /** The name to give Module::kernel() or Module::global(). It is an error unless Options::names
   *  had the expression.
   */
  [[nodiscard]] CUDALOAD_LOCAL std::string lowered(std::string_view expression,
                                                   Caller caller = Caller::here()) const {
    for (const auto& [written, in_image] : names) {
      if (written == expression) return in_image;
    }
    CUDALOAD_REFUSE(CUDA_ERROR_NOT_FOUND, "lowered", "\"", std::string(expression),
                    "\" was not among the names that it was compiled with.");
    return {};
  }
};

}  // namespace nvrtc

namespace detail {

template <typename Item, typename Text>
CUDALOAD_LOCAL std::vector<const char*> c_strings(const std::vector<Item>& items, Text text_of) {
  std::vector<const char*> texts;
  texts.reserve(items.size() + 1);
  for (const Item& item : items) texts.push_back(text_of(item).c_str());
  return texts;
}

// One of a program's outputs; empty if it has none.
CUDALOAD_LOCAL inline std::string output_of(nvrtcProgram program,
                                            nvrtcResult (*get_size)(nvrtcProgram, std::size_t*),
                                            nvrtcResult (*get)(nvrtcProgram, char*)) {
  std::size_t size = 0;
  if (get_size(program, &size) != NVRTC_SUCCESS || size <= 1) return {};
  std::string bytes(size, '\0');
  return get(program, bytes.data()) == NVRTC_SUCCESS ? bytes : std::string();
}

CUDALOAD_LOCAL inline std::string without_zero(std::string text) {
  if (!text.empty()) text.pop_back();
  return text;
}

// NVRTC would take a zero for the end, and compile less than it was given.
CUDALOAD_LOCAL inline bool is_whole(std::string_view text, const std::string& name, Caller caller) {
  const std::size_t zero = text.find('\0');
  return zero == std::string_view::npos ||
         text.find_first_not_of('\0', zero) == std::string_view::npos ||
         CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "compile", name, " has a zero byte at ", zero,
                         ".");
}

CUDALOAD_LOCAL inline bool has_flag(const std::vector<const char*>& flags, const char* brief,
                                    const char* full) {
  return std::any_of(flags.begin(), flags.end(), [&](std::string_view flag) {
    return flag.rfind(brief, 0) == 0 || flag.rfind(full, 0) == 0;
  });
}

// The flag for the architecture; empty after an error.
CUDALOAD_LOCAL inline std::string target_flag(TargetFacts facts, Caller caller) {
  int major = 0;
  int minor = 0;
  int count = 0;
  if (!CUDALOAD_CALL(nvrtcVersion(&major, &minor)) ||
      !CUDALOAD_CALL(nvrtcGetNumSupportedArchs(&count)))
    return {};
  facts.compiler = major * 1000 + minor * 10;
  facts.architectures.resize(static_cast<std::size_t>(count));
  if (!CUDALOAD_CALL(nvrtcGetSupportedArchs(facts.architectures.data()))) return {};
  const std::string target = choose_target(facts);
  if (!target.empty()) return "--gpu-architecture=" + target;
  CUDALOAD_REFUSE(CUDA_ERROR_NO_BINARY_FOR_GPU, "compile", why_no_target(facts));
  return {};
}

CUDALOAD_LOCAL inline nvrtc::Code take_code(nvrtcProgram program, const nvrtc::Options& options,
                                            Caller caller) {
  nvrtc::Code code{output_of(program, nvrtcGetCUBINSize, nvrtcGetCUBIN),
                   without_zero(output_of(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog)),
                   {}};
  if (!code) code.image = without_zero(output_of(program, nvrtcGetPTXSize, nvrtcGetPTX));
  if (!code) {
    CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "compile",
                    "With these flags NVRTC makes neither a cubin nor PTX.");
    return {};
  }
  for (const std::string& name : options.names) {
    const char* lowered = nullptr;
    if (!CUDALOAD_CALL(nvrtcGetLoweredName(program, name.c_str(), &lowered), name)) return {};
    code.names.emplace_back(name, lowered);
  }
  return code;
}

CUDALOAD_LOCAL inline nvrtc::Code compile(std::string_view source, const TargetFacts& facts,
                                          const nvrtc::Options& options, Caller caller) {
  if (!is_whole(source, options.file_name, caller)) return {};
  for (const nvrtc::Header& header : options.headers) {
    if (!is_whole(header.contents, header.name, caller)) return {};
  }
  auto flags = c_strings(
      options.flags, [](const std::string& flag) -> auto& { return flag; });
  // NVRTC's own default depends on its release, which the program does not choose.
  if (!has_flag(flags, "-std", "--std")) flags.push_back("--std=c++17");
  // It would look for headers beside the source, which for a bare name is the working folder.
  if (options.file_name.find_first_of("/\\") == std::string::npos)
    flags.push_back("--no-source-include");
  const bool has_target = has_flag(flags, "-arch", "--gpu-architecture");
  const std::string target = has_target ? std::string() : target_flag(facts, caller);
  if (!has_target && target.empty()) return {};
  if (!has_target) flags.push_back(target.c_str());

  auto names = c_strings(
      options.headers, [](const nvrtc::Header& each) -> auto& { return each.name; });
  auto contents = c_strings(
      options.headers, [](const nvrtc::Header& each) -> auto& { return each.contents; });
  nvrtcProgram program = nullptr;
  if (!CUDALOAD_CALL(nvrtcCreateProgram(&program, std::string(source).c_str(),
                                        options.file_name.c_str(), static_cast<int>(names.size()),
                                        contents.data(), names.data())))
    return {};
  const std::unique_ptr<nvrtcProgram, nvrtcResult (*)(nvrtcProgram*)> owner(&program,
                                                                            nvrtcDestroyProgram);
  for (const std::string& name : options.names) {
    if (!CUDALOAD_CALL(nvrtcAddNameExpression(program, name.c_str()), name)) return {};
  }
  const nvrtcResult result =
      nvrtcCompileProgram(program, static_cast<int>(flags.size()), flags.data());
  if (result == NVRTC_SUCCESS) return take_code(program, options, caller);
  check({"nvrtcCompileProgram", caller.file, caller.line}, result,
        without_zero(output_of(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog)));
  return {};
}

}  // namespace detail

namespace nvrtc {

/** Compiles for a device: to a cubin where NVRTC knows its architecture, and otherwise, as for the
 *  simulator, to PTX. It is an error, naming both versions, if the driver could load neither.
 */
[[nodiscard]] CUDALOAD_LOCAL inline Code compile(std::string_view source, Device device,
                                                 const Options& options = {},
                                                 Caller caller = Caller::here()) {
  detail::TargetFacts facts;
  facts.device = device.compute_capability(caller);
  if (facts.device <= 0 || !CUDALOAD_CALL(cuDriverGetVersion(&facts.driver))) return {};
  facts.needs_ptx = cudaload_load(0, nullptr)->simulated != 0;
  return detail::compile(source, facts, options, caller);
}

/** The same for a compute capability, such as 90. It needs no driver. */
[[nodiscard]] CUDALOAD_LOCAL inline Code compile_for(std::string_view source,
                                                     int compute_capability,
                                                     const Options& options = {},
                                                     Caller caller = Caller::here()) {
  detail::TargetFacts facts;
  facts.device = compute_capability;
  return detail::compile(source, facts, options, caller);
}

/** Compiles for the current context's device, and loads the result. */
[[nodiscard]] CUDALOAD_LOCAL inline Module load(std::string_view source,
                                                const Options& options = {},
                                                Caller caller = Caller::here()) {
  const Device device = Device::current(caller);
  const Code code = device ? compile(source, device, options, caller) : Code();
  return code ? code.load(caller) : Module();
}

}  // namespace nvrtc
CUDALOAD_END_NAMESPACE
