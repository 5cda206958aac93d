// The simulated driver's entry points: those of the catalog that have a model.
#include <cstring>

#include "catalogs/generated/cuda.hpp"
#include "sim/api/export.hpp"
#include "sim/model/entry.hpp"

namespace cudaload::sim::api {

using namespace catalogs;
using namespace model;

namespace {

template <typename T>
std::uint64_t to_word(T value) {
  static_assert(size_of<T> <= sizeof(std::uint64_t));
  std::uint64_t word = 0;
  std::memcpy(&word, &value, size_of<T>);
  return word;
}

template <typename... Parameters>
WordsOf<Parameters...> pack(Parameters... arguments) {
  return {{to_word(arguments)...}};
}

template <typename Signature>
struct Packed;
template <typename... Parameters>
struct Packed<void(Parameters...)> {
  using Type = WordsOf<Parameters...>;
};

}  // namespace

void note_unmodelled(const char* name) noexcept;

#define CUDALOAD_MODELLED(model, symbol, base, since, stream, where, result, parameters,   \
                          arguments, ...)                                                  \
  int enter_##model(const Site&, const Packed<void parameters>::Type&); /* NOLINT */       \
  CUDALOAD_SIM_EXPORT result symbol parameters {                                           \
    static constexpr Site site =                                                           \
        make_site(#base, cuda::base, catalogs::Stream::stream != catalogs::Stream::plain); \
    return enter_##model(site, pack arguments);                                            \
  }
#include "modelled.inc"
#undef CUDALOAD_MODELLED

/// Tells the loader that this driver is simulated.
CUDALOAD_SIM_EXPORT int cudaload_sim_marker() { return 1; }

/// The loader calls this in place of an entry point that is not here.
CUDALOAD_SIM_EXPORT void cudaload_sim_lacks(const char* name) { note_unmodelled(name); }

}  // namespace cudaload::sim::api
