function result = treeport_folds(last_step, folds, Data, Labels, n, ~, draws)
% Go through the cross-validation calls up to LAST_STEP, with RAND giving DRAWS.
global treeport_draws
cv = crossvalidation(folds);
result = {};
if strcmp(last_step, 'crossvalidation')
    return;
end
treeport_draws = draws;
cv = Initialize(cv, Data, Labels);
treeport_draws = [];
switch last_step
    case 'Initialize'
        for fold = 1:folds
            [result{2 * fold - 1:2 * fold}] = GetFold(cv, fold);
        end
    case 'GetFold'
        [result{1:2}] = GetFold(cv, n);
    case 'CatFold'
        [result{1:2}] = CatFold(cv, [], [], 1);
        [result{1:2}] = CatFold(cv, result{:}, n);
end
end
