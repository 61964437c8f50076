function treeport_serve(secret)
% For the Nth byte of standard input, answer the file ../mail/requestN with ../mail/replyN, and
% then print SECRET and N. This loop saves the milliseconds that Octave spends on every prompt.
%
% A request is a line of doubles (nargout, whether to profile, and the lengths of what follows),
% the function's name, the state of RAND for a clean call, and the arguments.
% A reply is a struct of remarks, or [] if there are none, and then the outputs. The remarks are
% an error, or what was unsupported; the functions that ran, if they were profiled; and the notes
% of the watchers, with the path and the current folder that the call ended with.
mlock();
mail = [fileparts(pwd()) '/mail/'];
number = 0;
state = [];  % what each of a run of clean calls starts from
while ~isempty(fread(stdin, 1))
    number = number + 1;
    [outputs, remarks, state] = answer(sprintf('%srequest%d', mail, number), mail, state);
    write_reply(sprintf('%sreply%d', mail, number), remarks, outputs);
    fprintf(stdout, '<%s %d>', secret, number);
    fflush(stdout);
end
end

function [outputs, remarks, state] = answer(request, mail, state)
outputs = {};
remarks = [];
file = builtin('fopen', request, 'r');
if file < 0  % Python has withdrawn it.
    return;
end
head = fread(file, 5, 'double');
name = fread(file, [1, head(3)], 'uint8=>char');
rand_state = fread(file, head(4), 'double');
[inputs, remarks] = read_inputs(file, head(5));
fclose(file);
[~] = builtin('unlink', request);  % This tells Python that the call began.
if ~isempty(remarks)
    return;
elseif isempty(rand_state)
    state = [];
    reply = run_call(name, inputs, head(1), head(2));
else
    call = {@run_call, name, inputs, head(1), head(2)};
    [reply, state] = treeport_clean_call(call, {[], rand_state}, [mail '../work'], state);
end
[outputs, remarks] = reply{:};
end

function [inputs, remarks] = read_inputs(file, count)
max_recursion_depth(1024, 'local');
inputs = cell(1, count);
remarks = [];
try
    for i = 1:count
        inputs{i} = treeport_read_value(file);
    end
catch failure
    remarks.unsupported = ['was given what has no MATLAB twin: ' failure.message];
end
end

function reply = run_call(name, inputs, count, is_profiled)
remarks = [];
outputs = cell(1, count);
if is_profiled
    __profiler_enable__(true);
end
try
    [outputs{:}] = treeport_feval(name, inputs{:});
    outputs = outputs(1:count);
catch failure
    outputs = {};
    frames = failure.stack;
    remarks.error = {failure.message, failure.identifier, {frames.file}, {frames.name}, {frames.line}};
end
notes = treeport_note();
if ~isempty(notes)
    remarks.notes = notes;
    remarks.path = builtin('path');
    remarks.folder = pwd();
end
if __profiler_enable__()
    __profiler_enable__(false);
    remarks.ran = sprintf('%s\n', __profiler_data__().FunctionName);
    __profiler_reset__();
end
reply = {outputs, remarks};
end

function write_reply(name, remarks, outputs)
max_recursion_depth(1024, 'local');
treeport_write_reply(name, remarks, outputs);
end
