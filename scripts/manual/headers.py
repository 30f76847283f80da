"""The C++ reference, from the headers' `///` comments.

A `///` comment makes public the declarations under it, up to the next blank line or comment. A trailing
`///<` does so for one member. A header's opening comment is shown too, if it is written with `///`.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

PARSER = Parser(Language(tree_sitter_cpp.language()))
# The grammar knows no macros, so their uses are parsed as spaces.
MACRO = re.compile(rb"(?m)^ *#.*(?:\\\n.*)*|(\bBPLG_[A-Z_]+(?:\(.*\)$)?)")
SCOPES = {"namespace_definition", "declaration_list", "preproc_if", "preproc_elif", "preproc_else"}
CLASSES = {"class_specifier", "struct_specifier", "union_specifier"}
NAMES = {"identifier", "field_identifier", "type_identifier", "operator_name"}

# What a caller need not read: constraints, attributes, and values in terms of private names.
NOISE = [
    (r",\s+class = .*>$", ">"),
    (r"\[\[maybe_unused]] |^inline (?!constexpr)", ""),
    (
        r"^((?:using|static constexpr|inline constexpr) [^=]*=)\s+.*::.*(?<!\.\.\.\))\Z",
        r"\1 /* unspecified */",
    ),
]


@dataclass
class Group:
    """Declarations, and the lines of the comment that they share."""

    comment: list[str]
    nodes: list[Node] = field(default_factory=list)


class Entry(NamedTuple):
    place: int
    title: str
    text: str


def markdown(comment: list[str]) -> str:
    """An indented paragraph is a formula or an example."""
    paragraphs = "\n".join(line[4:] for line in comment).split("\n\n")
    return "\n\n".join(f"```text\n{textwrap.dedent(p)}\n```" if p[0] == " " else p for p in paragraphs)


def declared(node: Node) -> Node:
    """What a template declares, or the class that a member is."""
    if node.type == "template_declaration":
        return declared(node.named_children[-1])
    inner = node.child_by_field_name("type")
    return inner if inner and inner.type in CLASSES else node


class Header:
    def __init__(self, path: Path) -> None:
        self.source = path.read_bytes()
        parsed = MACRO.sub(lambda found: b" " * len(found[0]) if found[1] else found[0], self.source)
        self.root = PARSER.parse(parsed).root_node

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode()

    def groups(self, scope: Node) -> list[Group]:
        found: list[Group] = []
        is_open, last, last_row = False, scope, -2
        for node in scope.named_children:
            text, gap = self.text(node), node.start_point.row - last_row
            if node.type == "comment" and gap == 0:
                if text.startswith("///<") and not is_open:
                    found.append(Group([], [last]))
            elif node.type == "comment" and text.startswith("///"):
                if not is_open or gap > 1 or found[-1].nodes:
                    found.append(Group([]))
                found[-1].comment.append(text)
                is_open = True
            elif node.type == "comment" or node.type in SCOPES or gap > 1:
                is_open = False
            elif is_open:
                found[-1].nodes.append(node)
            last, last_row = node, node.start_point.row + text.rstrip().count("\n")
        return found

    def entries(self, scope: Node, prefix: str = "") -> Iterator[Entry]:
        for group in self.groups(scope):
            if group.nodes[0].type == "preproc_call":  # the header's #pragma once
                yield Entry(0, "", markdown(group.comment))
                continue
            names = list(dict.fromkeys(map(self.name, group.nodes)))
            names = [name for name in names if not name.startswith("plan_")] or names
            code = "\n".join(map(self.signature, group.nodes))
            title = ", ".join(f"`{prefix}{name}`" for name in names)
            yield Entry(group.nodes[0].start_byte, title, f"```cpp\n{code}\n```\n\n{markdown(group.comment)}")
        for inner in scope.named_children:
            if inner.type in SCOPES:
                name = inner.child_by_field_name("name")
                is_reference = name is not None and self.text(name).endswith("reference")
                yield from self.entries(inner, "reference::" if is_reference else prefix)

    def name(self, node: Node) -> str:
        node = declared(node)
        while node.type not in NAMES:
            inner = node.child_by_field_name("name") or node.child_by_field_name("declarator")
            node = inner or node.named_children[0]
        return self.text(node)

    def signature(self, node: Node) -> str:
        """The declaration as it is written, without bodies, private members and constraints."""
        if node.type == "preproc_def":
            return f"#define {self.name(node)}"
        inner = declared(node)
        body = inner.child_by_field_name("body")
        hidden = [child for child in inner.children if child.type == "field_initializer_list"]
        if inner.type == "friend_declaration":
            body = inner.named_children[-1].child_by_field_name("body")
        end = node.end_byte
        if body and inner.type != "enum_specifier":
            end = min(child.start_byte for child in [body, *hidden])
        start = self.source.rfind(b"\n", 0, node.start_byte) + 1
        code = textwrap.dedent(re.sub(r" *// NOLINT.*", "", self.source[start:end].decode())).rstrip("; \n")
        for pattern, replacement in NOISE:
            code = re.sub(pattern, replacement, code, flags=re.M)
        if body and inner.type in CLASSES and (members := self.members(body)):
            code += " {\n" + " public:\n" * (inner.type == "class_specifier")
            code += textwrap.indent(members, "  ") + "\n}"
        after = self.source[node.end_byte : self.source.index(b"\n", node.end_byte)].decode()
        remark = re.search(r"//(?:/<)? (?!NOLINT)(.*)", after)
        return f"{code};  // {remark[1]}" if remark else f"{code};"

    def members(self, body: Node) -> str:
        return "\n".join(
            "\n" * bool(group.comment)
            + "\n".join([*(line[1:] for line in group.comment), *map(self.signature, group.nodes)])
            for group in self.groups(body)
        ).strip()


def reference(path: Path) -> list[str]:
    """The paragraphs for one header. Overloads share a heading."""
    header = Header(path)
    paragraphs = []
    for title, entries in groupby(sorted(header.entries(header.root)), lambda entry: entry.title):
        paragraphs += [f"### {title}"] * bool(title) + [entry.text for entry in entries]
    return paragraphs
