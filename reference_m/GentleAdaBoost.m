function [Learners, Weights, final_hyp] = GentleAdaBoost(WeakLrn, Data, Labels, Max_Iter, varargin)
% GENTLEADABOOST  Gentle AdaBoost (Friedman, Hastie and Tibshirani 2000).
% DATA has a column per sample and LABELS is a row of -1 and 1. To continue an earlier run,
% add OldW, OldLrn and optionally final_hyp.
[Learners, Weights, final_hyp] = boost(@rule, WeakLrn, Data, Labels, Max_Iter, varargin{:});
end

function [alpha, keep] = rule(pos, neg, ~, ~)
alpha = (pos - neg) / (pos + neg);
keep = true;
end
