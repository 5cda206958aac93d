// What a module's image holds, in words.
#pragma once

#include <string>
#include <string_view>

namespace cudaload::report {

/// Such as "code for sm_80, PTX ISA 9.0 for sm_120". Empty if the bytes are no PTX, cubin or
/// fatbin. It accepts any bytes.
std::string describe_image(std::string_view bytes);

/// The bytes of an image that the driver has read without finding it malformed.
std::string_view image_at(const void* image);

}  // namespace cudaload::report
