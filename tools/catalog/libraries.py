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
)
