#include "loader/followed.hpp"

#include "loader/binding.hpp"
#include "loader/settings.hpp"
#include "locate/search.hpp"

namespace cudaload::loader {
namespace {

using Kind = Request::Kind;

std::optional<locate::Candidate> likely_file(const Description& driver, const Request& request,
                                             const platform::Host& host) {
  if (request.kind == Kind::path)
    return locate::candidate_at(locate::exact_path(request.value, driver.file));
  for (const platform::LoadedLibrary& loaded : platform::loaded_libraries(driver.file)) {
    if (!loaded.may_be_hook) return locate::candidate_at(loaded.path);
  }
  locate::Candidates candidates(host, driver.wanted().places);
  auto candidate = candidates.next();
  while (candidate && candidate->fault) candidate = candidates.next();
  return candidate;
}

}  // namespace

Followed follow(const Library& driver, const platform::Host& host) {
  const Binding* binding = driver.binding;
  if (binding != nullptr && (binding->loaded() || binding->declined)) {
    return {binding->declined, binding->library.simulated, *binding->request != '\0',
            binding->library.path, "the driver"};
  }
  const Request request = environment_request(driver.description);
  Followed followed{request.kind == Kind::none,
                    request.kind == Kind::simulator,
                    request.kind == Kind::path,
                    {},
                    driver.description.variable};
  if (followed.declined || followed.simulated) return followed;
  if (const auto file = likely_file(driver.description, request, host)) {
    followed.path = file->path;
    followed.simulated = locate::is_small_and_has(*file, {locate::simulator_marker});
  }
  return followed;
}

}  // namespace cudaload::loader
