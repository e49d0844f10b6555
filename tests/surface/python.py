"""The package's public modules, names and signatures. What NumPy lends is named at most, since it varies with NumPy."""

import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from inspect import Parameter
from pathlib import Path
from types import ModuleType
from typing import Any

import ndops

_FOLDER = Path(ndops.__file__).parent
# Only the package makes these.
_WITHOUT_CONSTRUCTOR = (ndops.CompiledFunction, ndops.CompiledGraph, ndops.GraphValue, ndops.ndarray, ndops.ufunc)
_UNCALLED = ("__del__", "__getattr__")
_STARS: dict[object, str] = {Parameter.VAR_POSITIONAL: "*", Parameter.VAR_KEYWORD: "**"}


def facts() -> Iterator[str]:
    for module in _modules(ndops):
        for name in _public_names(module):
            value, path = getattr(module, name), f"{module.__name__}.{name}".removeprefix("ndops.")
            if inspect.isclass(value) and _is_ours(value):
                yield from _class(path, value)
            else:
                # The ops' defaults are in their own record.
                yield from _member(path, value, with_defaults=module is not ndops.ops)


def _modules(package: ModuleType) -> Iterator[ModuleType]:
    yield package
    for found in pkgutil.iter_modules(vars(package).get("__path__", [])):
        is_library = found.name == "libndops"
        if not found.name.startswith("_") and not is_library:
            yield from _modules(importlib.import_module(f"{package.__name__}.{found.name}"))


def _public_names(module: ModuleType) -> set[str]:
    defined = {name for name, value in vars(module).items() if _is_ours(value) and not name.startswith("_")}
    return set(vars(module).get("__all__", defined)) | {"__version__"} & vars(module).keys()


def _is_ours(value: object) -> bool:
    return getattr(value, "__module__", "").partition(".")[0] == "ndops"


def _is_written_here(value: Any) -> bool:
    function = inspect.unwrap(getattr(value, "__func__", value))
    return inspect.isfunction(function) and Path(function.__code__.co_filename).is_relative_to(_FOLDER)


def _class(path: str, kind: type) -> Iterator[str]:
    base = next(each for each in kind.__mro__ if not _is_ours(each))
    yield f"{path}: class of {base.__name__}" + (f" {kind._fields}" if hasattr(kind, "_fields") else "")
    members = {name: value for each in reversed(kind.__mro__) if _is_ours(each) for name, value in vars(each).items()}
    members = dict.fromkeys(inspect.get_annotations(kind)) | members
    for name, value in members.items():
        is_protocol = name.endswith("__") and (_is_written_here(value) or isinstance(value, property))
        is_hidden = name in _UNCALLED or (name == "__init__" and kind in _WITHOUT_CONSTRUCTOR)
        if (is_protocol or not name.startswith("_")) and not is_hidden:
            yield from _member(f"{path}.{name}", getattr(value, "__func__", value), skipped=1)
            if isinstance(value, property) and value.fset:
                yield f"{path}.{name}: writable"


def _member(path: str, value: Any, *, skipped: int = 0, with_defaults: bool = True) -> Iterator[str]:
    # A protocol's signature is fixed by whoever calls it.
    is_protocol = path.endswith("__") and not path.endswith(("__init__", "__call__"))
    if is_protocol or not _is_written_here(value):
        return iter([path])
    return signature(path, value, skipped=skipped, with_defaults=with_defaults)


def signature(path: str, function: Any, *, skipped: int = 0, with_defaults: bool = True) -> Iterator[str]:
    """A line for the parameters that a call needs, and one for each that it may leave out."""
    needed = []
    for index, each in enumerate(list(inspect.signature(function).parameters.values())[skipped:]):
        # A name that no caller can use is no part of the surface.
        name = _STARS.get(each.kind, "_" if each.kind is Parameter.POSITIONAL_ONLY else each.name)
        is_named = each.kind in (Parameter.KEYWORD_ONLY, Parameter.VAR_KEYWORD)
        if each.default is Parameter.empty and each.kind not in _STARS:
            needed.append(name + "=" * is_named)
        else:
            default = f" = {_shown(each.default)}" if with_defaults and each.kind not in _STARS else ""
            yield f"{path} {'keyword' if is_named else f'option {index}'}: {name}{default}"
    yield f"{path}({', '.join(needed)})"


def _shown(default: object) -> str:
    if inspect.isclass(default):
        return default.__name__
    return "(not given)" if repr(default).startswith("<") else repr(default)
