function treeport_set_up(script)
% Run the user's set-up SCRIPT in its own folder. Octave gives it the base workspace.
home = pwd();
builtin('cd', fileparts(script));
tidy = onCleanup(@() builtin('cd', home));
if exist('OCTAVE_VERSION', 'builtin')
    source(script, 'base');
    treeport_full_path();
else
    treeport_feval('run', script);
end
end
