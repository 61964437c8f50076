function words = treeport_variables_only(words)
% The WORDS of a CLEAR, changed to leave functions alone. A port cannot be told of a CLEAR, so
% the persistent variables must carry on as its own do.
if any(ismember(words, {'all', '-all', '-a', 'classes', '-classes', '-c'}))
    builtin('clear', '-global');
    words = {'-variables'};
elseif any(ismember(words, {'functions', '-functions', '-f'}))
    words = {'-variables', 'treeport_nothing'};
elseif isempty(words) || (words{1}(1) ~= '-' && ~any(strcmp(words{1}, {'global', 'variables'})))
    words = [{'-variables'}, words];
end
end
