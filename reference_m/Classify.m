function scores = Classify(Learners, Weights, Data)
% CLASSIFY  The score of each column of DATA. Its sign is the class.
scores = zeros(1, size(Data, 2));
for i = 1:numel(Weights)
    scores = scores + calc_output(Learners{i}, Data) * Weights(i);
end
end
