"""The spaCy project, from the sample to a wheel that loads by name."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_workflow(tmp_path):
    project = tmp_path / "a project"
    shutil.copytree(ROOT / "configs", project / "configs")
    shutil.copy(ROOT / "project.yml", project)
    settings = ["--vars.overrides=training.max_epochs=6", "--vars.run=-quick"]
    command = [sys.executable, "-m", "spacy", "project", "run", "all", project, *settings]
    subprocess.run(command, check=True)
    assert json.loads((project / "metrics/sample/default-quick.json").read_bytes())["f"] > 0.5

    (wheel,) = (project / "packages/sample/default-quick").glob("*.whl")
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site")
    about = next(site.glob("*.dist-info/METADATA")).read_text()
    assert "Requires-Dist: spacy-nested-ner>=" in about
    assert "`FAC`, `LOC`, `ORG`, `PER`" in about and "SPANS_SC_F" in about
    assert "model-labelled" in about
    program = """
import spacy
doc = spacy.load("en_nested_sample_default_quick")("She lives in Paris.")
print(doc.spans["sc"][0], doc.spans["sc"][0]._.nested_depth)
"""
    env = os.environ | {"PYTHONPATH": str(site)}
    assert subprocess.check_output([sys.executable, "-c", program], env=env) == b"Paris 0\n"


def test_what_cannot_be_packaged(cli, saved, sample):
    assert "holds no pipeline" in cli("package", sample, "dist", code=1).err
    assert "version 'new'" in cli("package", saved, "dist", "--version", "new", code=1).err
    Path(shutil.copytree(saved, "damaged"), "nested_ner/model").write_bytes(b"")
    assert "'model' is damaged" in cli("package", "damaged", "dist", code=1).err
    assert not Path("dist").exists()
