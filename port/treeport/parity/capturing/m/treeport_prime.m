function treeport_prime(given, given_folder)
% Have Octave load the stand-ins of functions in a +package. It keeps them until the path changes,
% and would then prefer a package in the current folder. The first call gives their names and
% folder. A stand-in gives its name when it is loaded, which later means that it was passed over.
persistent names folder is_first
mlock();
if nargin == 1 && ~is_first
    treeport_stop(['its path or its folder hid calls of ' given '; --start-in another folder may help']);
elseif nargin == 2
    [names, folder, is_first] = deal(given, given_folder, true);
end
if nargin ~= 1 && ~isempty(names)
    home = pwd();
    builtin('cd', treeport_sandbox());
    builtin('addpath', folder);
    cellfun(@(name) feval(name), names(~cellfun(@mislocked, names)));
    builtin('cd', home);
    is_first = false;
end
end
