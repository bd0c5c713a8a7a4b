"""pandas and Dask, each for real."""

import wsd

TEXT = "They served fried bass and hot dogs."


def test_a_frame_is_a_corpus_and_results_are_a_frame(bass_csv):
    import pandas

    frame = pandas.read_csv(bass_csv)
    model = wsd.train(frame)
    assert model.signature == wsd.train(bass_csv).signature
    results = model.disambiguate_many([(TEXT, "bass"), (TEXT, "trout")], errors="none").to_frame()
    assert results["sense"][0] == "fish" and results["sense"].isna().tolist() == [False, True]
    assert wsd.annotate(TEXT).to_frame()["text"].tolist() == ["served", "fried", "bass", "hot dogs"]


def test_a_frame_has_the_rows_of_to_dict_for_any_kind_of_sentence():
    long_text = f"{'Word after word. ' * 200}A bass. {'More and more. ' * 200}"
    items = [(f"  {TEXT} ", "bass"), (["New York", "bass"], "bass"), (long_text, "bass")]
    predictions = wsd.disambiguate_many(items)
    predictions += wsd.annotate(f"{TEXT}  {'intercontinental ' * 100}bass.\n\n{TEXT}")[::-2]
    assert predictions.to_frame().to_dict("records") == [p.to_dict() for p in predictions]
    assert wsd.annotate("").to_frame().shape == (0, 11)


def test_annotation_on_a_local_dask_cluster(six_lines):
    from dask.distributed import Client, LocalCluster

    texts, own = [TEXT, "She plays bass in a band."] * 3, wsd.train(six_lines)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        for annotate in (wsd.annotate, wsd.load().annotate, own.annotate):
            assert client.gather(client.map(annotate, texts)) == list(map(annotate, texts))
        copies = client.gather([client.submit(id, own, pure=False) for _ in range(8)])
        assert len(set(copies)) <= 2
