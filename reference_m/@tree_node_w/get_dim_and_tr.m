function row = get_dim_and_tr(node)
% GET_DIM_AND_TR  The plain function of this name, on an object.
row = get_dim_and_tr(struct(node));
end
