"""`treeport compare` takes scripts as people write them. Each run also checks their files."""

import contextlib

import pytest

pytestmark = pytest.mark.needs_octave

TWICE, PORT = "function y = f(x)\ny = 2 * x;\n", "def f(x): return 2 * x"

UNTIDY = """\
clear all; close all; clc; format long; dbstop if error
restoredefaultpath; addpath('lib');
addpath(genpath(fullfile(fileparts(mfilename('fullpath')), '..')));
cd data
x = load('x.txt');
cd ..
y = f(x)
fclose all; clear functions; clear f; rehash; pause; pause(1000)
cellfun(@f, {1}); cellfun('f', {2}); feval('f', 3); eval('f(4);'); g = @(v) f(v); g(5);
helper(6); local(7); run('data/more.m');
assert(nargin('f') == 1 && nargout('f') == 1);

figure(1); h = plot(x, y, 'r'); h.LineWidth = 2; hold on; ax = gca; ax.XAxis.FontSize = 3;
numbers = zeros(1, 2); numbers(1) = plot(1); lines(1) = plot(2); lines(2) = plot(3);
legend([h h], 'a'); hist(x); yl = ylim; text(1, yl(2) * 0.9, 'a'); freqz([1 1], 1); peaks(4);
pos = get(gcf, 'Position'); pos(3) = pos(3) * 2; saveas(gcf, 'a.png'); print -dpng b.png
assert(sum(hist(x)) == 3); imagesc(x); colormap(jet); colormap gray; axis tight; colorbar;

save results y; clear y; load results; assert(isequal(y, 2 * x)); save old.mat x -v7.3
mkdir out; csvwrite('out/y.csv', y); copyfile('out/y.csv', 'b.csv'); f(csvread('b.csv'));
imwrite(uint8(magic(4)), 'out/m.png'); f(double(imread('out/m.png')));
audiowrite('a.wav', [0; 0.5], 8000); assert(numel(audioread('a.wav')) == 2);
file = fopen('log.txt', 'a'); fprintf(file, 'new'); fclose(file); diary log.txt
assert(strcmp(fileread('log.txt'), 'oldnew')); movefile('log.txt', 'out');
delete data/*.txt; assert(~exist('data/x.txt', 'file') && isfile('out/log.txt')); rmdir('lib', 's');
delete link; assert(fopen('none/a.txt', 'w') < 0);
try, exit; catch, exit(1); end

function local(a)
f(a);
end
"""


def test_an_untidy_script(project):
    files = {"code/f.m": TWICE, "port.py": PORT, "scripts/my demo.m": UNTIDY.replace("\n", "\r\n")}
    files |= {"scripts/lib/helper.m": "function helper(z)\nf(z);", "scripts/data/more.m": "f(8);"}
    files |= {"scripts/data/x.txt": "1 2 3", "scripts/old.mat": "old", "scripts/log.txt": "old"}
    project.write(files)
    with contextlib.suppress(OSError):  # Windows allows few users to make links.
        (project.folder / "scripts/link").symlink_to("lib", target_is_directory=True)
    project.compare("code/f.m port:f --script 'scripts/my demo.m'", 0)
    assert project.row() == "11 11 0 1 of 1 agrees"


def test_recursion_is_checked_through_its_result(project):
    function = "function y = f(n, sum)\nif nargin < 2, sum = 0; end\ny = sum;\n"
    function += "if n, y = f(n - 1, sum + n); end\n"
    project.check(function, "f(200); f(3);", "def f(n): return n * (n + 1) / 2", 0)
    assert project.row().startswith("2 2 0")


SEVERAL = """function [low, at, varargout] = f(x, varargin)
[low, at] = min(x + nargin);
varargout = {nargout};
"""


@pytest.mark.parametrize(("start", "status"), [(1, 0), (0, 1)])
def test_varying_inputs_and_outputs(project, start, status):
    script = "f([3 1 2]); a = f([5; 4], 1); [~, b] = f([1 2], 1, 2); [a, b, c] = f([2 1]);"
    port = (
        f"def f(x, *more, nargout): return min(x) + 1 + len(more), x.argmin() + {start}., nargout"
    )
    output = project.check(SEVERAL, script, port, status)
    assert project.row().startswith(f"4 4 {2 * status}")
    assert "vectors as 1-D arrays" in output
    assert ("at: value mismatch" in output) == bool(status)


