function treeport_run_kit()
% Make the calls of the kit that holds this file. kit/folder.py in treeport describes its files.
% The user's code may run `fclose all`, so no file of ours is open during a call.
tools = fileparts(mfilename('fullpath'));
kit = fileparts(tools);
scratch = tempname();
mkdir(scratch);
tidy = onCleanup(@() leave(scratch, tools));
plan = read_plan(kit);
treeport_clean_call({@run_all, kit, plan, scratch}, seed_of(plan, 1), scratch, []);
fprintf('Finished all %d calls. Now take the folder %s back.\n', numel(plan.calls), kit);
end

function checksum = run_all(kit, plan, scratch)
answers = fullfile(kit, 'answers.bin');
file = fopen(answers, 'w');
if file < 0
    error('treeport:kit', 'Cannot write %s. Copy the kit to a folder that you may write in.', answers);
end
fclose(file);
checksum = append_record(answers, scratch, {heading(kit, plan)});
work = fullfile(scratch, 'work');
enter(kit, plan, work);

checked_path = '';
part = 0;
for number = 1:numel(plan.calls)
    call = plan.calls{number};
    if call(1) ~= part
        part = call(1);
        fprintf('call %d of %d: %s\n', number, numel(plan.calls), plan.parts{part});
    end
    if ~strcmp(path(), checked_path)
        checked_path = path();
        refuse_other_files(treeport_found_elsewhere(kit, plan), answers, scratch);
    end
    [record, elsewhere] = answer(kit, plan, call, checked_path, work);
    refuse_other_files(elsewhere, answers, scratch);
    checksum = mod(checksum + append_record(answers, scratch, record), 2^44);
end
closing = listing(kit);
closing.checksum = checksum;
append_record(answers, scratch, {closing});
end

function leave(scratch, tools)
rmpath(tools);
if is_octave()
    confirm_recursive_rmdir(false, 'local');
end
[~] = rmdir(scratch, 's');
end

function plan = read_plan(kit)
file = fopen(fullfile(kit, 'cases.bin'), 'r', 'ieee-le');
if file < 0
    error('treeport:kit', '%s has no cases.bin. Copy the whole folder of the kit.', kit);
end
fseek(file, -8, 'eof');
fseek(file, fread(file, 1, 'double'), 'bof');
plan = treeport_read_value(file);
fclose(file);
end

function header = heading(kit, plan)
header = listing(kit);
header.program = 'MATLAB';
if is_octave()
    header.program = 'Octave';
end
header.version = version();
for i = 1:numel(plan.maths)
    header.maths.(plan.maths{i}) = feval(plan.maths{i}, plan.probes);
end
end

function found = listing(kit)
files = setdiff(files_below(kit, ''), {'answers.bin'});
found = struct('files', {files}, 'checksums', zeros(1, numel(files)));
for i = 1:numel(files)
    found.checksums(i) = treeport_checksum(read_bytes(fullfile(kit, files{i})));
end
end

function names = files_below(folder, prefix)
names = {};
if is_octave()  % Its DIR takes brackets in a folder's name for a pattern.
    entries = readdir(folder);
else
    entries = dir(folder);
    entries = {entries.name};
end
for i = 1:numel(entries)
    name = entries{i};
    if name(1) == '.'
        continue;
    elseif exist(fullfile(folder, name), 'dir')
        names = [names, files_below(fullfile(folder, name), [prefix name '/'])];
    else
        names{end + 1} = [prefix name];
    end
end
end

function enter(kit, plan, work)
% The current folder comes before the path, so the calls get one that holds no code.
mkdir(work);
cd(work);
if is_octave()
    setters = {'__mfile_encoding__', 'mfile_encoding'};
    feval(setters{1 + (exist('mfile_encoding', 'builtin') > 0)}, plan.encoding);
    for i = 1:numel(plan.packages)
        pkg('load', plan.packages{i});
    end
end
for i = numel(plan.path):-1:1
    folder = fullfile(kit, plan.path{i});
    if exist(folder, 'dir')
        addpath(folder);
    end
end
clear('global');
clear('functions');
set_up(kit, plan);
end

function set_up(kit, plan)
if ~isempty(plan.setup)
    treeport_set_up(fullfile(kit, plan.setup));
end
end

function [record, elsewhere] = answer(kit, plan, call, checked_path, work)
% CALL holds the numbers of its part, its name, its outputs and its seed, and then the offsets of
% its arguments. A call with a seed starts clean, and leaves nothing behind.
elsewhere = {};
try
    inputs = read_inputs(kit, call(5:end));
catch failure
    record = {struct('unsupported', ['was given what has no MATLAB twin: ' failure.message])};
    return;
end
making = {@make_call, kit, plan, call, inputs, checked_path};
if call(4)
    if plan.has_persistent
        clear('functions');
        set_up(kit, plan);
    end
    result = treeport_clean_call(making, seed_of(plan, call(4)), work, []);
else
    result = feval(making{:});
end
[record, elsewhere] = result{:};
end

function result = make_call(kit, plan, call, inputs, checked_path)
elsewhere = {};
outputs = cell(1, call(3));
try
    if isempty(outputs)
        treeport_feval(plan.names{call(2)}, inputs{:});
    else
        [outputs{:}] = treeport_feval(plan.names{call(2)}, inputs{:});
    end
    record = [{struct()}, outputs];
catch failure
    record = {struct('message', failure.message, 'identifier', failure.identifier)};
end
if ~strcmp(path(), checked_path)
    elsewhere = treeport_found_elsewhere(kit, plan);
end
result = {record, elsewhere};
end

function inputs = read_inputs(kit, offsets)
file = fopen(fullfile(kit, 'cases.bin'), 'r', 'ieee-le');
closer = onCleanup(@() fclose(file));
inputs = cell(1, numel(offsets));
for i = 1:numel(offsets)
    fseek(file, offsets(i), 'bof');
    inputs{i} = treeport_read_value(file);
end
end

function seed = seed_of(plan, number)
seed = {plan.seeds(number), plan.rand_states{number}};
end

function refuse_other_files(elsewhere, answers, scratch)
if ~isempty(elsewhere)
    append_record(answers, scratch, {struct('elsewhere', {elsewhere})});
    error('treeport:kit', 'A call of %s would not run the file in this kit, but "%s".', elsewhere{:});
end
end

function checksum = append_record(answers, scratch, values)
% A record goes through a draft, so that a value that cannot be written spoils no other.
draft = [scratch '/record'];
treeport_write_reply(draft, values{1}, values(2:end));
bytes = read_bytes(draft);
file = fopen(answers, 'a', 'ieee-le');
fwrite(file, numel(bytes), 'double');
fwrite(file, bytes, 'uint8');
fclose(file);
checksum = treeport_checksum(bytes);
end

function bytes = read_bytes(name)
file = fopen(name, 'r');
bytes = fread(file, Inf, 'uint8=>uint8');
fclose(file);
end

function answer = is_octave()
answer = exist('OCTAVE_VERSION', 'builtin') > 0;
end
