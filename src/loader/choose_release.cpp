#include "loader/choose_release.hpp"

#include <algorithm>

#include "loader/find.hpp"
#include "loader/load.hpp"
#include "locate/choose.hpp"

namespace cudaload::loader {
namespace {

// A driver that is opened only to be asked is closed again, so the program can still choose one.
int version_of(const Library& driver) {
  const Binding* binding = driver.binding;
  if (binding != nullptr && (binding->loaded() || binding->declined))
    return binding->library.version;
  Opened opened;
  opened.may_call_hooks = false;
  const int cap = read_cap(driver.description.cap_variable, opened.outcome);
  if (open_file(driver.description, environment_request(driver.description), nullptr, opened))
    return 0;
  return capped(opened.found.verdict.version, cap);
}

}  // namespace

report::Diagnosis choose_release(const Description& library, const Request& request,
                                 Opened& opened) {
  locate::Choice choice{
      library.judge, library.title, {request.program_version, request.minimum_version}};
  if (library.version_of_inputs != nullptr)
    choice.needs.program = std::max(choice.needs.program, library.version_of_inputs());
  if (library.judge != nullptr) choice.needs.driver = version_of(*library.follows);
  if (request.kind == Request::Kind::search) {
    opened.found = locate::choose(library.wanted(), opened.host, choice);
    return outcome_of_search(library, opened);
  }
  opened.found = locate::choose_at(request.value, library.wanted(), opened.host, choice);
  const report::Diagnosis failure = outcome_of_search(library, opened);
  return failure ? because_of(request, failure) : failure;
}

}  // namespace cudaload::loader
