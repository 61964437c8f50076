function [Learners, Weights, final_hyp] = RealAdaBoost(WeakLrn, Data, Labels, Max_Iter, varargin)
% REALADABOOST  Real AdaBoost (Schapire and Singer 1999).
% DATA has a column per sample and LABELS is a row of -1 and 1. To continue an earlier run,
% add OldW, OldLrn and optionally final_hyp.
[Learners, Weights, final_hyp] = boost(@rule, WeakLrn, Data, Labels, Max_Iter, varargin{:});
end

function [alpha, keep] = rule(pos, neg, ~, ~)
alpha = 0.5 * log((pos + eps) / (neg + eps));
keep = true;
end
