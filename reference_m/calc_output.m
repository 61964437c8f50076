function y = calc_output(tree_node, XData)
% CALC_OUTPUT  1 for each column of XDATA that meets a node's and its ancestors' conditions.
% Kept from the toolbox: a NaN or Inf in a tested feature gives NaN.
x = XData(tree_node.dim, :);
y = 1 + 0 * x;
if ~isempty(tree_node.right_constrain)
    y = y .* (x < tree_node.right_constrain);
end
if ~isempty(tree_node.left_constrain)
    y = y .* (x > tree_node.left_constrain);
end
if ~isempty(tree_node.parent)
    y = y .* calc_output(tree_node.parent, XData);
end
end
