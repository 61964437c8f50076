function bits = entropy(label)
% ENTROPY  Entropy, in bits, of a column of class labels.
bits = 0;
for each_class = unique(label)'
    share = sum(label == each_class) / length(label);
    bits = bits - share * log2(share);
end
end
