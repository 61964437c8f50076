function [left, right, split_error] = do_learn_nu(node, dataset, labels, weights, papa)
% DO_LEARN_NU  The plain function of this name, on objects.
[below, above, split_error] = do_learn_nu(struct(node), dataset, labels, weights);
if nargin > 4
    node.parent = papa;
end
node.dim = below.dim;
left = node;
left.right_constrain = below.right_constrain;
right = node;
right.left_constrain = above.left_constrain;
end
