function gain = information_gain(feature, label)
% INFORMATION_GAIN  How far a split on every value of a column lowers the labels' entropy.
% Kept from the listing: a NaN equals nothing, so its rows count as perfectly pure.
before = entropy(label);
after = 0;
for value = unique(feature)'
    in_branch = feature == value;
    share = sum(in_branch) / length(feature);
    after = after + share * entropy(label(in_branch));
end
gain = before - after;
end
