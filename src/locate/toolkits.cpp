#include "locate/toolkits.hpp"

#include <initializer_list>

#include "locate/candidates.hpp"
#include "platform/library.hpp"
#include "platform/process.hpp"
#include "platform/target.hpp"
#include "support/contains.hpp"
#include "support/patterns.hpp"
#include "support/strings.hpp"

namespace cudaload::locate {
namespace {

using platform::folder_of;
using platform::Folders;
using platform::is_windows;
using Patterns = std::initializer_list<std::string_view>;

void add(Folders& folders, const Folders& more) {
  for (const std::string& folder : more) {
    if (!support::contains(folders, folder)) folders.push_back(folder);
  }
}

void add_matches(const std::string& root, std::string_view pattern, Folders& found) {
  if (pattern.empty()) {
    if (platform::is_folder(root)) add(found, {root});
    return;
  }
  const std::string_view first = support::take_until(pattern, "/");
  Folders names = {std::string(first)};
  if (support::is_pattern(first)) names = platform::list_folder(root, first).value_or(Folders());
  support::sort_newest_first(names);
  for (const std::string& name : names) add_matches(platform::join(root, name), pattern, found);
}

// The folders that exist at those relative paths, whose parts may be patterns.
Folders under(const Folders& roots, Patterns on_linux, Patterns on_windows) {
  Folders found;
  for (const std::string& root : roots) {
    for (const std::string_view pattern : is_windows ? on_windows : on_linux)
      add_matches(root, pattern, found);
  }
  return found;
}

// A relative or an empty entry would lead into the working folder.
Folders named_by(std::initializer_list<const char*> variables) {
  Folders folders;
  for (const char* variable : variables) {
    const std::string value = platform::environment(variable).value_or("");
    for (const std::string_view entry : support::split(value, is_windows ? ";\"" : ":")) {
      if (platform::is_absolute(entry)) add(folders, {std::string(entry)});
    }
  }
  return folders;
}

// The installations that programs belong to. Windows has Python at the top of its own.
Folders prefixes_of(const std::vector<std::string>& programs) {
  Folders prefixes;
  for (const std::string& program : programs) {
    const std::string folder = folder_of(program);
    const std::string name = support::lower_case(support::last_part(folder));
    if (name == "bin" || name == "scripts") {
      add(prefixes, {folder_of(folder)});
    } else if (is_windows) {
      add(prefixes, {folder});
    }
  }
  return prefixes;
}

// The first program of that name on PATH, and what it links to.
Folders prefixes_on_path(const char* name) {
  for (const std::string& folder : named_by({"PATH"})) {
    const std::string path = platform::join(folder, name);
    if (const auto file = platform::inspect(path)) return prefixes_of({path, file->real_path});
  }
  return {};
}

// Those that the libraries in this process were installed in.
Folders sites_in_use() {
  Folders sites;
  for (const platform::LoadedLibrary& library : platform::loaded_libraries("*")) {
    for (const std::string_view name : {"site-packages", "dist-packages"}) {
      const std::size_t at = library.path.rfind(name);
      if (at != std::string::npos && platform::is_absolute(library.path))
        add(sites, {library.path.substr(0, at + name.size())});
    }
  }
  return sites;
}

Folders wheel_folders(const platform::Host& host, const Folders& program_prefixes) {
  Folders prefixes = program_prefixes;
  add(prefixes, named_by({"VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONHOME", "PYTHONUSERBASE"}));
  add(prefixes, under(named_by({is_windows ? "APPDATA" : "HOME"}), {".local"}, {"Python/Python#"}));
  add(prefixes, prefixes_on_path(platform::file_name("python3", "python.exe")));
  if (!is_windows) add(prefixes, {host.root + "/usr/local", host.root + "/usr"});

  Folders sites = sites_in_use();
  add(sites, named_by({"PYTHONPATH"}));
  add(sites, under(prefixes,
                   {"lib/python3*/site-packages", "lib64/python3*/site-packages",
                    "lib/python3*/dist-packages"},
                   {"Lib/site-packages", "site-packages"}));
  return under(sites,
               {"nvidia/*/lib", "nvidia/*/cu#/lib", "nvidia/*/nvvm/lib64", "cutensor/lib",
                "cuquantum/lib", "nvpl/lib"},
               {"nvidia/*/bin/x86_64", "nvidia/*/bin/x64", "nvidia/*/bin", "nvidia/*/nvvm/bin",
                "cutensor/bin"});
}

// A toolkit in any place shows itself by its runtime, if that is on the linker's path.
Folders roots_of_runtimes(const platform::Host& host) {
  Folders roots;
  Candidates runtimes(host, {platform::file_name("libcudart.so#", "cudart#.dll")});
  while (const auto runtime = runtimes.next()) {
    const std::string parent = folder_of(folder_of(runtime->path));
    const bool is_target = support::last_part(folder_of(parent)) == "targets";
    add(roots, {is_target ? folder_of(folder_of(parent)) : parent});
  }
  return roots;
}

Folders toolkit_roots(const platform::Host& host, const Folders& program_prefixes) {
  Folders roots = named_by({"CONDA_PREFIX"});
  for (const std::string& records : under(program_prefixes, {"conda-meta"}, {"conda-meta"}))
    add(roots, {folder_of(records)});
  add(roots, named_by({"CUDA_HOME", "CUDA_PATH", "CUDNN_PATH", "NCCL_HOME"}));
  add(roots, prefixes_on_path(platform::file_name("nvcc", "nvcc.exe")));
  add(roots, roots_of_runtimes(host));
  add(roots,
      under(is_windows ? named_by({"ProgramW6432", "ProgramFiles"}) : Folders{host.root + "/"},
            {"usr/local/cuda", "usr/local/cuda-#", "opt/cuda", "usr/lib/cuda",
             "opt/nvidia/hpc_sdk/*/#/cuda", "opt/nvidia/hpc_sdk/*/#/math_libs"},
            {"NVIDIA GPU Computing Toolkit/CUDA/v#", "NVIDIA/CUDNN/v#"}));
  return roots;
}

}  // namespace

Folders toolkit_folders(const platform::Host& host) {
  const std::vector<std::string> programs = platform::program_paths();
  const Folders prefixes = prefixes_of(programs);
  Folders folders;
  if (is_windows) {
    // Where Windows itself looks for an import, but for the working folder.
    add(folders, {folder_of(programs.front()), folder_of(platform::own_module())});
    add(folders, named_by({"PATH"}));
  }
  add(folders, wheel_folders(host, prefixes));
  add(folders,
      under(toolkit_roots(host, prefixes),
            {"lib64", "lib", "targets/*/lib", "nvvm/lib64", "extras/CUPTI/lib64", "build/lib"},
            {"Library/bin/x64", "Library/bin", "bin/x64", "bin", "bin/#/x64", "bin/#",
             "nvvm/bin/x64", "nvvm/bin", "extras/CUPTI/lib/x64", "extras/CUPTI/lib64"}));
  return folders;
}

}  // namespace cudaload::locate
