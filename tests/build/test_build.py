"""The whole build, on a few documents."""

import gzip
import lzma
from importlib.util import find_spec
from itertools import islice

import numpy as np
import pytest

import wsd
from wsd.build.senses.glosstag import GLOSS_CORPUS_FILE
from wsd.corpus.detection import plan_semcor
from wsd.lexicon import lexicon as files
from wsd.model.model import DEFAULT_MODEL_FILE, deserialize_model
from wsd.storage import map_file

EXCLUDED_SENTENCE = "A zebra grazed beside the muddy river all morning."


@pytest.fixture
def config(data, nltk_data, missing, bass_csv, tmp_path):
    """A small build, whose work directory starts with the shipped word finder."""
    if not find_spec("torch"):
        missing("the build needs PyTorch: install the build extra")
    from wsd.build.senses.finetuning import FineTuningConfig
    from wsd.build.stages import INITIAL_VECTORS_FILE, INTERLINGUAL_INDEX_FILE, BuildConfig

    data_directory, work_directory = tmp_path / "data", tmp_path / "work"
    (data_directory / "text").mkdir(parents=True)
    for name in ("masc-senses", INTERLINGUAL_INDEX_FILE):
        (data_directory / name).symlink_to(data / name)
    (data_directory / "gloss-corpus").mkdir()
    with gzip.open(data / "gloss-corpus" / GLOSS_CORPUS_FILE) as file:
        rows = gzip.compress(b"".join(islice(file, 500)))
    (data_directory / "gloss-corpus" / GLOSS_CORPUS_FILE).write_bytes(rows)
    texts = [EXCLUDED_SENTENCE, *(example.sentence for example in wsd.read_corpus(bass_csv))]
    (data_directory / "text" / "bass.txt.xz").write_bytes(
        lzma.compress("\n\n".join(texts).encode())
    )
    work_directory.mkdir()
    for name in (files.MORPHOLOGY_FILE, files.TAGGER_FILE, files.LEXEMES_FILE):
        (work_directory / name).symlink_to(files.DATA_DIRECTORY / name)
    (data_directory / INITIAL_VECTORS_FILE).symlink_to(files.DATA_DIRECTORY / files.EMBEDDINGS_FILE)
    return BuildConfig(
        data_directory,
        work_directory,
        semcor_files=[file for file, _ in plan_semcor()[:2]],
        test_sentences=[EXCLUDED_SENTENCE.upper()],
        max_documents=2,
        fine_tuning=FineTuningConfig(steps=3, batch_size=256, own_row_count=10),
    )


def test_a_small_build_writes_a_model_that_works(config, tmp_path):
    from wsd.build.stages import Build

    build = Build(config)
    build.write_files(tmp_path)
    assert " bass" in build.dataset.type_texts and " zebra" not in build.dataset.type_texts

    assert np.any(build.fine_tuned_vectors.updates)

    lexicon = files.read_lexicon(tmp_path)
    model = deserialize_model(map_file(tmp_path / DEFAULT_MODEL_FILE), lexicon)
    found = [(p.lemma, p.pos) for p in model.annotate("The geese ate hot dogs.")]
    assert found == [("goose", "n"), ("eat", "v"), ("hot_dog", "n")]
    assert model.disambiguate("A crane waded in the marsh.", "crane").sense.name == "crane.n.05"
    assert model.classifier.weights["patterns"] == [0, 0]
    assert all(weight > 0 for weight in model.classifier.word_evidence)
    rows, find_senses = lexicon.sense_vectors.rows, lexicon.english.find_senses
    assert rows[find_senses("tears")].all() and not rows[find_senses("chlorophyll")].any()

    # A later run reads the cached results.
    times = {path: path.stat().st_mtime_ns for path in config.work_directory.iterdir()}
    del build.embeddings
    assert build.embeddings.edition == lexicon.embeddings.edition
    assert times == {path: path.stat().st_mtime_ns for path in config.work_directory.iterdir()}
