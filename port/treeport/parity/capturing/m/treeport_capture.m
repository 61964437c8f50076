function results = treeport_capture(number, count, inputs)
% Call the watched function NUMBER for COUNT outputs, and log the call.
% With a struct for NUMBER, begin to watch one more function. With no arguments, return them all.
persistent watched = {};
mlock();
if nargin == 0
    results = [watched{:}];
    return;
elseif isstruct(number)
    watched{end + 1} = number;
    return;
end
watched{number}.entered += 1;
own = watched{number};
original = {own.handle};
if own.has_methods && ~isempty(inputs) && ~any(cellfun('isobject', inputs))
    original = {'builtin', own.name};
end
results = {};
if own.is_running  % Its calls to itself are checked through its result.
    [results{1:count}] = feval(original{:}, inputs{:});
    return;
end
surroundings = {pwd(), builtin('path')};
if ~all(strcmp(surroundings, own.surroundings))
    check_is_meant(own);
    watched{number}.surroundings = surroundings;
end
watched{number}.made += 1;
is_logged = own.made < own.most;
if is_logged
    log_notes();
    values = [surroundings, cellfun(@global_value, own.globals, 'UniformOutput', false), inputs];
    places = treeport_log('call', [number, count], values, own.values, own.places);
    watched{number}.values = values;
    watched{number}.places = places;
    generators = generator_states();
elseif own.made == own.most
    treeport_log('more', number, {});
end

watched{number}.is_running = true;
failure = [];
try
    [results{1:count}] = feval(original{:}, inputs{:});
catch failure
end
watched{number}.is_running = false;
if is_logged
    log_notes();
    drew = any(generator_states() ~= generators);
    globals = cellfun(@global_value, own.globals, 'UniformOutput', false);
    if isempty(failure)
        treeport_log('return', drew, [globals, results], values(3:2 + numel(globals)), places(:, 3:end));
    else
        treeport_log('error', drew, [globals, {failure.message, failure.identifier}]);
    end
end
if ~isempty(failure)
    rethrow(failure);
end
end

function log_notes()
% What the script itself reads is no concern of a recording.
notes = treeport_note();
if ~isempty(notes) && treeport_log()
    treeport_log('notes', [], {notes});
end
end

function check_is_meant(own)
% A file of the same name may stand in another folder that the script goes to.
found = file_in_loadpath([regexprep(own.name, '(\w+)\.', '+$1/') '.m'], 'all');
found(strncmp(found, treeport_sandbox(), numel(treeport_sandbox())) & any(own.name == '.')) = [];
found = [found{1:min(1, end)}];
if isempty(found) || ~is_same_file(found, own.file)
    error('treeport:otherFile', 'the script would run %s here, and not %s', ...
          builtin('merge', isempty(found), ['no ' own.name '.m'], found), own.file);
end
end

function states = generator_states()
old_seeds = typecast([rand('seed'); randn('seed')], 'uint32');
states = [rand('state'); randn('state'); double(old_seeds)];
end

function value = global_value(name)
% Declaring a global that does not exist would undo a later `global x = 1`.
value = [];
if any(strcmp(who('global'), name))
    value = treeport_global(name);
end
end
