function counts = treeport_watch(name, file, globals, most, wants_methods)
% Begin to watch the function in FILE. Return its numbers of inputs and outputs, and whether it
% can have methods as stand-ins. BUILTIN reaches it past those, unless a built-in has its name.
[folder, stem] = fileparts(file);
if ~strcmp(file_in_loadpath([stem '.m']), file)
    home = builtin('cd', folder);
    tidy = onCleanup(@() builtin('cd', home));
end
counts = [nargin(stem), nargout(stem), wants_methods && ~builtin('exist', name, 'builtin')];
counts(3) &= strcmp(name, stem);
handle = str2func(stem);
treeport_capture(struct('name', name, 'file', file, 'handle', handle, 'has_methods', counts(3), ...
                        'globals', {globals}, 'most', most, 'made', 0, 'entered', 0, ...
                        'is_running', false, 'surroundings', {{'', ''}}, 'values', {{}}, 'places', []));
end
