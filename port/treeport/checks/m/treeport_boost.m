function [rows, Weights, final_hyp] = treeport_boost(booster, max_split, Data, Labels, stints, give_scores)
% Run BOOSTER for stints(1) rounds, then resume it for each further stint, with seven arguments
% or six. Each learner comes back as its row of conditions.
node = tree_node_w(max_split);
[Learners, Weights, final_hyp] = feval(booster, node, Data, Labels, stints(1));
for rounds = reshape(stints(2:end), 1, [])
    old = {Weights, Learners, final_hyp};
    [Learners, Weights, final_hyp] = feval(booster, node, Data, Labels, rounds, old{1:2 + give_scores});
end
rows = {};
for i = 1:numel(Learners)
    rows{i} = get_dim_and_tr(Learners{i});
end
end
