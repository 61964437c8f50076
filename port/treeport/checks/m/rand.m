function u = rand(varargin)
% RAND, but giving the draws that TREEPORT_FOLDS queued, so that Octave and Python share them.
global treeport_draws
u = builtin('rand', varargin{:});
if ~isempty(treeport_draws)
    u(:) = treeport_draws(1:numel(u));
    treeport_draws(1:numel(u)) = [];
end
end
