"""The Dask script, on a local cluster."""

import sys

import pandas as pd


def test_a_directory_of_documents_becomes_one_parquet_table(root, run, tmp_path):
    inputs, output = tmp_path / "documents", tmp_path / "senses"
    (inputs / "pages").mkdir(parents=True)
    (inputs / "empty.txt").write_text("Of the.")
    (inputs / "lunch.txt").write_text("We ate hot dogs in a café.", "utf-8")
    (inputs / "pages" / "farm.html").write_text("<p>The <b>geese</b> slept.</p>")
    command = sys.executable, root / "benchmarks" / "dask_parquet.py", inputs, output
    result = run(*command, "--workers", 2)
    assert result.returncode == 0, result.stderr

    table = pd.read_parquet(output).sort_values(["file", "start"])
    lunch, farm = str(inputs / "lunch.txt"), str(inputs / "pages" / "farm.html")
    assert table[["file", "text", "lemma"]].to_numpy().tolist() == [
        [lunch, "ate", "eat"],
        [lunch, "hot dogs", "hot_dog"],
        [lunch, "café", "cafe"],
        [farm, "geese", "goose"],
        [farm, "slept", "sleep"],
    ]
    assert table[["start", "end"]].to_numpy().tolist()[:3] == [[3, 6], [7, 15], [21, 25]]
    assert table["sense"].iloc[2] == "cafe%1:06:00::"

    files = {path: path.stat().st_mtime_ns for path in output.iterdir()}
    rerun = run(*command)
    assert rerun.returncode == 1 and "output_directory must be empty" in rerun.stderr
    assert files == {path: path.stat().st_mtime_ns for path in output.iterdir()}
