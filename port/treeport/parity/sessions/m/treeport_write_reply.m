function treeport_write_reply(name, remarks, outputs)
% Write REMARKS and OUTPUTS to the file NAME, or only the remarks and why an output cannot be written.
file = builtin('fopen', name, 'w', 'ieee-le');
try
    treeport_write_value(file, remarks);
    for i = 1:numel(outputs)
        treeport_write_value(file, outputs{i});
    end
catch failure
    fclose(file);
    file = builtin('fopen', name, 'w', 'ieee-le');
    remarks.unsupported = ['returned what has no Python twin: ' failure.message];
    treeport_write_value(file, remarks);
end
fclose(file);
end
