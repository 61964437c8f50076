"""The .m files that take the place of Octave's functions in the sandbox, by name and text.

Those that draw do nothing. Those that reach for files go through `m/treeport_divert.m` to private
copies. Those that could not, such as `system`, stop the script.
"""

from collections.abc import Iterable
from pathlib import Path

from treeport.parity.sessions.watchers import AUDIOREAD, IN_CALLER, functions
from treeport.parity.values import DTYPES

_TOOLS = [
    *Path(__file__).with_name("m").glob("*.m"),
    Path(__file__).parents[1] / "kit/m/treeport_set_globals.m",
]

# By what they return. `hist`, `freqz` and the like stay, since they compute too, and call these.
_DRAWING = {
    "handle": """animatedline annotation axes colorbar figure gca gcf groot image imagesc imshow
        histogram legend mesh msgbox nexttile pcolor rectangle sgtitle subplot subtitle surf
        tiledlayout title uicontrol waitbar warndlg xlabel ylabel zlabel""",
    "lines": "area bar barh errorbar line loglog plot scatter semilogx semilogy stairs stem",
    "handles": """axtoolbar bar3 boxchart boxplot camlight clabel compass confusionchart copyobj
        ezcontour ezmesh ezplot ezplot3 ezsurf feather fill fill3 fplot fsurf gobjects gscatter
        heatmap hggroup histogram2 light meshc meshz newplot pareto patch pie pie3 plot3 plotmatrix
        plotyy polar polarplot quiver quiver3 ribbon scatter3 slice stem3 streamline suptitle
        surface surfc surfl text trimesh triplot trisurf waterfall xline yline""",
    "values": """addpoints alpha axis beep box brighten caxis cla clf clim close colormap colororder
        comet comet3 commandwindow contour contour3 contourf daspect datacursormode datetick
        drawnow exportgraphics findall findobj fontsize get getframe grid hgsave hidden hold ishold
        lighting linkaxes ls material movegui movie orient pan pause pbaspect print refresh rotate3d
        saveas savefig savepath set shading shg sound soundsc spy uiwait view waitfor
        waitforbuttonpress xlim xtickangle xtickformat xticklabels xticks ylim ytickangle
        ytickformat yticklabels yticks yyaxis zlim zoom zticklabels zticks""",
}
DRAWING = " ".join(_DRAWING.values()).split()
# A picture is what they return. What is worked out from a picture is another, as a label's place.
_FROM_PICTURES = """abs ceil ctranspose diff fliplr floor horzcat linspace log10 max mean min minus
    mpower mrdivide mtimes num2str plus power rdivide repmat reshape round sprintf subsasgn subsref
    sum times transpose uminus vertcat"""
_NEEDING_VALUES = """all and any cell2mat char colon columns double eq fieldnames find ge gt
    iscell iscolumn ischar isempty isequal isfield isfinite isgraphics ishandle ishghandle isinf
    islogical ismatrix ismember isnan isnumeric isprop isreal isrow isscalar isstruct isvalid
    isvector le length logical lt ndims ne nnz not numel or rows single size size_equal strcmp
    strcmpi strncmp strncmpi subsindex"""

_DIVERTED = """__mkdir__ canonicalize_file_name cd chdir diary dlmread exist fopen is_same_file load
    lstat path rmpath source stat"""
_MEDIA = "audioinfo audiowrite imfinfo imread imwrite"
_LISTING = "__wglob__ glob readdir"
_CHANGING = "copyfile delete movefile rename rmdir unlink"
_STOPPED = "exec fork link mkfifo popen popen2 symlink system urlwrite"
_COMPRESSING = "bzip2 gzip"
GUARDED = {*_DIVERTED.split(), *_MEDIA.split(), *_LISTING.split(), *_CHANGING.split(), "save"}
GUARDED |= {*_STOPPED.split(), *_COMPRESSING.split()}

_DIVERT = "treeport_held(treeport_divert('{0}', varargin));\n" + IN_CALLER
# A port expects MATLAB's format, in which Octave cannot write a function handle.
_SAVE = """\
treeport_held(treeport_divert('save', varargin));
is_plain = all(ismember(varargin(strncmp(varargin, '-', 1)), {{'-struct', '-append', '-v7.3'}}));
saving = "builtin('save', %s treeport_held(){{:}});";
evalin('caller', sprintf(saving, repmat("'-v7',", is_plain)), sprintf(saving, ''));"""
_STOP = """\
if any(strcmp({{dbstack().name}}, '__makeinfo__'))  % It formats a message of Octave's own.
    [varargout{{1:nargout}}] = builtin('{0}', varargin{{:}});
    return;
end
[~, called] = treeport_place();
called = regexprep(called, '.*/', '');
treeport_stop([called ' could change your files; allow it with --allow-writes']);"""
# An array of numbers cannot hold a picture, as in `h = zeros(1, 3); h(i) = plot(x)`.
_DRAW = """\
[varargout, array] = treeport_draw('{0}', 'GIVES', nargout, varargin);
test = sprintf("builtin('exist', '%s', 'var') && builtin('isnumeric', %s)", array, array);
if ~isempty(array) && evalin('caller', test)
    varargout = {{0}};
end"""
_PICTURE = """\
fields = cell2struct(varargin, {{'source', 'is_one_handle', 'is_in_library'}}, 2);
varargout = {{class(fields, '{0}')}};"""
_FROM_PICTURE = """\
from = builtin('struct', varargin{{find(cellfun('isclass', varargin, 'treeport_picture'), 1)}});
is_same = from.is_one_handle && strcmp('{0}', 'subsasgn') && varargin{{2}}(1).type(1) == '.';
varargout(1:max(nargout, 1)) = {{treeport_picture(from.source, is_same, from.is_in_library)}};"""


def sandbox_files(allows_writes: bool) -> dict[str, str]:
    files = {file.name: file.read_text("utf-8") for file in _TOOLS}
    for gives, names in _DRAWING.items():
        files |= drawing_nothing(names, gives)
    picture = functions("treeport_picture", _PICTURE) | functions("end", "varargout = {{1}};")
    picture |= functions(_FROM_PICTURES, _FROM_PICTURE)
    using = "varargout = treeport_use_picture('{0}', max(nargout, 1), varargin);"
    files |= _in_classes(picture | functions(_NEEDING_VALUES, using), ["treeport_picture"])

    files |= functions(_DIVERTED, _DIVERT) | functions("save", _SAVE)
    files |= as_methods(functions(_MEDIA, _DIVERT))
    for names, helper in ((_LISTING, "list"), (_CHANGING, "change_file")):
        call = f"treeport_{helper}('{{0}}', varargin{{{{:}}}});"
        files |= functions(names, "[varargout{{1:nargout}}] = " + call)
    if not allows_writes:
        files |= functions(_STOPPED, _STOP) | as_methods(functions(_COMPRESSING, _STOP))
    return files


def audioread_file() -> dict[str, str]:
    """As its watcher, it can go on the path only after the real one has been found."""
    return functions("audioread", "varargin = treeport_divert('{0}', varargin);\n" + AUDIOREAD)


def drawing_nothing(names: str, gives: str = "values") -> dict[str, str]:
    return functions(names, _DRAW.replace("GIVES", gives))


def as_methods(files: dict[str, str]) -> dict[str, str]:
    """A method wins over a function wherever that is, also in a call through a handle."""
    return _in_classes(files, [*DTYPES, "char", "cell", "struct", "function_handle"])


def _in_classes(files: dict[str, str], classes: Iterable[str]) -> dict[str, str]:
    return {f"@{kind}/{name}": text for kind in classes for name, text in files.items()}
