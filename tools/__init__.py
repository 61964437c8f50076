"""Scripts for working on treeport."""
