#include "locate/choose.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "support/patterns.hpp"
#include "support/values.hpp"

namespace cudaload::locate {
namespace {

// Is offered one file after another, and keeps the best so far open.
class Contest {
 public:
  Contest(const Wanted& wanted, const platform::Host& host, const Choice& choice)
      : wanted_(wanted), host_(host), choice_(choice), needs_(choice.needs) {}

  // Returns whether the search can end.
  bool offer(const Attempt& attempt) {
    const bool is_known = std::any_of(tried_.begin(), tried_.end(), [&](const Attempt& each) {
      return each.file.identity == attempt.file.identity;
    });
    if (is_known) return false;
    Found found = open(attempt);
    tried_.push_back(found.attempts.back());
    if (!found.library) return false;

    const int version = found.verdict.version;
    if (!best_.library) needs_.first = version;
    const Fit fit = choice_.judge != nullptr ? choice_.judge(version, needs_) : Fit();
    tried_.back().file.fault = {
        CUDALOAD_REASON_UNSUITABLE_RELEASE,
        std::string(choice_.title) + " " + support::version_text(version) + ", but " +
            (fit.flaw.empty() ? "another suits as well or better" : fit.flaw)};
    if (!best_.library || fit.rank() > fit_.rank()) {
      best_ = std::move(found);
      fit_ = fit;
      best_place_ = tried_.size() - 1;
    }
    return fit.is_enough;
  }

  Found finish(bool is_named = false) {
    if (best_.library) {
      best_.remark = remark(is_named);
      tried_.erase(tried_.begin() + static_cast<std::ptrdiff_t>(best_place_));
    }
    best_.attempts.insert(best_.attempts.begin(), tried_.begin(), tried_.end());
    return std::move(best_);
  }

 private:
  // In wheels, a library's dependencies are in the folders of other packages.
  [[nodiscard]] Found open(const Attempt& attempt) const {
    Found found;
    const bool lacks_one =
        !try_file(attempt, wanted_, host_, found) &&
        found.attempts.back().file.fault.reason == CUDALOAD_REASON_MISSING_DEPENDENCY;
    if (lacks_one && wanted_.places.homes != nullptr) {
      platform::Host wider = host_;
      for (std::string& home : wanted_.places.homes(host_))
        wider.program_folders.push_back(std::move(home));
      try_file(attempt, wanted_, wider, found);
    }
    found.attempts.erase(found.attempts.begin(), found.attempts.end() - 1);
    return found;
  }

  [[nodiscard]] std::string remark(bool is_named) const {
    if (choice_.judge == nullptr) return {};
    if (!fit_.flaw.empty())
      return (is_named ? " It was named, but " : " No file suits better, but ") + fit_.flaw + ".";
    std::string suited;
    if (needs_.program != 0) suited = "code for CUDA " + support::version_text(needs_.program);
    if (needs_.driver != 0) {
      suited += (suited.empty() ? "" : " and ") +
                ("a driver for CUDA " + support::version_text(needs_.driver));
    }
    return suited.empty() ? suited : " It suits " + suited + ".";
  }

  const Wanted& wanted_;
  const platform::Host& host_;
  const Choice& choice_;
  Needs needs_;
  std::vector<platform::Library> system_libraries_ = platform::open_system_libraries();
  std::vector<Attempt> tried_;
  Found best_;
  Fit fit_;
  std::size_t best_place_ = 0;
};

Found finish_with(Candidates& candidates, Contest& contest) {
  while (auto candidate = candidates.next()) {
    if (contest.offer({std::move(*candidate)})) break;
  }
  return contest.finish();
}

}  // namespace

Found choose(const Wanted& wanted, const platform::Host& host, const Choice& choice) {
  const platform::Host searched = without_working_folder(host);
  Contest contest(wanted, searched, choice);
  for (const platform::LoadedLibrary& loaded : platform::loaded_libraries(wanted.places.name)) {
    if (!loaded.may_be_hook && contest.offer(attempt_on_loaded(loaded.path)))
      return contest.finish();
  }
  Candidates candidates(searched, wanted.places);
  return finish_with(candidates, contest);
}

Found choose_at(const std::string& path, const Wanted& wanted, const platform::Host& host,
                const Choice& choice) {
  const platform::Host searched = without_working_folder(host);
  Contest contest(wanted, searched, choice);
  const std::string absolute = platform::absolute(path);
  const bool is_folder = platform::is_folder(absolute);
  if (is_folder) {
    Candidates candidates(searched, wanted.places.name, absolute);
    if (candidates.has_more()) return finish_with(candidates, contest);
  }
  const Candidate absent{
      is_folder ? platform::join(absolute, support::readable(wanted.places.name)) : absolute,
      {},
      {CUDALOAD_REASON_NO_LIBRARY, {}}};
  contest.offer({is_folder ? absent : candidate_at(absolute).value_or(absent)});
  return contest.finish(true);
}

}  // namespace cudaload::locate
