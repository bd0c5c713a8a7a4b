"""The manual's examples and the notebooks run, and print the output that they show."""

import doctest
import re
import shutil
from pathlib import Path

import pytest

ROOT_DIRECTORY = Path(__file__).parent.parent
PAGES = [
    path
    for pattern in ("README.md", "CHANGELOG.md", "corpora/README.md", "docs/*.md")
    for path in sorted(ROOT_DIRECTORY.glob(pattern))
]
NOTEBOOKS = sorted(ROOT_DIRECTORY.glob("notebooks/*.ipynb"))
DOCTEST_FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def find_examples(page):
    """Return the language and the text of each executable code block."""
    return re.findall(r"^```(pycon|console)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def format_test_id(path):
    return str(path.relative_to(ROOT_DIRECTORY))


def list_anchors(page):
    """Return the URL fragment of each heading, as GitHub derives it."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def install_spanish_wordnet_stub(directory):
    """Give the wn package two synsets, instead of the wordnet that a reader downloads."""
    import wn

    synsets = {"i85041": ["margen", "orilla", "vera"], "i81364": ["banco"]}
    entries = "".join(
        f'<LexicalEntry id="{word}"><Lemma writtenForm="{word}" partOfSpeech="n"/>'
        f'<Sense id="{word}-1" synset="es-{ili}"/></LexicalEntry>'
        for ili, words in synsets.items()
        for word in words
    )
    entries += "".join(f'<Synset id="es-{ili}" ili="{ili}" partOfSpeech="n"/>' for ili in synsets)
    (directory / "es.xml").write_text(
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE LexicalResource SYSTEM '
        '"http://globalwordnet.github.io/schemas/WN-LMF-1.0.dtd">\n'
        '<LexicalResource xmlns:dc="http://purl.org/dc/elements/1.1/">'
        '<Lexicon id="es" label="es" language="es" email="" license="" version="1">'
        f"{entries}</Lexicon></LexicalResource>"
    )
    wn.config.data_directory = directory / "wn"
    wn.add(directory / "es.xml", progress_handler=None)


def run_python_example(text, namespace, page):
    """Run a doctest, update `namespace` with its variables, and return its failure reports."""
    reports = []
    test = doctest.DocTestParser().get_doctest(text, namespace, page.name, str(page), 0)
    runner = doctest.DocTestRunner(verbose=False, optionflags=DOCTEST_FLAGS)
    runner.run(test, out=reports.append, clear_globs=False)
    namespace.update(test.globs)
    return reports


def run_shell_example(text, run):
    """Run each command, and return its failure reports. Output that is not shown is not checked."""
    reports = []
    for transcript in re.split(r"^\$ ", text, flags=re.M)[1:]:
        command, _, expected = transcript.partition("\n")
        result = run("sh", "-c", command)
        is_match = doctest.OutputChecker().check_output(
            expected or "...", result.stdout, DOCTEST_FLAGS
        )
        if result.returncode or not is_match:
            reports.append(
                f"$ {command}\nExpected:\n{expected}Got:\n{result.stdout}{result.stderr}"
            )
    return reports


def get_printed_output(notebook):
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    return "".join(output.text for output in outputs if output.get("name") == "stdout")


@pytest.mark.parametrize("page", list(filter(find_examples, PAGES)), ids=format_test_id)
def test_examples_print_the_documented_output(page, run, tmp_path, monkeypatch, request):
    for directory in ("benchmarks", "corpora", "scripts"):
        shutil.copytree(ROOT_DIRECTORY / directory, tmp_path / directory)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    examples, namespace, reports = find_examples(page), {}, []
    if any(re.search(r"semcor|\.definition|synset\(|lesk", text) for _, text in examples):
        request.getfixturevalue("nltk_data")
    else:  # the page shows the output for a reader who has not installed WordNet
        monkeypatch.setenv("NLTK_DATA", "")
        monkeypatch.setenv("HOME", str(tmp_path))
    if any("import wn" in text for _, text in examples):
        install_spanish_wordnet_stub(tmp_path)
    for language, text in examples:
        if language == "pycon":
            reports += run_python_example(text, namespace, page)
        else:
            reports += run_shell_example(text, run)
    if reports:
        pytest.fail("\n".join(reports), pytrace=False)


@pytest.mark.parametrize("page", PAGES, ids=format_test_id)
def test_relative_links_resolve(page):
    broken_links = []
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text("utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / (path or page.name)
        if not target.exists() or (anchor and anchor not in list_anchors(target)):
            broken_links.append(link)
    assert broken_links == []


def test_source_files_in_the_contributor_guide_exist():
    text = (ROOT_DIRECTORY / "docs" / "contributing.md").read_text("utf-8")
    paths = re.findall(r"`(\w+/[\w/]+\.(?:py|txt))`", text)
    roots = ROOT_DIRECTORY, ROOT_DIRECTORY / "wsd"
    assert paths
    assert [path for path in paths if not any((root / path).exists() for root in roots)] == []


@pytest.mark.parametrize("path", NOTEBOOKS, ids=format_test_id)
def test_notebooks_run_and_their_saved_output_is_current(path, monkeypatch, tmp_path):
    import nbclient
    import nbformat

    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    notebook = nbformat.read(path, as_version=4)
    saved_output = get_printed_output(notebook)
    nbclient.execute(notebook, cwd=path.parent)
    assert saved_output and get_printed_output(notebook) == saved_output
