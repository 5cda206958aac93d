#include "runtime/signatures.hpp"

#include <algorithm>
#include <tuple>

#include "runtime/declarations.hpp"
#include "runtime/driver.hpp"

bool cudaload_signature::operator<(const cudaload_signature& other) const {
  return std::lexicographical_compare(
      parameters.begin(), parameters.end(), other.parameters.begin(), other.parameters.end(),
      [](const cudaload_parameter& a, const cudaload_parameter& b) {
        return std::tie(a.size, a.type, a.element_type, a.element_size) <
               std::tie(b.size, b.type, b.element_type, b.element_size);
      });
}

namespace cudaload::runtime {
namespace {

Optional has_kernel_modules("cuFuncGetModule");
Optional has_kernel_names("cuFuncGetName");
Optional has_parameter_sizes("cuFuncGetParamInfo");

// Programs have few different signatures, so each is kept for good. The caller holds the mutex.
const cudaload_signature* intern(const Parameters& parameters) {
  return &*state().signatures.insert({parameters}).first;
}

// The driver ends the parameters with CUDA_ERROR_INVALID_VALUE.
std::optional<Parameters> ask_driver(void* function) {
  if (!has_parameter_sizes) return std::nullopt;
  Parameters parameters;
  while (true) {
    std::size_t offset = 0;
    std::size_t size = 0;
    const int result = driver(cuFuncGetParamInfo)(function, parameters.size(), &offset, &size);
    if (result == CUDA_ERROR_INVALID_VALUE) return parameters;
    if (result != CUDA_SUCCESS) return std::nullopt;
    parameters.push_back({static_cast<unsigned>(size), CUDALOAD_TYPE_UNKNOWN, 0, 0});
  }
}

std::optional<Parameters> noted_for(void* module, const char* name) {
  const platform::Lock lock(state().mutex);
  const cudaload_resource* resource = find_resource(key_of(module));
  if (resource == nullptr) return std::nullopt;
  const auto found = resource->kernels.find(std::string_view(name));
  if (found == resource->kernels.end()) return std::nullopt;
  return found->second->parameters;
}

bool sizes_agree(const cudaload_parameter& a, const cudaload_parameter& b) {
  return a.size == b.size || a.size == 0 || b.size == 0;
}

// Adds the types from a source that says more, unless it contradicts the surer one.
void refine(std::optional<Parameters>& known, const std::optional<Parameters>& more) {
  if (!known) known = more;
  if (!more || !std::equal(known->begin(), known->end(), more->begin(), more->end(), sizes_agree))
    return;
  for (std::size_t i = 0; i < more->size(); ++i)
    if ((*more)[i].type != CUDALOAD_TYPE_UNKNOWN) (*known)[i] = (*more)[i];
}

// A type as equal parts. One that is no class is its only part.
struct Shape {
  int type;       // Of the parts. It is UNKNOWN if only their alignment is known.
  unsigned part;  // Their size, or that alignment.
  unsigned size;

  Shape(int described, unsigned bytes)
      : type(described % CUDALOAD_TYPE_CLASS),
        part(is_class(described) ? 1U << (described / CUDALOAD_TYPE_CLASS - 1) : bytes),
        size(bytes) {}

