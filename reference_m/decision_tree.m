function tree = decision_tree(X, Y, labels)
% DECISION_TREE  The published ID3, defect included. For real work use DECISION_TREE_FIXED.
% X has a row per sample, Y is the column of classes and LABELS is a cell of column names.
if length(unique(Y)) == 1
    tree = leaf(Y(1));
    return;
end
if isempty(labels)
    tree = leaf(mode(Y));
    return;
end

best = 0;
best_gain = -Inf;
for column = 1:size(X, 2)
    gain = information_gain(X(:, column), Y);
    if gain > best_gain
        best = column;
        best_gain = gain;
    end
end

% The defect: the name goes but its column stays, so deeper nodes get a wrong name or none.
tree = struct('op', {labels{best}}, 'kids', {{}});
labels(best) = [];
feature = X(:, best);
for value = unique(feature)'
    in_branch = feature == value;
    if isempty(X(in_branch, :))
        % Only a NaN gets here. The empty cell makes this a 0x0 struct, not a leaf.
        tree.kids{end + 1} = struct('op', '', 'kids', {}, 'class', mode(Y));
    else
        tree.kids{end + 1} = decision_tree(X(in_branch, :), Y(in_branch), labels);
    end
end
end

function tree = leaf(answer)
tree = struct('op', '', 'kids', {{}}, 'class', {answer});
end
