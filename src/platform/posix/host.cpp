#include "platform/host.hpp"

#include "platform/library.hpp"
#include "platform/posix/file.hpp"
#include "platform/posix/formats.hpp"
#include "platform/posix/search_path.hpp"

#ifdef __aarch64__
#define CUDALOAD_TRIPLET "aarch64-linux-gnu"
#else
#define CUDALOAD_TRIPLET "x86_64-linux-gnu"
#endif

namespace cudaload::platform {

Host read_host(const std::string& root) {
  Host host;
  host.root = root;
  host.kernel_release = parse_kernel_release(File(root + "/proc/driver/nvidia/version").head(512));
  if (host.kernel_release.empty() && exists(root + "/dev/dxg")) {
    host.wsl_folder = root + "/usr/lib/wsl/lib";
  }
  read_search_path(host);
  host.subfolders = read_subfolders();
  return host;
}

std::vector<std::string> cached_libraries(const Host& host, std::string_view name) {
  File cache(host.root + "/etc/ld.so.cache");
  auto paths = find_in_linker_cache(cache.map(), name, host.subfolders);
  for (std::string& path : paths) path.insert(0, host.root);
  return paths;
}

Folders driver_folders(const Host& host) {
  Folders folders;
  if (!host.wsl_folder.empty()) folders.push_back(host.wsl_folder);
  for (const char* folder : {
           "/usr/local/nvidia/lib64",                         // GKE and nvidia-docker 1
           "/usr/local/nvidia/lib",                           //
           "/run/opengl-driver/lib",                          // NixOS
           "/usr/lib/aarch64-linux-gnu/nvidia",               // Jetson
           "/usr/lib/aarch64-linux-gnu/tegra",                //
           ("/usr/lib/" CUDALOAD_TRIPLET "/nvidia/current"),  // Debian
           "/usr/lib64/nvidia",                               // RPM Fusion
           ("/run/nvidia/driver/usr/lib/" CUDALOAD_TRIPLET),  // NVIDIA's GPU Operator
           "/run/nvidia/driver/usr/lib64",                    //
           "/var/lib/snapd/lib/gl",                           // snaps
           "/.singularity.d/libs",                            // Apptainer
       }) {
    folders.push_back(host.root + folder);
  }
  // Flatpak mounts one extension for each release, such as nvidia-580-95-05.
  const std::string extensions = host.root + "/usr/lib/" CUDALOAD_TRIPLET "/GL/";
  for (const std::string& name : list_folder(extensions, "nvidia-*").value_or(Folders())) {
    folders.push_back(extensions + name + "/lib");
  }
  return folders;
}

Folders management_folders(const Host& host) { return driver_folders(host); }

}  // namespace cudaload::platform
