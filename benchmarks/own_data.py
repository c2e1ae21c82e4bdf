"""How training copes with data as users have it. Each experiment prints test F1.

    python benchmarks/own_data.py partial       # a label annotated in half of the sentences
    python benchmarks/own_data.py base          # a new label added with --base
    python benchmarks/own_data.py brat LITBANK  # whole documents; LITBANK is the corpus's source

Run it from the project's folder, once `corpus/genia` is there.
"""

import subprocess
import sys
import tarfile
from pathlib import Path

import srsly

GENIA, WORK = Path("corpus/genia"), Path("training/own-data")
LABELS = {"DNA", "RNA", "cell_line", "cell_type", "protein"}
SHORT = "--training.max_epochs", 5


def run(*arguments):
    command = [sys.executable, "-m", "spacy_nested_ner", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def train(name, data, *options):
    if isinstance(data, list):
        srsly.write_jsonl(WORK / f"{name}.jsonl", data)
        data = WORK / f"{name}.jsonl"
    run("train", data, "--output", WORK / name, "--overwrite", *options)


def f1(name, test, labels=None):
    run("evaluate", WORK / name, test, "--output", WORK / f"{name}.json")
    rows = srsly.read_json(WORK / f"{name}.json")["per_label"]
    rows = [row for label, row in rows.items() if labels is None or label in labels]
    correct = sum(row["correct"] for row in rows)
    return round(200 * correct / sum(row["gold"] + row["predicted"] for row in rows), 2)


def only(labels, record, **marks):
    return record | {"spans": [s for s in record["spans"] if s["label"] in labels], **marks}


def partial():
    known, test = sorted(LABELS - {"protein"}), GENIA / "test.jsonl"
    for name, marks in {"unmarked": {}, "marked": {"annotated_labels": known}}.items():
        records = list(srsly.read_jsonl(GENIA / "train.jsonl"))
        records[::2] = [only(known, record, **marks) for record in records[::2]]
        train(name, records, "--dev", GENIA / "dev.jsonl", *SHORT)
        print(name, "all", f1(name, test), "protein", f1(name, test, {"protein"}))


def base():
    records, test = list(srsly.read_jsonl(GENIA / "train.jsonl")), GENIA / "test.jsonl"
    new, old = {"cell_type"}, LABELS - {"cell_type"}
    if not (WORK / "old").exists():
        train("old", [only(old, record) for record in records[:12_000]], *SHORT)
    train("new", [only(new, record) for record in records[12_000:]], "--base", WORK / "old")
    print("old labels", f1("old", test, old), "then", f1("new", test, old))
    print("new label", f1("new", test, new))


def brat(source):
    with tarfile.open(Path(source, "entities.tar.gz")) as archive:
        files = {Path(member.name).name: member for member in archive}
        for split in ("train", "dev", "test"):
            (folder := WORK / "litbank" / split).mkdir(parents=True, exist_ok=True)
            for line in Path(source, f"{split}.ids").read_text().split():
                for name in (Path(line).with_suffix(suffix).name for suffix in (".txt", ".ann")):
                    (folder / name).write_bytes(archive.extractfile(files[name]).read())
    train("brat", WORK / "litbank")
    print("documents", f1("brat", WORK / "litbank/test"))


if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    {"partial": partial, "base": base, "brat": brat}[sys.argv[1]](*sys.argv[2:])
