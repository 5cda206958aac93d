"""What the generator needs to know about each library. src/libraries/ has the rest."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Library:
    name: str  # Of its generated files and namespaces.
    headers: tuple[str, ...]
    prefix: str  # Of its functions' names.
    result: str  # The type of its result codes.
    defines: tuple[str, ...] = ()
    # Set where the headers have a typedef for each function in place of its prototype.
    typedef_prefix: str = ""
    # Names that the headers turn into another function's.
    aliases: Mapping[str, str] = field(default_factory=dict)
    # Whether PFN_ typedefs date its functions, and header-sets.txt lists its releases.
    dated: bool = False
    linux_headers: tuple[str, ...] = ()
    windows_headers: tuple[str, ...] = ()
    # Whether it has a stand-in library and a table of its own, and releases.txt lists its headers.
    separate: bool = False
    # Exports that no header declares. Each has the name of one that is called alike, if any is.
    undeclared: Mapping[str, str | None] = field(default_factory=dict)
    # Set where headers call `__name_12_8` for `name`: the release that first exports `name` too.
    plain_names_since: int = 0
    # Where an update of a release added types: a macro that came with them, to mark that release.
    late_markers: Mapping[int, str] = field(default_factory=dict)


# In the order of the public enumeration cudaload_library.
LIBRARIES = (
    Library(
        "cuda",
        ("cuda.h", "cudaProfiler.h", "cudaGL.h"),
        prefix="cu",
        result="CUresult",
        defines=("__CUDA_API_VERSION_INTERNAL",),
        dated=True,
        linux_headers=("cudaEGL.h", "cudaVDPAU.h"),
        windows_headers=("cudaD3D9.h", "cudaD3D10.h", "cudaD3D11.h"),
    ),
    Library(
        "nvcuvid",
        ("cuda.h", "dynlink_nvcuvid.h"),
        prefix="cuvid",
        result="CUresult",
        defines=("__CUVID_INTERNAL",),
        typedef_prefix="t",
        aliases={
            "cuvidMapVideoFrame": "cuvidMapVideoFrame64",
            "cuvidUnmapVideoFrame": "cuvidUnmapVideoFrame64",
        },
    ),
    Library("nvenc", ("nvEncodeAPI.h",), prefix="NvEncodeAPI", result="NVENCSTATUS"),
    Library(
        "nvml",
        ("nvml.h",),
        prefix="nvml",
        result="nvmlReturn_t",
        defines=("NVML_NO_UNVERSIONED_FUNC_DEFS",),
        separate=True,
        undeclared={
            "nvmlGetBlacklistDeviceCount": "nvmlGetExcludedDeviceCount",
            "nvmlGetBlacklistDeviceInfoByIndex": "nvmlGetExcludedDeviceInfoByIndex",
            "nvmlInternalGetExportTable": None,
        },
        late_markers={13020: "NVML_FI_DEV_REMAPPED_ROWS_COR_INACTIVE"},
    ),
    Library(
        "nvrtc",
        ("nvrtc.h",),
        prefix="nvrtc",
        result="nvrtcResult",
        separate=True,
        undeclared={"__nvrtcCPEx": None, "__nvrtcNvvmHandle": None},
    ),
    Library(
        "nvjitlink",
        ("nvJitLink.h",),
        prefix="nvJitLink",
        result="nvJitLinkResult",
        separate=True,
        undeclared={"__nvJitLinkAPI": None},
        plain_names_since=12030,
    ),
)
