function code = TranslateToC(Learners, Weights, fid)
% TRANSLATETOC  Write a committee to the open file FID as the toolbox's text.
% Kept from the toolbox: six decimals, and weights divided even by a sum of 0.
Weights = Weights / sum(abs(Weights));
fprintf(fid, ' %d\r\n ', numel(Weights));
for i = 1:numel(Weights)
    row = get_dim_and_tr(Learners{i});
    fprintf(fid, ' %f  %d ', Weights(i), numel(row) / 3);
    fprintf(fid, ' %f ', row);
    fprintf(fid, '\r\n');
end
code = 1;
end