  static bool is_class(int described) { return described >= CUDALOAD_TYPE_CLASS; }
  [[nodiscard]] bool is_integer() const {
    return type != CUDALOAD_TYPE_UNKNOWN && type != CUDALOAD_TYPE_FLOATING &&
           type != CUDALOAD_TYPE_POINTER;
  }
  // Such as the `unsigned` that holds a uchar4, or the bits of a __half2.
  [[nodiscard]] bool packs(const Shape& other) const {
    return is_integer() && part == other.size && other.part < part &&
           other.type != CUDALOAD_TYPE_FLOATING;
  }
};

int plain(int type) { return type == CUDALOAD_TYPE_ADDRESS ? CUDALOAD_TYPE_UNSIGNED : type; }

bool shapes_suit(const Shape& declared, const Shape& given) {
  if (declared.size % given.size != 0 && given.size % declared.size != 0) return false;
  if (given.type == CUDALOAD_TYPE_UNKNOWN) return given.part >= declared.part;
  if (given.packs(declared) || declared.packs(given)) return true;
  if (declared.type == CUDALOAD_TYPE_POINTER) return given.type == CUDALOAD_TYPE_ADDRESS;
  return declared.part == given.part &&
         (declared.type == CUDALOAD_TYPE_UNKNOWN || declared.part == 1 ||
          plain(declared.type) == plain(given.type));
}

// Bytes may view anything, and a class may view the numbers that it is made of.
bool elements_suit(const cudaload_parameter& declared, const cudaload_parameter& given) {
  if (declared.element_type == CUDALOAD_TYPE_UNKNOWN ||
      given.element_type == CUDALOAD_TYPE_UNKNOWN || declared.element_size == 1)
    return true;
  if (Shape::is_class(declared.element_type | given.element_type))
    return shapes_suit({declared.element_type, declared.element_size},
                       {given.element_type, given.element_size});
  const bool table_of_addresses =
      declared.element_type == CUDALOAD_TYPE_POINTER && given.element_type == CUDALOAD_TYPE_ADDRESS;
  return table_of_addresses || (declared.element_size == given.element_size &&
                                plain(declared.element_type) == plain(given.element_type));
}

bool suits(const cudaload_parameter& declared, const cudaload_parameter& given);

// A class stands for a built-in type only as a wrapper of it. Values ignore an integer's sign.
bool class_suits(const cudaload_parameter& declared, const cudaload_parameter& given) {
  const Shape wanted(declared.type, declared.size);
  const Shape actual(given.type, given.size);
  if (Shape::is_class(declared.type))
    return shapes_suit(wanted, actual) ||
           (wanted.is_integer() && actual.is_integer() && wanted.part == actual.part);
  // PTX may take any bits as an integer.
  if (declared.type == CUDALOAD_TYPE_INTEGER && actual.type != CUDALOAD_TYPE_FLOATING) return true;
  return actual.part == actual.size &&
         suits(declared, {given.size, static_cast<unsigned char>(actual.type), 0, 0});
}

bool suits(const cudaload_parameter& declared, const cudaload_parameter& given) {
  if (!sizes_agree(declared, given)) return false;
  if (declared.type == CUDALOAD_TYPE_UNKNOWN || given.type == CUDALOAD_TYPE_UNKNOWN) return true;
  if (Shape::is_class(declared.type | given.type)) return class_suits(declared, given);
  if (declared.type == CUDALOAD_TYPE_FLOATING || given.type == CUDALOAD_TYPE_FLOATING)
    return declared.type == given.type;
  if (declared.type == CUDALOAD_TYPE_POINTER) {
    return given.type == CUDALOAD_TYPE_ADDRESS ||
           (given.type == CUDALOAD_TYPE_POINTER && elements_suit(declared, given));
  }
  return given.type != CUDALOAD_TYPE_POINTER || declared.type == CUDALOAD_TYPE_INTEGER ||
         declared.type == CUDALOAD_TYPE_ADDRESS;
}

std::string spell_type(int type, unsigned size) {
  if (const Shape shape(type, size); Shape::is_class(type)) {
    if (shape.type == CUDALOAD_TYPE_UNKNOWN) return "{" + std::to_string(size) + " bytes}";
    return "{" + std::to_string(size / shape.part) + " x " + spell_type(shape.type, shape.part) +
           "}";
  }
  const std::string bits = std::to_string(size * 8);
  switch (type) {
    case CUDALOAD_TYPE_INTEGER:
      return size == 8 ? "pointer or 64-bit integer" : bits + "-bit integer";
    case CUDALOAD_TYPE_SIGNED: return "int" + bits;
    case CUDALOAD_TYPE_UNSIGNED:
    case CUDALOAD_TYPE_ADDRESS: return "uint" + bits;
    case CUDALOAD_TYPE_FLOATING: return size == 8 ? "double" : "float" + (size == 4 ? "" : bits);
    case CUDALOAD_TYPE_POINTER: return "pointer";
    default: return size == 0 ? "class" : std::to_string(size) + " bytes";
  }
}

std::string spell_list(Arguments parameters) {
  std::string text;
  for (const cudaload_parameter& each : parameters) {
    if (!text.empty()) text += ", ";
    text += each.element_type != CUDALOAD_TYPE_UNKNOWN
                ? spell_type(each.element_type, each.element_size) + "*"
                : spell_type(each.type, each.size);
  }
  return "(" + text + ")";
}

}  // namespace

void note_kernels(const void* key, std::string_view image) {
  read_image(image, [key](std::string_view name, const Parameters& parameters) {
    const platform::Lock lock(state().mutex);
    if (cudaload_resource* resource = find_resource(key_of(key)))
      resource->kernels.insert_or_assign(KernelName(name), intern(parameters));
  });
}

void copy_kernels(const void* key, const void* from) {
  const platform::Lock lock(state().mutex);
  cudaload_resource* target = find_resource(key_of(key));
  const cudaload_resource* source = find_resource(key_of(from));
  if (target == nullptr || source == nullptr) return;
  for (const auto& [name, signature] : source->kernels)
    target->kernels.insert_or_assign(name, signature);
}

const char* name_of(void* function) noexcept {
  if (function == nullptr || !has_kernel_names) return nullptr;
  const char* name = nullptr;
  return driver(cuFuncGetName)(&name, function) == CUDA_SUCCESS ? name : nullptr;
}

const cudaload_signature* signature_of(void* function, void* module, const char* name) {
  if (function == nullptr) return nullptr;
  if (module == nullptr && has_kernel_modules) driver(cuFuncGetModule)(&module, function);
  if (name == nullptr) name = name_of(function);
  std::optional<Parameters> known = ask_driver(function);
  if (name != nullptr) {
    refine(known, noted_for(module, name));
    refine(known, read_mangled_name(name));
  }
  if (!known) return nullptr;
  const platform::Lock lock(state().mutex);
  return intern(*known);
}

bool accepts(const Parameters& declared, Arguments given) noexcept {
  return std::equal(declared.begin(), declared.end(), given.begin(), given.end(), suits);
}

std::string objection(const Parameters& declared, Arguments given) {
  std::string text =
      "takes " + spell_list({declared.data(), declared.size()}) + ", not " + spell_list(given);
  if (declared.size() != given.size()) return text + ".";
  const auto first = std::mismatch(declared.begin(), declared.end(), given.begin(), suits).first;
  return text + ": see number " + std::to_string(first - declared.begin() + 1) + ".";
}

}  // namespace cudaload::runtime
