"""Print the spans, lemmas and part of speech of each annotation of sample.txt, as TSV.

targets.tsv is this script's output under release e4a72a6. sample.txt is model-written.
The part of speech is the one with the greatest summed posterior, which only the tagger decides.

    git worktree add ../release e4a72a6
    cd tests/pipeline/release && PYTHONPATH=../../../../release python record.py > targets.tsv
"""

from collections import Counter
from pathlib import Path

import wsd

if __name__ == "__main__":
    text = Path(__file__).with_name("sample.txt").read_text(encoding="utf-8")
    for prediction in wsd.annotate(text):
        spans = " ".join(f"{start}:{end}" for start, end in prediction.spans)
        totals = Counter()
        for sense, probability in prediction.ranking:
            totals[sense.pos] += probability
        [(pos, _)] = totals.most_common(1)
        lemmas = sorted({sense.lemma for sense, _ in prediction.ranking if sense.pos == pos})
        print(spans, " ".join(lemmas), pos, sep="\t")
