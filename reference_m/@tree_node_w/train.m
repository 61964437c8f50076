function leaves = train(node, dataset, labels, weights)
% TRAIN  Grow a tree of up to max_split splits, best leaf first, and return its leaves.
% DATASET has a column per sample; LABELS (-1 or 1) and WEIGHTS are rows.
[left, right] = do_learn_nu(node, dataset, labels, weights);
leaves = {left, right};
[left_error, left_is_void] = weigh(left, dataset, labels, weights);
[right_error, right_is_void] = weigh(right, dataset, labels, weights);
if left_is_void || right_is_void
    return;
end
if left_error <= right_error
    leaves = {right, left};
end

gains = [];
children = {};
for split = 2:node.max_split
    for i = numel(gains) + 1:numel(leaves)
        [gains(i), children{i}] = propose(node, leaves{i}, dataset, labels, weights);
    end
    [gain, best] = max(gains);
    if gain == 0
        break;
    end
    leaves = [leaves([1:best - 1, best + 1:end]), children{best}];
    gains(best) = [];
    children(best) = [];
end
end

function [gain, children] = propose(node, leaf, dataset, labels, weights)
inside = calc_output(leaf, dataset) == 1;
[left, right, split_error] = do_learn_nu(node, dataset(:, inside), labels(inside), weights(inside), leaf);
children = {left, right};
[~, left_is_void] = weigh(left, dataset, labels, weights);
[~, right_is_void] = weigh(right, dataset, labels, weights);
if left_is_void || right_is_void
    gain = 0;
else
    gain = weigh(leaf, dataset, labels, weights) - split_error;
end
end

function [leaf_error, is_void] = weigh(leaf, dataset, labels, weights)
inside = calc_output(leaf, dataset) == 1;
pos = sum(weights(inside & labels == 1));
neg = sum(weights(inside & labels == -1));
leaf_error = min(pos, neg);
is_void = pos == 0 && neg == 0;
end
