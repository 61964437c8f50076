function rows = treeport_train(max_split, dataset, labels, weights)
% The leaves of TRAIN, each as its row of conditions.
leaves = train(tree_node_w(max_split), dataset, labels, weights);
rows = cellfun(@(leaf) get_dim_and_tr(leaf), leaves(:)', 'UniformOutput', false);
end
