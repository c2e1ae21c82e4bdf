"""Draw docs/speed.svg from the GENIA metrics and the speeds that `speed.py` measured."""

import matplotlib.pyplot as plt
import srsly

plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "0", "font.family": "sans-serif"})
figure, axes = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
for key, speed in srsly.read_json("metrics/speed.json").items():
    corpus, name = key.split("/")
    if corpus == "genia" and name != "ner":  # That one is trained only enough to be timed.
        f1 = 100 * srsly.read_json(f"metrics/genia/{name}.json")["f"]
        axes.scatter(speed, f1, s=60, color="#888888" if name == "spancat" else "#1f6feb")
        axes.annotate(name, (speed, f1), (0, 8), textcoords="offset points", ha="center")
axes.set(xscale="log", xlabel="Words a second, one thread", ylabel="GENIA test F1")
axes.margins(0.15)
axes.xaxis.set_major_formatter("{x:,.0f}")
axes.spines[["top", "right"]].set_visible(False)
figure.savefig("docs/speed.svg", metadata={"Date": None, "Creator": None})
