#include "loader/choose_release.hpp"

#include <algorithm>

#include "loader/find.hpp"
#include "locate/choose.hpp"

namespace cudaload::loader {
namespace {

int version_of(const Library& library, int program_version) {
  const Binding* binding = library.binding;
  if (binding != nullptr && (binding->loaded() || binding->declined))
    return binding->library.version;
  return glance_at(library.description, program_version);
}

// A library that is not loaded yet may never be, so it cannot change the program's major version.
int version_of_code(const Description& library, int program) {
  const Library* source = library.takes_output_of != nullptr ? library.takes_output_of() : nullptr;
  if (source == nullptr) return program;
  const bool is_loaded = loaded_binding(source) != nullptr;
  const int version = version_of(*source, program);
  const bool counts = is_loaded || (program != 0 && version / 1000 == program / 1000);
  return counts ? std::max(program, version) : program;
}

}  // namespace

report::Diagnosis choose_release(const Description& library, const Request& request,
                                 Opened& opened) {
  locate::Choice choice{
      library.judge,
      library.title,
      {version_of_code(library, request.program_version), request.minimum_version}};
  if (library.judge != nullptr) choice.needs.driver = version_of(*library.follows, 0);
  if (request.kind == Request::Kind::search) {
    opened.found = locate::choose(library.wanted(), opened.host, choice);
    return outcome_of_search(library, opened);
  }
  opened.found = locate::choose_at(request.value, library.wanted(), opened.host, choice);
  const report::Diagnosis failure = outcome_of_search(library, opened);
  return failure ? because_of(request, failure) : failure;
}

}  // namespace cudaload::loader
