function found = treeport_enter(folder, globals, name)
% Stand where a call of NAME was made, with its GLOBALS. Return the file that it runs there.
folder = treeport_private_file(folder, 'look');
if ~builtin('is_same_file', folder, '.')  % Each CD has Octave look through its whole path.
    builtin('cd', folder);
end
treeport_set_globals(globals);
found = file_in_loadpath([regexprep(name, '(\w+)\.', '+$1/') '.m']);
end
