"""Picks the layer and the feature that hold the entities in WebAnno's and INCEpTION's files."""

from ...nesting.tree import Entity
from ..source import Source

#: By layer and then by feature, the spans, each labelled with its value of the feature.
Layers = dict[str, dict[str, list[Entity]]]

_LABEL_FEATURES = ("value", "label", "type", "tag", "category")
_NO_LABELS = frozenset({"", "true", "false"})


def may_hold_entities(layer: str) -> bool:
    """The other built-in layers are tokens, parts of speech, lemmas and the like."""
    is_built_in = layer.startswith(("de.tudarmstadt.", "org.dkpro.", "uima."))
    return _is_named_entity(layer) or not is_built_in


def _is_named_entity(layer: str) -> bool:
    return layer.endswith(".NamedEntity")


def entities(layers: Layers, source: Source) -> list[Entity]:
    """Those of the named entity layer, or else those of the custom layers."""
    spans = {layer: _labelled(layer, features, source) for layer, features in layers.items()}
    has_named = any(found for layer, found in spans.items() if _is_named_entity(layer))
    kept = []
    for layer, found in spans.items():
        if _is_named_entity(layer) or not has_named:
            kept += found
        else:
            for _ in found:
                source.omit(f"spans of the layer {layer}", source.name)
    return kept


def _labelled(layer: str, features: dict[str, list[Entity]], source: Source) -> list[Entity]:
    by_name = {name.lower(): spans for name, spans in features.items()}
    for name in _LABEL_FEATURES:
        if name in by_name:
            return by_name[name]
    filled = [n for n, spans in features.items() if {span.label for span in spans} - _NO_LABELS]
    for name in filled[1:]:
        source.omit(f"files' values of {layer}.{name}, as {filled[0]} is the label", source.name)
    if filled:
        return features[filled[0]]
    return [span._replace(label="") for span in next(iter(features.values()), [])]
