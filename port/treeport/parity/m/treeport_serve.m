function treeport_serve(tag)
% Answer the request in the file TAG.request with the file TAG.reply. wire.py has the format.
% A request is {name, nargout, arguments...}. A reply is {'result', outputs...},
% {'error', message, identifier, place} or {'unsupported', message}.
stem = [fileparts(mfilename('fullpath')) '/../mail/' tag];
try
    request = with_file([stem '.request'], 'r', @read_value);
    unlink([stem '.request']);  % which tells Python that the call began
    outputs = cell(1, request{2});
    if isempty(outputs)
        feval(request{1}, request{3:end});
    else
        [outputs{:}] = feval(request{1}, request{3:end});
    end
    reply = [{'result'}, outputs];
catch failure
    place = '';
    if numel(failure.stack) > 1
        place = sprintf('%s, line %d', failure.stack(1).name, failure.stack(1).line);
    end
    reply = {'error', failure.message, failure.identifier, place};
    if isempty(place) && strncmp(failure.message, 'feval: function', 15)
        reply{3} = 'Octave:undefined-function';  % as a direct call would have it
    end
end
try
    with_file([stem '.reply'], 'w', @(file) write_value(file, reply, -1));
catch failure
    with_file([stem '.reply'], 'w', @(file) write_value(file, {'unsupported', failure.message}, 0));
end
end

function result = with_file(name, mode, action)
max_recursion_depth(1024, 'local');
file = fopen(name, mode);
unwind_protect
    result = action(file);
unwind_protect_cleanup
    fclose(file);
end_unwind_protect
end

function names = kinds()
names = {'double', 'single', 'logical', 'int8', 'int16', 'int32', 'int64', ...
         'uint8', 'uint16', 'uint32', 'uint64', 'char', 'cell', 'struct', 'object'};
end

function value = read_value(file)
persistent names = kinds();
head = fread(file, 3, 'double');
shape = fread(file, [1, head(3)], 'double');
count = prod(shape);
kind = names{head(1)};
switch kind
    case 'char'
        value = reshape(char(fread(file, count, 'uint8=>uint8')), shape);
    case 'logical'
        value = reshape(logical(fread(file, count, 'uint8=>uint8')), shape);
    case 'cell'
        value = cell(shape);
        for i = 1:count
            value{i} = read_value(file);
        end
    case 'struct'
        value = read_struct(file, shape);
    case 'object'
        class_name = read_value(file);
        value = treeport_wrap(seed_of(class_name), read_struct(file, shape));
    otherwise
        value = cast(fread(file, count * (1 + head(2)), ['*' kind]), kind);
        if head(2)
            value = complex(reshape(value(1:2:end), shape), reshape(value(2:2:end), shape));
        else
            value = reshape(value, shape);
        end
end
end

function seed = seed_of(class_name)
% An object of the class, on which to call treeport_wrap. objects.py says why.
persistent seeds = struct();
if ~isfield(seeds, class_name)
    seeds.(class_name) = load([fileparts(mfilename('fullpath')) '/@' class_name '/seed.txt']).seed;
end
seed = seeds.(class_name);
end

function value = read_struct(file, shape)
fields = read_value(file);
cells = cell(numel(fields), prod(shape));
for i = 1:numel(cells)
    cells{i} = read_value(file);
end
if isempty(fields)
    value = resize(struct(), shape);
    return;
end
pairs = [fields; cell(size(fields))];
for i = 1:numel(fields)
    pairs{2, i} = reshape(cells(i, :), shape);
end
value = struct(pairs{:});
end

function file = write_value(file, value, depth)
persistent names = kinds();
if depth > 200
    error('a value nested more than 200 deep');
end
kind = class(value);
if isobject(value) && strcmp(typeinfo(value), 'class')
    if ~isempty(__parent_classes__(value)) || builtin('numel', value) ~= 1
        error('a %s, which is an array of objects or inherits from another class', kind);
    end
    fwrite(file, [numel(names), 0, 2, 1, 1], 'double');
    write_value(file, kind, depth);
    write_struct(file, builtin('struct', value), depth);
    return;
end
number = find(strcmp(kind, names(1:end-1)));
if isempty(number)
    error('a %s', kind);
elseif issparse(value)
    error('a sparse matrix; wrap it in full()');
end
fwrite(file, [number, iscomplex(value), ndims(value), size(value)], 'double');
if iscell(value)
    for i = 1:numel(value)
        write_value(file, value{i}, depth + 1);
    end
elseif isstruct(value)
    write_struct(file, value, depth);
elseif iscomplex(value)
    fwrite(file, [real(value)(:), imag(value)(:)].', kind);
elseif isnumeric(value)
    fwrite(file, full(value), kind);
else
    fwrite(file, uint8(value), 'uint8');
end
end

function write_struct(file, value, depth)
write_value(file, reshape(fieldnames(value), 1, []), 0);
cells = struct2cell(value);
for i = 1:numel(cells)
    write_value(file, cells{i}, depth + 1);
end
end