def test_each_argument_is_handed_over_in_one_steady_form(project):
    function = "function y = f(A, x, n)\ny = A(1:n, :) * x(:);\n"
    script = "f([1 2; 3 4], [1 1], 2); f([1 2], [3; 4], 1); f([1; 2], 5, 2);"
    port = "def f(A, x, n): return sum(A[:n, i] * x[i] for i in range(len(x)))"
    assert "whole numbers as int" in project.check(function, script, port, 0)
    project.check(function, script, port, 1, "--vectors 2d")


@pytest.mark.parametrize(
    ("matlab", "python", "status"),
    [
        ("rand(2, 3)", "np.random.rand(3, 2).T", 0),
        ("rand(2, 3)", "np.random.rand(2, 3)", 0),
        ("randn() + randi(9)", "(r := np.random.default_rng()).normal() + r.integers(1, 10)", 0),
        ("rand(2, 3)", "1 - np.random.rand(2, 3)", 1),
        ("rand(2, 3)", "np.random.RandomState(7).rand(2, 3)", 2),
        ("rande()", "np.random.exponential()", 2),
    ],
)
def test_random_numbers(project, matlab, python, status):
    function, script = f"function y = f(x)\ny = x * ({matlab});\n", "rand('seed', 3); f(1); f(2);"
    project.check(function, script, f"def f(x): return x * ({python})", status)


@pytest.mark.parametrize(("step", "status"), [("len(x)", 0), ("2", 1)])
def test_persistent_variables_are_followed_in_order(project, step, status):
    function = (
        "function y = f(x)\npersistent n\nif isempty(n), n = 0; end\nn = n + numel(x); y = n;"
    )
    port = f"n = 0\ndef f(x):\n    global n\n    n += {step}\n    return n"
    project.check(
        function,
        "f([1 2]); a = 1; clear all; assert(~exist('a')); clear f; feval(@f, [1 2]); f(1:3);",
        port,
        status,
    )


def test_globals_and_data_files_are_there_for_coverage_and_variations(project):
    project.write({"data/gain.txt": "3"})
    function = "function y = f(x)\nglobal G\nfclose(fopen('log.txt', 'w'));\n"
    function += "y = G * load('data/gain.txt') * x;\nif any(x < 0)\n    y = 0 * y;\nend\n"
    script, port = "global G; G = 2; f([1 2.5 3]); clear all", "def f(x): return 6 * x"
    assert "Never ran: f.m:6" in project.check(function, script, port, 0)
    said = project.check(function, script, port, 2, "--vary 30")
    assert "A variation: The port differs" in said and "the global G" in said


def test_a_function_file_as_script_a_package_and_an_encoding(project):
    function = "function y = f(x)\n% 色泽\ny = [x '色泽'];\n".encode("gbk")
    script = "function demo\nf('a');\nend\n"
    port = "def f(x): return x + '色泽'"
    assert "encoding" in project.check(function, script, port, 2)
    project.check(function, script, port, 0, "--encoding gbk")
    assert "no_such" in project.check(TWICE, script, PORT, 2, "--package no_such")


def test_a_function_with_the_name_of_a_built_in_one(project):
    project.write({"filter.m": TWICE.replace("f(", "filter("), "demo.m": "filter(4);"})
    project.write({"port.py": PORT})
    project.compare("filter.m port:f --script demo.m", 0)


def test_several_scripts_a_starting_folder_and_a_limit(project):
    project.write({"f.m": TWICE, "port.py": PORT, "x.txt": "1", "lib/one.m": "y = 1;"})
    project.write({"s/a.m": "one; f(load('./x.txt'));", "s/b.m": "for i = 1:9, f(i); end"})
    words = "f.m port.py --script s/a.m --script s/b.m --start-in . --path lib --calls 3"
    assert "--calls left out" in project.compare(words, 0)
    assert project.row().startswith("4 4 0")


def test_a_large_argument_that_changes_by_one_bit(project):
    function = "function y = f(x)\ny = 1 / x(end);\n"
    script = "x = zeros(1, 2000); f(x); f(x); x(end) = -0; f(x);"
    project.check(function, script, "def f(x): return np.inf", 1)
    assert project.row().startswith("3 3 1")
