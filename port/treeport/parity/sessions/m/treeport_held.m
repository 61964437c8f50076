function inputs = treeport_held(inputs)
% Hold INPUTS for a call that EVALIN makes in another workspace. With no argument, return them.
persistent held
mlock();
if nargin
    held = inputs;
end
inputs = held;
end
