"""The Python reference, from the package's signatures and docstrings. It needs no build."""

import textwrap
from pathlib import Path

import griffe


def signature(function: griffe.Function, name: str) -> str:
    """As a caller writes it: with its defaults, and without annotations."""
    words: list[str] = []
    for parameter in function.parameters:
        stars = {griffe.ParameterKind.var_positional: "*", griffe.ParameterKind.var_keyword: "**"}
        if parameter.kind in stars:
            words.append(stars[parameter.kind] + parameter.name)
            continue
        if parameter.kind == griffe.ParameterKind.keyword_only and not any(w[0] == "*" for w in words):
            words.append("*")
        if parameter.name != "self":
            words.append(parameter.name + ("" if parameter.default is None else f"={parameter.default}"))
    return textwrap.fill(f"{name}({', '.join(words)})", 96, subsequent_indent=" " * (len(name) + 1))


def is_constructed(member: griffe.Object) -> bool:
    """Whether users call the class itself. No function makes an operator or a network for them."""
    return member.module.name in ("networks", "operator")


def constructor(member: griffe.Class, name: str) -> str:
    if found := member.all_members.get("__init__"):
        return signature(found.final_target if found.is_alias else found, name)  # type: ignore[arg-type,union-attr]
    fields = (x.name if x.value is None else f"{x.name}={x.value}" for x in member.attributes.values())
    return f"{name}({', '.join(fields)})"


def entry(member: griffe.Object, name: str, depth: int = 3) -> list[str]:
    if not member.docstring:
        raise SystemExit(f"{name} is public, but has no docstring")
    if isinstance(member, griffe.Function):
        code = signature(member, name)
    elif isinstance(member, griffe.Attribute):
        code = name
    elif is_constructed(member):
        assert isinstance(member, griffe.Class), name
        code = constructor(member, name)
    else:
        assert isinstance(member, griffe.Class), name
        code = f"class {name}({', '.join(map(str, member.bases))})".removesuffix("()")
    title = name.removeprefix("bplg.")
    paragraphs = [f"{'#' * depth} `{title}`", f"```python\n{code}\n```", member.docstring.value]
    for method in member.functions.values():
        if not method.is_private and method.name != "__init__" and method.docstring:
            paragraphs += entry(method, f"{name}.{method.name}", depth + 1)
    return paragraphs


def reference(source: Path) -> list[str]:
    """The paragraphs for all that the package and its public modules list in `__all__`."""
    package = griffe.load("bplg", search_paths=[source], allow_inspection=False)
    assert isinstance(package, griffe.Module)
    paragraphs: list[str] = []
    modules = [package]
    for module in modules:
        assert module.docstring and module.exports, module.path
        paragraphs += [f"## `{module.path}`", module.docstring.value]
        for name in map(str, module.exports):
            member = module[name]
            member = member.final_target if member.is_alias else member
            if isinstance(member, griffe.Module):
                modules.append(member)
            elif name != "__version__":
                paragraphs += entry(member, f"{module.path}.{name}")
    return paragraphs
