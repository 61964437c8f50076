function treeport_rehash(folders)
% As REHASH, which by itself goes on looking for private functions that were removed.
% FOLDERS are read afresh, which is slow.
load_path = builtin('path');
rehash();
if ~isempty(folders)
    builtin('rmpath', folders{:});
    builtin('path', load_path);
end
end
