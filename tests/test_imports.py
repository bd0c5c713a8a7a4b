"""Imports point one way, and start-up imports nothing heavy."""

import ast
import inspect
from graphlib import TopologicalSorter

import pytest

import wsd

HEAVY_LIBRARIES = {
    *("nltk", "scipy", "sklearn", "pandas", "pyarrow", "matplotlib", "spacy", "torch", "flask"),
    *("chardet", "markdown_it", "turbohtml", "webvtt", "python_calamine", "rich"),
}


def iter_imports(node, modules, *, at_run_time):
    """Yield the library's modules that some code imports, in functions too."""
    if at_run_time and isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.ImportFrom):
        assert not node.level, f"{ast.unparse(node)} is a relative import"
        names = (f"{node.module}.{alias.name}" for alias in node.names)
        yield from {name if name in modules else node.module for name in names} & modules
    if isinstance(node, ast.Import):
        yield from {alias.name for alias in node.names} & modules
    for child in ast.iter_child_nodes(node):
        yield from iter_imports(child, modules, at_run_time=at_run_time)


def build_import_graph(root, *, at_run_time):
    paths = {
        ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (root / "wsd").rglob("*.py")
    }
    return {
        name: set(iter_imports(ast.parse(path.read_bytes()), set(paths), at_run_time=at_run_time))
        for name, path in paths.items()
    }


def get_package(module):
    return ".".join(module.split(".")[:2])


def test_there_is_no_import_cycle_between_modules_at_run_time(root):
    order = list(TopologicalSorter(build_import_graph(root, at_run_time=True)).static_order())
    assert order.index("wsd.text.tokenizer") < order.index("wsd.model.model")


def test_there_is_no_import_cycle_between_packages_even_for_type_checkers(root):
    graph = {}
    for module, imports in build_import_graph(root, at_run_time=False).items():
        package = get_package(module)
        graph.setdefault(package, set()).update(set(map(get_package, imports)) - {package})
    order = list(TopologicalSorter(graph).static_order())
    layers = ["text", "lexicon", "pipeline", "classifiers", "model", "training", "cli"]
    assert sorted(layers, key=lambda name: order.index(f"wsd.{name}")) == layers


@pytest.mark.parametrize(
    ("statement", "also_excluded"),
    [
        ("import wsd", {"numpy"}),
        ("from wsd.cli import main", {"numpy"}),
        ("import wsd; wsd.disambiguate('A bass.', 'bass')", {"wsd.corpus", "wsd.training"}),
        ("import wsd; wsd.annotate('A bass.')[0].to_dict()", {"wsd.corpus", "wsd.documents"}),
        ("import wsd; wsd.train([('A bass.', 'bass', 'fish')])", {"wsd.build"}),
    ],
)
def test_start_up_imports_nothing_heavy(statement, also_excluded, run):
    modules = run("python", "-c", f"import sys; {statement}; print(*sys.modules)", check=True)
    assert set(modules.stdout.split()) & (HEAVY_LIBRARIES | also_excluded) == set()


def test_importing_the_core_reads_no_data_and_takes_little_memory(run):
    program = """
import sys, tracemalloc, numpy
opened = []
sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
tracemalloc.start()
import wsd.model.default, wsd.training.train, wsd.training.evaluation
print([name for name in opened if "wsd/data" in name], tracemalloc.get_traced_memory()[1] < 15e6)
"""
    assert run("python", "-c", program).stdout == "[] True\n"


def test_a_public_signature_needs_no_name_that_only_type_checkers_import():
    public = [getattr(wsd, name) for name in wsd.__all__]
    methods = [member for cls in public if inspect.isclass(cls) for member in vars(cls).values()]
    assert all(map(inspect.signature, filter(inspect.isfunction, public + methods)))
