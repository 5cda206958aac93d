// What modules and the linker share: the compiler's log, and code to hand to the driver.
#pragma once

#include <cerrno>
#include <cudaload/jit.hpp>
#include <cudaload/span.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

// The option arrays and the log. The driver writes to both for as long as it compiles or links.
class Jit {
 public:
  CUDALOAD_LOCAL explicit Jit(const JitOptions& options) noexcept {
    add(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, log_.size() - 1);
    add(CU_JIT_ERROR_LOG_BUFFER, to_address(log_.data()));
    if (options.optimization_level != JitOptions{}.optimization_level)
      add(CU_JIT_OPTIMIZATION_LEVEL, static_cast<unsigned>(options.optimization_level));
    if (options.max_registers != 0) add(CU_JIT_MAX_REGISTERS, options.max_registers);
    if (options.line_info) add(CU_JIT_GENERATE_LINE_INFO, 1);
    if (options.debug_info) add(CU_JIT_GENERATE_DEBUG_INFO, 1);
  }
  Jit(const Jit&) = delete;
  Jit& operator=(const Jit&) = delete;
  CUDALOAD_LOCAL ~Jit() = default;

  [[nodiscard]] CUDALOAD_LOCAL unsigned count() const noexcept { return count_; }
  CUDALOAD_LOCAL CUjit_option* keys() noexcept { return keys_.data(); }
  CUDALOAD_LOCAL void** values() noexcept { return values_.data(); }
  [[nodiscard]] CUDALOAD_LOCAL const char* log() const noexcept { return log_.data(); }

 private:
  CUDALOAD_LOCAL void add(CUjit_option key, CUdeviceptr value) noexcept {
    keys_[count_] = key;
    values_[count_++] = to_pointer<void>(value);
  }

  std::array<CUjit_option, 8> keys_{};
  std::array<void*, 8> values_{};
  unsigned count_ = 0;
  std::array<char, 16384> log_{};
};

// A little-endian field of a header, or zero beyond the end.
CUDALOAD_LOCAL inline std::uint64_t read_field(std::string_view code, std::size_t at,
                                               std::size_t bytes) noexcept {
  std::uint64_t value = 0;
  if (fits(at, bytes, code.size())) std::memcpy(&value, code.data() + at, bytes);
  return value;
}

// The driver takes no size for a cubin or fatbin, and would read past the end of one that is cut.
CUDALOAD_LOCAL inline bool is_cut_off(std::string_view code) noexcept {
  const auto beyond = [code](std::uint64_t start, std::uint64_t bytes) {
    return start > code.size() || bytes > code.size() - start;
  };
  const std::uint64_t magic = read_field(code, 0, 4);
  if (magic == 0xba55ed50)  // A fatbin: the sizes of its header and of the rest.
    return beyond(0, 16) || beyond(read_field(code, 6, 2), read_field(code, 8, 8));
  if (magic != 0x464c457f) return false;
  // ELF64: the tables of segments and of sections, which come last.
  return beyond(0, 64) ||
         beyond(read_field(code, 32, 8), read_field(code, 54, 2) * read_field(code, 56, 2)) ||
         beyond(read_field(code, 40, 8), read_field(code, 58, 2) * read_field(code, 60, 2));
}

// The code as the driver wants it: aligned, and followed by a zero. Empty after a failure.
CUDALOAD_LOCAL inline std::string prepare_code(std::string_view code, const char* name,
                                               Caller caller) {
  if (!code.empty() && !is_cut_off(code)) return std::string(code);
  CUDALOAD_REFUSE(CUDA_ERROR_INVALID_IMAGE, "reading device code", name,
                  code.empty() ? " is empty." : " is cut off.");
  return {};
}

// A C array of known size too.
template <typename Range>
using IfSized = decltype(std::size(std::declval<const Range&>()));

// For the checks of launches. `key` is that of the module's or the link's owner.
CUDALOAD_LOCAL inline bool note_kernels(const void* key, const void* code, std::size_t bytes,
                                        const void* from, Caller caller) {
  return check({cudaload_kernels_note(key, code, bytes, from), "reading device code"}, caller);
}

template <typename Range>
CUDALOAD_LOCAL std::string_view bytes_of(const Range& code) noexcept {
  const auto span = as_span(code);
  static_assert(memory_type_of<Range> != CU_MEMORYTYPE_DEVICE,
                "Code is loaded from the host's memory.");
  return {to_pointer<const char>(span.get()), span.size_bytes()};
}

#ifdef _MSC_VER
#pragma warning(push)
#pragma warning(disable : 4996)  // The standard fopen and strerror.
#endif
CUDALOAD_LOCAL inline std::string read_code(const char* path, Caller caller) {
  constexpr std::size_t limit = std::size_t{1} << 30U;
  std::FILE* file = std::fopen(path, "rb");
  std::string code;
  bool whole = file != nullptr;
  std::array<char, 16384> chunk{};
  while (whole && std::feof(file) == 0 && code.size() <= limit) {
    const std::size_t bytes = std::fread(chunk.data(), 1, chunk.size(), file);
    whole = std::ferror(file) == 0;
    code.append(chunk.data(), bytes);
  }
  const int cause = errno;
  if (file != nullptr) std::fclose(file);
  if (code.size() > limit) {
    CUDALOAD_REFUSE(CUDA_ERROR_INVALID_IMAGE, "reading device code", path,
                    " is longer than 1 GiB.");
    return {};
  }
  if (whole) return prepare_code(code, path, caller);
  CUDALOAD_REFUSE(CUDA_ERROR_FILE_NOT_FOUND, "reading device code", path, ": ",
                  std::strerror(cause));
  return {};
}
#ifdef _MSC_VER
#pragma warning(pop)
#endif

// A name or path: a C string, or anything with c_str().
class Name {
 public:
  CUDALOAD_LOCAL Name(const char* name) noexcept : name_(name != nullptr ? name : "") {}
  template <typename String, typename = decltype(std::declval<const String&>().c_str())>
  CUDALOAD_LOCAL Name(const String& name) noexcept : name_(name.c_str()) {}
  [[nodiscard]] CUDALOAD_LOCAL const char* c_str() const noexcept { return name_; }

 private:
  const char* name_;
};

}  // namespace detail
CUDALOAD_END_NAMESPACE
