"""The catalog's rows, and the rules that derive them from what the headers declare."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any

from .libraries import Library


class CatalogError(Exception):
    """The headers break a rule that the catalog relies on."""


@dataclass(frozen=True)
class Type:
    declared: str  # As the header writes it.
    abi: str  # A type of src/catalogs/abi.hpp that is passed the same way, or void.
    portable: str  # A C type that needs no header but the library's main one.
    source: Any = field(default=None, compare=False)  # As libclang has it, if a header does.


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Type


@dataclass(frozen=True)
class Function:
    name: str
    result: Type
    parameters: tuple[Parameter, ...]

    @property
    def abi(self) -> tuple[str, ...]:
        """The result's type, and then each parameter's."""
        return (self.result.abi, *(parameter.type.abi for parameter in self.parameters))


@dataclass(frozen=True)
class Entry:
    symbol: str
    base: str
    since: int
    stream: str
    function: Function
    adopted: int = 0
    platform: str = "any"
    guard: str = ""  # The preprocessor's test for a header that has its types; empty if all do.


@dataclass(frozen=True)
class Alias:
    """From header version `adopted` on, `base` calls a function with another base name."""

    base: str
    adopted: int
    symbol: str


@dataclass(frozen=True)
class Catalog:
    """One library's entry points. An entry's position is its slot."""

    library: Library
    entries: list[Entry]
    aliases: list[Alias]
    macros: frozenset[str] = frozenset()  # The symbols that some header defines as macros.

    def returns_code(self, entry: Entry) -> bool:
        return entry.function.result.declared == self.library.result


def split_name(name: str) -> tuple[str, int, str]:
    """Splits cuMemcpy_v2_ptds into ("cuMemcpy", 2, "ptds"). No suffix is variant 1, "plain"."""
    match = re.fullmatch(r"(\w+?)(?:_v(\d+))?(?:_(ptds|ptsz))?", name)
    if match is None:
        raise CatalogError(f"{name!r} is not a symbol name")
    return match[1], int(match[2] or 1), match[3] or "plain"


def portable_as(symbol: Function, typedef: Function) -> Function:
    """A prototype's types change meaning between headers. Its typedef's, with suffixes, do not."""
    parameters = (
        Parameter(own.name, replace(own.type, portable=other.type.portable))
        for own, other in zip(symbol.parameters, typedef.parameters, strict=True)
    )
    return replace(symbol, parameters=tuple(parameters))


def pair_with_typedefs(symbols: Iterable[Function], typedefs: Iterable[Function]) -> list[Entry]:
    """Dates each symbol: a name's Nth variant has the Nth oldest of its PFN_ typedefs."""

    def families(functions: Iterable[Function]) -> dict[tuple[str, str], list[Function]]:
        found = defaultdict(list)
        for function in sorted(functions, key=lambda f: split_name(f.name)):
            base, _, stream = split_name(function.name)
            found[base, stream].append(function)
        return found

    declared, dated = families(symbols), families(typedefs)
    entries = []
    for base, stream in sorted(declared.keys() | dated.keys()):
        variants, versions = declared[base, stream], dated[base, stream]
        if len(variants) != len(versions):
            raise CatalogError(
                f"{base} ({stream}) has {len(variants)} symbols but {len(versions)} typedefs"
            )
        for symbol, typedef in zip(variants, versions, strict=True):
            if symbol.abi != typedef.abi:
                raise CatalogError(f"{symbol.name} and PFN_{typedef.name} have other types")
            since = split_name(typedef.name)[1]
            entries.append(Entry(symbol.name, base, since, stream, portable_as(symbol, typedef)))
    return entries


def adopt(
    entries: Sequence[Entry], meanings: Mapping[int, Mapping[str, str]]
) -> tuple[list[Entry], list[Alias]]:
    """Finds the header version from which a base name calls each variant.

    `meanings` gives, for each header version, what the preprocessor makes of each base name.
    Variants up to the one that the oldest header calls count as adopted when introduced.
    """
    by_symbol = {entry.symbol: entry for entry in entries}
    adopted: dict[tuple[str, int], int] = {}
    aliases: dict[tuple[str, str], Alias] = {}
    for version in sorted(meanings):
        for base, symbol in meanings[version].items():
            if by_symbol[symbol].base == base:
                adopted.setdefault((base, split_name(symbol)[1]), version)
            else:
                aliases.setdefault((base, symbol), Alias(base, version, symbol))

    def adoption(entry: Entry) -> int:
        variant = split_name(entry.symbol)[1]
        if variant <= split_name(meanings[min(meanings)][entry.base])[1]:
            return by_symbol[entry.symbol.removesuffix(f"_{entry.stream}")].since
        return adopted.get((entry.base, variant), 0)

    return [replace(entry, adopted=adoption(entry)) for entry in entries], list(aliases.values())


def oldest_with_types(function: Function, types: Mapping[int, Set[str]]) -> int:
    """The release from which every header has a function's types, or 0 if all have them."""
    spelled = " ".join(parameter.type.portable for parameter in function.parameters)
    needed = set(re.findall(r"\w+", spelled)) & types[max(types)]
    lacking = [version for version, names in types.items() if not needed <= names]
    return min(version for version in types if version > max(lacking)) if lacking else 0


def late_arrivals(entries: Iterable[Entry], names: Mapping[int, Set[str]]) -> dict[str, int]:
    """The symbols that a cuda.h lacks although their typedefs date them no later than it, and the
    release that first has each. Drivers side with the header.
    """
    late = {}
    for entry in entries:
        name = entry.symbol.removesuffix(f"_{entry.stream}")
        first = min((version for version in names if name in names[version]), default=0)
        if first > max(entry.since, min(names)):
            late[entry.symbol] = first
    return late


def table_order(catalogs: Iterable[Catalog], released: Sequence[str]) -> list[Entry]:
    """The members of the public table: the released ones in their places, and then the new ones."""
    by_symbol = {entry.symbol: entry for catalog in catalogs for entry in catalog.entries}
    if gone := [symbol for symbol in released if symbol not in by_symbol]:
        raise CatalogError(f"the headers no longer declare {', '.join(gone)}")
    return [by_symbol.pop(symbol) for symbol in released] + list(by_symbol.values())
