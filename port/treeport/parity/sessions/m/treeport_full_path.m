function treeport_full_path()
% Name the folders on Octave's path in full, as MATLAB does. Octave would lose `lib` after a CD.
folders = ostrsplit(builtin('path'), pathsep());
is_relative = ~cellfun(@is_absolute_filename, folders) & ~strcmp(folders, '.');
if any(is_relative)
    folders(is_relative) = cellfun(@make_absolute_filename, folders(is_relative), 'UniformOutput', false);
    builtin('path', strjoin(folders, pathsep()));
end
end
