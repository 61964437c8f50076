function result = treeport_note(name, inputs)
% Keep a note of each call of a function that reaches for files. watchers.py reads them.
%   treeport_note(NAME, INPUTS) adds a note.
%   treeport_note() returns the notes so far, and forgets them.
persistent notes = {};
mlock();
if nargin == 0
    result = notes;
    notes = {};
else
    is_about_octave = strcmp(name, 'exist') && any(strcmp(inputs, 'builtin'));
    if ~is_about_octave && ~any(strcmp({dbstack().name}, 'pkg'))  % Packages are part of the installation.
        notes{end + 1} = [{name, pwd()}, inputs(cellfun('isclass', inputs, 'char'))];
        if ~isempty(inputs) && any(strcmp(name, {'addpath', 'path', 'cd', 'chdir', 'source'}))
            __profiler_enable__(true);  % Python has not yet looked at the code that is there.
        end
    end
end
end
