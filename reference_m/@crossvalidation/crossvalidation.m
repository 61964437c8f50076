function cv = crossvalidation(folds)
% CROSSVALIDATION  An empty split into FOLDS folds, for INITIALIZE to fill.
if folds < 2
    error('treeport:input', 'There must be at least 2 folds.');
end
fields = struct('folds', folds, 'data', {cell(1, folds)}, 'labels', {cell(1, folds)});
cv = class(fields, 'crossvalidation');
end
