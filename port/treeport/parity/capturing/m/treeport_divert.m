function inputs = treeport_divert(name, inputs)
% The INPUTS of the function NAME, with a file's name changed if the file has a private copy.
% Writing makes such a copy.
at = 1;
purpose = 'read';
switch name
    case {'load', 'save'}
        inputs(strcmp(inputs, '-v7.3') | strcmp(inputs, '-nocompression')) = [];  % Octave lacks them.
        [inputs, at] = find_file_name(name, inputs);
        if strcmp(name, 'save')
            purpose = builtin('merge', any(strcmp(inputs, '-append')), 'change', 'write');
        end
    case 'fopen'
        if numel(inputs) > 1 && ischar(inputs{2}) && any(ismember(inputs{2}, 'wWaA+'))
            purpose = {'write', 'append', 'change'}{find([lower(inputs{2}(1)) == 'wa', true], 1)};
        elseif isscalar(inputs) && strcmp(inputs{1}, 'all')
            at = [];
        end
    case 'diary'
        [is_on, file] = builtin('diary');
        if all(strcmp(inputs, 'on')) && ~(is_on && isempty(inputs))
            inputs = {file};  % It is named, so that it gets a copy.
        end
        [at, purpose] = deal(find(~strcmp(inputs, 'off')), 'append');
    case 'imwrite'
        at = find(cellfun('isclass', inputs, 'char'), 1);
        purpose = 'change';
    case 'audiowrite'
        purpose = 'write';
    case {'exist', 'stat', 'lstat', 'canonicalize_file_name'}
        purpose = 'look';
        if strcmp(name, 'exist') && (any(ismember(inputs(2:end), {'var', 'builtin', 'class'})) || (isscalar(inputs) && isvarname(inputs{1})))
            at = [];
        end
    case '__mkdir__'
        [inputs, purpose] = deal({fullfile(inputs{:})}, 'mkdir');
    case 'is_same_file'
        [at, purpose] = deal(1:2, 'look');
    case {'cd', 'chdir'}
        purpose = 'look';
        treeport_full_path();
    case {'path', 'rmpath'}
        [inputs, at] = deal(keeping_own_folders(name, inputs), []);
end
for i = reshape(at(at <= numel(inputs)), 1, [])
    if ischar(inputs{i}) && isrow(inputs{i})
        inputs{i} = treeport_private_file(inputs{i}, purpose);
    end
end
end

function inputs = keeping_own_folders(name, inputs)
% The stand-ins must stay on the path, after the user's folders and before Octave's.
if ~isempty(inputs)
    own = {fileparts(mfilename('fullpath')), fileparts(which('treeport_serve'))};
    folders = setdiff(ostrsplit(strjoin(inputs, pathsep()), pathsep()), own, 'stable');
    if strcmp(name, 'path')
        first = find([ismember(folders, ostrsplit(__pathorig__(), pathsep())), true], 1);
        folders = [folders(1:first - 1), own, folders(first:end)];
    end
    inputs = {strjoin(folders, pathsep())};
end
end

function [inputs, at] = find_file_name(name, inputs)
% MATLAB's SAVE adds ".mat" to a name that has no ending, and its LOAD looks for that.
is_option = strncmp(inputs, '-', 1);
is_option(find(strcmp(inputs(1:end - 1), '-struct')) + 1) = true;
at = find(~is_option, 1);
if isempty(at) && ~any(strcmp(inputs, '-'))
    inputs = [{'matlab.mat'}, inputs];
    at = 1;
elseif any(strcmp(inputs, '-'))
    at = [];
elseif ischar(inputs{at})
    [~, ~, ending] = fileparts(inputs{at});
    with_ending = [inputs{at} '.mat'];
    if isempty(ending) && strcmp(name, 'save') && ~any(strcmp(inputs, '-ascii'))
        inputs{at} = with_ending;
    elseif isempty(ending) && builtin('exist', treeport_private_file(with_ending, 'look'), 'file')
        inputs{at} = with_ending;
    end
end
end
