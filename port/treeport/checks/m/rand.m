function varargout = rand(varargin)
% RAND, but giving the draws that TREEPORT_FOLDS queued, so that Octave and Python share them.
global treeport_draws
[varargout{1:nargout}] = builtin('rand', varargin{:});
if ~isempty(treeport_draws) && ~any(cellfun(@ischar, varargin))
    count = numel(varargout{1});
    varargout{1}(:) = treeport_draws(1:count);
    treeport_draws(1:count) = [];
end
end
