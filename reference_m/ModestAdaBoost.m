function [Learners, Weights, final_hyp] = ModestAdaBoost(WeakLrn, Data, Labels, Max_Iter, varargin)
% MODESTADABOOST  Modest AdaBoost (Vezhnevets and Vezhnevets 2005).
% DATA has a column per sample and LABELS is a row of -1 and 1. To continue an earlier run,
% add OldW, OldLrn and optionally final_hyp.
[Learners, Weights, final_hyp] = boost(@rule, WeakLrn, Data, Labels, Max_Iter, varargin{:});
end

function [alpha, keep] = rule(pos, neg, inverse_pos, inverse_neg)
alpha = pos * (1 - inverse_pos) - neg * (1 - inverse_neg);
keep = sign(alpha) == sign(pos - neg);
end
