#include "libraries/error_text.hpp"

#include <new>

#include "report/messages.hpp"

namespace cudaload::libraries {

const char* absent_error_text(const loader::Library& library, int code, const char* name) noexcept {
  if (name == nullptr) return "an unknown error";
  const loader::Binding* binding = library.binding;
  if (code != library.description.absent_code || binding == nullptr || binding->loaded())
    return name;
  try {
    const char* text = report::lasting_text(std::string(name) + ": " + binding->message,
                                            report::Purpose::explanation);
    return text != nullptr ? text : name;
  } catch (const std::bad_alloc&) {
    return name;
  }
}

}  // namespace cudaload::libraries
