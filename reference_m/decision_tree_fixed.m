function tree = decision_tree_fixed(X, Y, labels)
% DECISION_TREE_FIXED  ID3 as its article describes it: the tree that treeport learns.
% X is numeric with a row per sample, Y holds the numeric classes and LABELS is a cell of
% column names. NaN in X is one more value, with the last branch. It needs ENTROPY and
% INFORMATION_GAIN.
%
% A leaf has op = '', kids = {} and its class. An inner node has its column's name in op and
% its number in dim, a cell of branch values beside kids, and its majority class.
Y = double(Y(:));
if isempty(Y) || any(isnan(Y)) || size(X, 1) ~= numel(Y)
    error('treeport:input', 'Y must hold a class, not NaN, for each row of X.');
end
if numel(labels) ~= size(X, 2)
    error('treeport:input', 'LABELS must hold a name for each column of X.');
end

codes = zeros(size(X));
values = cell(1, size(X, 2));
for column = 1:size(X, 2)
    feature = double(X(:, column));
    feature(feature == 0) = 0;  % -0 and 0 are one value
    known = ~isnan(feature);
    [distinct, ~, codes(known, column)] = unique(feature(known));
    codes(~known, column) = numel(distinct) + 1;
    values{column} = [distinct(:); NaN];
end
tree = grow(codes, Y, 1:size(X, 2), labels, values);
end

function tree = grow(codes, Y, unused, labels, values)
tree = struct('op', '', 'kids', {{}}, 'class', Y(find(Y == mode(Y), 1)));
if all(Y == Y(1)) || isempty(unused)
    return;
end

[~, best] = max(arrayfun(@(column) information_gain(codes(:, column), Y), unused));
dim = unused(best);
unused(best) = [];
tree.op = labels{dim};
tree.dim = dim;
tree.values = {};
for code = unique(codes(:, dim))'
    in_branch = codes(:, dim) == code;
    tree.kids{end + 1} = grow(codes(in_branch, :), Y(in_branch), unused, labels, values);
    tree.values{end + 1} = values{dim}(code);
end
end
