function [Data, Labels] = CatFold(cv, Data, Labels, n)
% CATFOLD  DATA and LABELS, which may be empty, with fold N appended.
[fold_data, fold_labels] = GetFold(cv, n);
Data = [Data, fold_data];
Labels = [Labels, fold_labels];
end
