"""The job of `build_NB2.sh`, written with scikit-learn, as a peer for `speed.py`."""

import sys

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.metrics import confusion_matrix
from sklearn.naive_bayes import MultinomialNB


def read_vectors(path: str) -> tuple[list[str], list[dict[str, float]]]:
    """Return a file's labels and feature counts."""
    with open(path) as file:
        lines = [line.split() for line in file]
    rows = [{f: float(v) for f, v in (pair.split(":") for pair in line[1:])} for line in lines]
    return [line[0] for line in lines], rows


def main(train: str, test: str, prior_delta: str, delta: str, model: str, output: str) -> None:
    """Train, test and write the three reports."""
    data = {"training": read_vectors(train), "test": read_vectors(test)}
    vectorizer = DictVectorizer()
    labels, rows = data["training"]
    matrices = {
        "training": vectorizer.fit_transform(rows),
        "test": vectorizer.transform(data["test"][1]),
    }
    counts = np.unique(labels, return_counts=True)[1] + float(prior_delta)
    classifier = MultinomialNB(alpha=float(delta), class_prior=counts / counts.sum())
    classes = classifier.fit(matrices["training"], labels).classes_.tolist()
    with open(model, "w") as file:
        for name, p in zip(classes, np.exp(classifier.class_log_prior_), strict=True):
            file.write(f"{name} {p} {np.log10(p)}\n")
        for name, logs in zip(classes, classifier.feature_log_prob_, strict=True):
            columns = vectorizer.feature_names_, np.exp(logs).tolist(), (logs / np.log(10)).tolist()
            file.writelines(f"{f} {name} {p} {log}\n" for f, p, log in zip(*columns, strict=True))
    with open(output, "w") as file:
        for section, (true_labels, _) in data.items():
            posteriors = classifier.predict_proba(matrices[section])
            file.write(f"%%%%% {section} data:\n")
            pairs = zip(true_labels, posteriors.tolist(), strict=True)
            for index, (label, probabilities) in enumerate(pairs):
                ranked = sorted(zip(probabilities, classes, strict=True), reverse=True)
                file.write(f"array:{index} {label} {' '.join(f'{c} {p}' for p, c in ranked)}\n")
            matrix = confusion_matrix(true_labels, classifier.classes_[posteriors.argmax(axis=1)])
            print(matrix, f"\n{section.capitalize()} accuracy={matrix.trace() / matrix.sum()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
