function cv = Initialize(cv, Data, Labels)
% INITIALIZE  Deal the columns of DATA into folds: the first to one fold each, the rest at random.
for i = 1:size(Data, 2)
    fold = floor(rand() * (cv.folds - eps) + 1);
    if i <= cv.folds
        fold = i;
    end
    cv.data{fold} = [Data(:, i), cv.data{fold}];
    cv.labels{fold} = [Labels(i), cv.labels{fold}];
end
end
