#include "platform/host.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>

#include "platform/library.hpp"
#include "platform/posix/file.hpp"
#include "platform/posix/formats.hpp"
#include "platform/posix/own_module.hpp"
#include "platform/process.hpp"
#include "support/contains.hpp"

namespace cudaload::platform {
namespace {

using support::contains;
using Folders = std::vector<std::string>;

#ifdef __aarch64__
#define CUDALOAD_TRIPLET "aarch64-linux-gnu"
#else
#define CUDALOAD_TRIPLET "x86_64-linux-gnu"
#endif

constexpr const char* wsl_folder = "/usr/lib/wsl/lib";

Folders vendor_folders(const std::string& root) {
  Folders folders;
  for (const char* folder : {
           "/usr/local/nvidia/lib64",                         // GKE and nvidia-docker 1
           "/usr/local/nvidia/lib",                           //
           "/run/opengl-driver/lib",                          // NixOS
           "/usr/lib/aarch64-linux-gnu/nvidia",               // Jetson
           "/usr/lib/aarch64-linux-gnu/tegra",                //
           ("/usr/lib/" CUDALOAD_TRIPLET "/nvidia/current"),  // Debian
           "/usr/lib64/nvidia",                               // RPM Fusion
           ("/run/nvidia/driver/usr/lib/" CUDALOAD_TRIPLET),  // NVIDIA's GPU Operator
           "/var/lib/snapd/lib/gl",                           // snaps
           "/.singularity.d/libs",                            // Apptainer
       }) {
    folders.push_back(root + folder);
  }
  return folders;
}

// The folders that dlopen searches when `object` calls it, less the cache.
Folders search_path_of(link_map* object) {
  Dl_serinfo size{};
  if (object == nullptr || dlinfo(object, RTLD_DI_SERINFOSIZE, &size) != 0) return {};
  std::vector<Dl_serinfo> storage(size.dls_size / sizeof size + 1);
  storage.front() = size;
  if (dlinfo(object, RTLD_DI_SERINFO, storage.data()) != 0) return {};
  const Dl_serpath* paths = storage.front().dls_serpath;
  Folders folders;
  for (unsigned i = 0; i < size.dls_cnt && paths[i].dls_name != nullptr; ++i) {
    folders.emplace_back(paths[i].dls_name);
  }
  return folders;
}

bool is_system_folder(std::string_view folder) {
  if (folder.substr(0, 5) == "/usr/") folder.remove_prefix(4);
  return folder == "/lib" || folder == "/lib64" || folder == "/lib/" CUDALOAD_TRIPLET;
}

// dlinfo does not say where the built-in folders start, but they come last and never repeat.
Folders take_system_folders(Folders& path) {
  Folders system;
  while (!path.empty() && is_system_folder(path.back()) && !contains(system, path.back())) {
    system.insert(system.begin(), std::move(path.back()));
    path.pop_back();
  }
  return system;
}

// An empty element, as `LD_LIBRARY_PATH=$LD_LIBRARY_PATH:/x` leaves, is left out.
Folders library_path() {
  const std::string value = environment("LD_LIBRARY_PATH").value_or("");
  Folders folders;
  for (std::size_t start = 0, end = 0; start < value.size(); start = end + 1) {
    end = std::min(value.find_first_of(":;", start), value.size());
    std::string folder = value.substr(start, end - start);
    while (folder.size() > 1 && folder.back() == '/') folder.pop_back();
    if (!folder.empty()) folders.push_back(std::move(folder));
  }
  return folders;
}

}  // namespace

Host read_host(const std::string& root) {
  Host host;
  host.root = root;
  host.kernel_release = parse_kernel_release(File(root + "/proc/driver/nvidia/version").head(512));
  if (host.kernel_release.empty() && access((root + "/dev/dxg").c_str(), F_OK) == 0) {
    host.wsl_folder = root + wsl_folder;
  }
  host.vendor_folders = vendor_folders(root);

  // A plugin's own RUNPATH counts as well as the program's.
  link_map* const program = program_link_map();
  link_map* const own = own_link_map();
  Folders path = search_path_of(program);
  for (const std::string& folder : take_system_folders(path)) {
    host.system_folders.push_back(root + folder);
  }
  if (own != program) {
    Folders own_path = search_path_of(own);
    take_system_folders(own_path);
    for (std::string& folder : own_path) {
      if (!contains(path, folder)) path.push_back(std::move(folder));
    }
  }

  const Folders asked = library_path();
  for (const std::string& folder : path) {
    const bool is_asked = contains(asked, folder);
    if (folder == "." && !is_asked) continue;
    host.program_folders.push_back(absolute(folder));
    if (is_asked) host.common_folders.push_back(host.program_folders.back());
  }
  host.common_folders.insert(host.common_folders.end(), host.system_folders.begin(),
                             host.system_folders.end());
  return host;
}

std::vector<std::string> cached_libraries(const Host& host, std::string_view name) {
  const File file(host.root + "/etc/ld.so.cache");
  struct stat status {};
  if (!file || fstat(file.descriptor(), &status) != 0) return {};
  const auto size = static_cast<std::size_t>(status.st_size);
  void* const mapped = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (mapped == MAP_FAILED) return {};
  const auto unmap = [size](void* address) { munmap(address, size); };
  const std::unique_ptr<void, decltype(unmap)> mapping(mapped, unmap);

  auto paths = find_in_linker_cache({static_cast<const char*>(mapped), size}, name);
  for (std::string& path : paths) path.insert(0, host.root);
  return paths;
}

}  // namespace cudaload::platform
