"""A tree as indented text, and as Graphviz source."""

from typing import Any

from treeport.views.model_outlines import outline
from treeport.views.outline import cut_off, in_reading_order

MOST_LEAVES = 400


def tree_text(model: Any, depth: int | None = None, *, labels: list[str] | None = None) -> str:
    """One line a node, with its branch value and class counts.

    A huge tree is cut off unless `depth` says where. `labels` respell an estimator's classes.
    """
    root, remark = cut_off(outline(model, labels), depth, MOST_LEAVES)
    lines, pending = [], [(root, "", "")]
    while pending:
        item, joint, margin = pending.pop()
        branch = f"{item.branch} → " if joint else ""
        detail = f"  [{item.detail}]" if item.detail else ""
        lines.append(f"{joint}{branch}{item.title}{detail}")
        for place, kid in enumerate(reversed(item.kids)):
            corner, rail = ("├─ ", "│  ") if place else ("└─ ", "   ")
            pending.append((kid, margin + corner, margin + rail))
    return "\n".join([*lines, remark] if remark else lines)


def tree_dot(model: Any, depth: int | None = None, *, labels: list[str] | None = None) -> str:
    """The tree in Graphviz's DOT language. The arguments are `tree_text`'s."""
    root, remark = cut_off(outline(model, labels), depth, MOST_LEAVES)
    items = [item for item, _ in in_reading_order(root)]
    number = {id(item): index for index, item in enumerate(items)}
    lines = ["digraph tree {", "  rankdir=LR;", "  node [shape=box];"]
    if remark:
        lines.append(f"  label={_dot_text(remark)};")
    for index, item in enumerate(items):
        style = ", style=rounded" if item.is_leaf else ""
        lines.append(f"  n{index} [label={_dot_text(item.title, item.detail)}{style}];")
        lines += [
            f"  n{index} -> n{number[id(kid)]} [label={_dot_text(kid.branch)}];"
            for kid in item.kids
        ]
    return "\n".join([*lines, "}", ""])


def _dot_text(*lines: str) -> str:
    # Graphviz expands \N and the like, and HTML entities, even inside quotes.
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(line.translate(escapes) for line in lines if line) + '"'
