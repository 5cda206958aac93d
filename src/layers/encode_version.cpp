#include "layers/encode_version.hpp"

#include "catalogs/generated/nvenc.hpp"
#include "layers/notes.hpp"
#include "report/messages.hpp"
#include "report/search_report.hpp"

namespace cudaload::layers {
namespace {

using catalogs::nvenc::NvEncodeAPICreateInstance;

struct EncodeLayer {
  Table below;
  const Loaded* encoder = nullptr;
} encode_layer;

// The list starts with NVENCAPI_STRUCT_VERSION, which holds the header's major and minor version.
int watched_create_instance(const std::uint32_t* functions) {
  constexpr int invalid_version = 15;
  const Loaded& encoder = *encode_layer.encoder;
  const std::uint32_t written = functions != nullptr ? *functions : 0;
  const int result = encode_layer.below[NvEncodeAPICreateInstance](functions);
  const auto wanted = static_cast<int>((written & 0xffU) * 1000 + (written >> 24U & 0xfU) * 10);
  if (result != invalid_version || wanted <= encoder.version) return result;
  try {
    const char* message = report::lasting_message(
        report::too_old("NVENC API", wanted, encoder.path, encoder.version) +
            ". Update the driver, or build with older headers.",
        report::Purpose::explanation);
    if (message == nullptr) return result;
    return leave_note({result, just_detail, message, &encoder, NvEncodeAPICreateInstance});
  } catch (const std::bad_alloc&) {
    return result;
  }
}

}  // namespace

Table encode_version(const Table& below, const Loaded& encoder) {
  encode_layer = {below, &encoder};
  Table above = below.copy();
  above.wrap(NvEncodeAPICreateInstance,
             dispatch::as_entry(NvEncodeAPICreateInstance, watched_create_instance));
  return above;
}

}  // namespace cudaload::layers
