"""What `cort-predict-raw` writes: a sentence a line, with a tag around each mention."""

from __future__ import annotations

from html import escape

from ..corpus import Annotated


def tagged_lines(result: Annotated) -> str:
    document, annotation = result
    entities = {m: at for at, e in enumerate(annotation.entities, 1) for m in e.mentions}
    ids = {m: at for at, m in enumerate(sorted(entities, key=lambda m: (m.first, -m.last)))}
    antecedents = {anaphor: antecedent for anaphor, antecedent, *_ in annotation.links}
    words = [escape(word, quote=False) for word in document.words]
    for mention, id in reversed(ids.items()):  # inner mentions first
        values = {"id": id, "span_start": mention.first, "span_end": mention.last}
        if len(annotation.entities[entities[mention] - 1].mentions) > 1:
            values["entity"] = entities[mention]
        if (antecedent := antecedents.get(mention)) in ids and antecedent:
            values["antecedent"] = ids[antecedent]
        attributes = " ".join(f'{name}="{value}"' for name, value in values.items())
        words[mention.first] = f"<mention {attributes}>{words[mention.first]}"
        words[mention.last] += "</mention>"
    return "".join(" ".join(words[at] for at in nodes) + "\n" for nodes in document.sentences)
