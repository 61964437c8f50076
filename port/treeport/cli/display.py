"""Any model as text or as a picture."""

from pathlib import Path

from treeport.cli.console import note
from treeport.errors import InputError
from treeport.files.atomic import check_writable, write_text
from treeport.files.saved import Saved, kind_of
from treeport.views.committees import committee_text
from treeport.views.tree_text import tree_dot, tree_text

_BOOSTED = ("boost", "committee")


def model_text(saved: Saved, depth: int | None, rules: int) -> str:
    if kind_of(saved.model) in _BOOSTED:
        return committee_text(saved.model, rules, labels=saved.labels)
    return tree_text(saved.model, depth, labels=saved.labels)


def check_picture_path(path: Path, is_tree: bool, *inputs: Path | None) -> None:
    from treeport.views.picture import FORMATS

    formats = (*FORMATS, ".dot") if is_tree else FORMATS
    check_writable(path, *inputs)
    if path.suffix.lower() not in formats:
        raise InputError(f"{path}: this picture's name must end in {', '.join(formats)}")


def save_picture(saved: Saved, path: Path, depth: int | None, *inputs: Path | None) -> None:
    from treeport.views.charts import plot_features
    from treeport.views.tree_picture import plot_tree

    is_tree = kind_of(saved.model) not in _BOOSTED
    check_picture_path(path, is_tree, *inputs)
    if not is_tree:
        plot_features(saved.model).save(path)
    elif path.suffix.lower() == ".dot":
        write_text(path, tree_dot(saved.model, depth, labels=saved.labels))
    else:
        plot_tree(saved.model, depth, labels=saved.labels).save(path)
    note(f"wrote {path}")
