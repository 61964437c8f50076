function y = same(x)
y = x;
end
