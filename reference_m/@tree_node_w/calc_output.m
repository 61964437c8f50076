function y = calc_output(node, XData)
% CALC_OUTPUT  The plain function of this name, on an object.
y = calc_output(struct(node), XData);
end
