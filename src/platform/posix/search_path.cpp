#include "platform/posix/search_path.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "platform/library.hpp"
#include "platform/posix/module.hpp"
#include "support/contains.hpp"
#include "support/strings.hpp"

namespace cudaload::platform {
namespace {

// A linked driver is found when its user is loaded, so a relative folder starts from here.
std::array<char, PATH_MAX> first_working_folder;

// The priority puts this ahead of the constructors of a program that links statically.
__attribute__((constructor(101))) void remember_working_folder() {
  const int error = errno;
  if (getcwd(first_working_folder.data(), first_working_folder.size()) == nullptr) {
    first_working_folder[0] = '\0';
  }
  errno = error;
}

std::string anchored(const std::string& folder) {
  const bool relative = !is_absolute(folder) && first_working_folder[0] != '\0';
  return relative ? join(first_working_folder.data(), folder) : absolute(folder);
}

// What the dynamic linker searches for a module's dependencies, less the cache.
Folders search_path_of(link_map* record) {
  if (record == nullptr) return {};
  const auto ask = [record](int request, Dl_serinfo* answer) {
    // With a good record it can fail only for want of memory.
    if (dlinfo(record, request, answer) != 0) throw std::bad_alloc();
  };
  Dl_serinfo size{};
  ask(RTLD_DI_SERINFOSIZE, &size);
  std::vector<Dl_serinfo> storage(size.dls_size / sizeof size + 1);
  storage.front() = size;
  ask(RTLD_DI_SERINFO, storage.data());
  const Dl_serpath* paths = storage.front().dls_serpath;
  Folders folders;
  for (unsigned i = 0; i < size.dls_cnt && paths[i].dls_name != nullptr; ++i) {
    folders.emplace_back(paths[i].dls_name);
  }
  return folders;
}

// dlinfo does not say where the built-in folders start, and they differ between distributions. They
// come last, and the dynamic linker has them as one constant: each with a slash and a zero.
Folders built_in_folders(const Folders& path, const Module& linker) {
  std::string_view constants;
  for (const auto& segment : linker.segments()) {
    const bool read_only = segment.p_type == PT_LOAD && (segment.p_flags & (PF_R | PF_W)) == PF_R;
    if (read_only) constants = linker.contents(segment);
  }
  if (path.empty()) return {};
  const auto constant = [](const std::string& folder) { return folder + '/' + '\0'; };
  const std::string last = constant(path.back());
  auto longest = path.rbegin();
  for (auto at = constants.find(last); at != std::string_view::npos;
       at = constants.find(last, at + 1)) {
    std::string_view before = constants.substr(0, at + last.size());
    auto folder = path.rbegin();
    for (; folder != path.rend() && support::ends_with(before, constant(*folder)); ++folder) {
      before.remove_suffix(folder->size() + 2);
    }
    longest = std::max(longest, folder);
  }
  return {longest.base(), path.end()};
}

void remove_suffix(Folders& path, const Folders& suffix) {
  if (path.size() >= suffix.size() && std::equal(suffix.rbegin(), suffix.rend(), path.rbegin())) {
    path.resize(path.size() - suffix.size());
  }
}

// The search paths of the modules that would have been linked to the driver, in the order that they
// were loaded, and then those of the program and of cudaload.
std::vector<Folders> users_search_paths(const Module& own) {
  const bool is_shared = own.find("cudaload_init") != nullptr;
  std::vector<Folders> users;
  std::vector<Folders> others;
  std::vector<std::string> stand_ins;
  for_each_module([&](const Module& module) {
    if (is_shared && module.is_stand_in()) stand_ins.emplace_back(module.soname());
  });
  for_each_module([&](const Module& module) {
    const auto is_needed = [&](const std::string& name) { return module.needs(name); };
    const bool links_us =
        module.needs(own) || std::any_of(stand_ins.begin(), stand_ins.end(), is_needed);
    const bool is_user = is_shared ? links_us && !module.is_stand_in() : module.is_own();
    if (!is_user && !module.is_program() && !module.is_own()) return;
    if (link_map* record = module.record())
      (is_user ? users : others).push_back(search_path_of(record));
  });
  users.insert(users.end(), others.begin(), others.end());
  return users;
}

// A static program has no list of records, and another namespace has one of its own.
link_map* ask_for_own_record() {
  Dl_info ignored{};
  void* record = nullptr;
  const bool found = dladdr1(first_working_folder.data(), &ignored, &record, RTLD_DL_LINKMAP) != 0;
  return static_cast<link_map*>(found ? record : dlopen(nullptr, RTLD_LAZY));
}

struct Common {
  Folders folders;   ///< What every module searches before the cache.
  Folders built_in;  ///< And after it.

  // A module's search path without the built-in folders.
  [[nodiscard]] Folders before_cache(Folders path) const {
    remove_suffix(path, built_in);
    std::transform(path.begin(), path.end(), path.begin(), anchored);
    return path;
  }
};

// The dynamic linker has no run path of its own, so its search path is the one that all share.
Common read_common(const Module& own) {
  Folders path;
  const auto linker = find_module([&path](const Module& module) {
    if (module.find("_rtld_global") == nullptr) return false;
    path = search_path_of(module.record());
    return true;
  });
  if (path.empty()) path = search_path_of(ask_for_own_record());
  Common common{{}, built_in_folders(path, linker.value_or(own))};
  common.folders = common.before_cache(std::move(path));
  return common;
}

}  // namespace

void read_search_path(Host& host) {
  const auto own = find_module(&Module::is_own);
  if (!own) return;
  std::vector<Folders> paths = users_search_paths(*own);
  if (paths.empty()) paths.push_back(search_path_of(ask_for_own_record()));
  const Common common = read_common(*own);
  for (const Folders& path : paths) {
    for (const std::string& folder : path) {
      if (!is_absolute(folder)) host.working_folders.push_back(anchored(folder));
    }
  }
  host.program_folders = common.before_cache(paths.front());
  for (std::size_t i = 1; i < paths.size(); ++i) {
    for (std::string& folder : common.before_cache(paths[i])) {
      if (!support::contains(host.program_folders, folder))
        host.other_folders.push_back(std::move(folder));
    }
  }
  host.common_folders = common.folders;
  for (const std::string& folder : common.built_in) {
    host.system_folders.push_back(host.root + folder);
    host.common_folders.push_back(host.root + folder);
  }
}

std::vector<Folders> openers_folders() {
  const auto own = find_module(&Module::is_own);
  if (!own) return {};
  const void* real = c_library_function("dlopen");
  std::vector<Folders> paths;
  for_each_module([&](const Module& module) {
    const void* defined = module.function("dlopen");
    const bool may_be_caller = module.is_own() || (defined != nullptr && defined != real);
    if (may_be_caller && module.record() != nullptr)
      paths.push_back(search_path_of(module.record()));
  });
  if (paths.empty()) paths.push_back(search_path_of(ask_for_own_record()));
  const Common common = read_common(*own);
  for (Folders& path : paths) path = common.before_cache(std::move(path));
  return paths;
}

}  // namespace cudaload::platform
