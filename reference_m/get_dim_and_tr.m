function row = get_dim_and_tr(tree_node)
% GET_DIM_AND_TR  A node's conditions from the root down: dim, threshold, -1 for < or 1 for >.
row = [];
if ~isempty(tree_node.parent)
    row = get_dim_and_tr(tree_node.parent);
end
if ~isempty(tree_node.right_constrain)
    row = [row, tree_node.dim, tree_node.right_constrain, -1];
end
if ~isempty(tree_node.left_constrain)
    row = [row, tree_node.dim, tree_node.left_constrain, 1];
end
end
