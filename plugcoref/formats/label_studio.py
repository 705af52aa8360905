"""Label Studio's JSON: a task for each document, with regions and relations between them."""

from __future__ import annotations

import html
import json
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..corpus import Annotated, Source
from ..corpus.document import with_source
from ..util.errors import quote
from .characters import holds, placed_text, split_text, ways_of_counting
from .json_dialects import Fail, Record, is_list_of, is_numbers, is_words
from .notes import Unmodelled
from .standoff import RELATION, LabelledChain, Marked, chains_of, is_identity, joined, labels_among
from .writer import count_layers

NAME = "label-studio"

_CONFIGURATION = """<View>
  <Relations>
    <Relation value="{relation}"/>
  </Relations>
  <Labels name="label" toName="text">
{labels}  </Labels>
  <Text name="text" value="$text"/>
</View>
"""


def is_task(record: Record) -> bool:
    has_results = "annotations" in record or "predictions" in record
    return has_results and isinstance(record.get("data"), dict)


def parse(task: Record, source: Source, default: str, fail: Fail) -> Annotated:
    data, line, passed_over = task["data"], source.line or 1, list[tuple[str, int]]()
    texts = [own for key, own in data.items() if isinstance(own, str) and key != "doc_key"]
    if not isinstance(text := data.get("text", texts[0] if len(texts) == 1 else None), str):
        raise fail('the task\'s "data" must have a string "text"')
    results = _results(task, fail, passed_over, line)
    spans = _spans([own for own in results or () if own.get("type") == "labels"], text, line, fail)
    links, unread = [], list[str]()
    for own in results or ():
        labels = own.get("labels") or [RELATION]  # a relation has none until one is picked
        if own.get("type") == "relation" and is_words(labels):
            ends = [str(own.get(end)) for end in ("from_id", "to_id")]
            if not any(map(is_identity, labels)):
                passed_over.append((f"{quote(labels[0])} relations", line))
                unread += labels
            elif not all(end in spans for end in ends):
                raise fail(f"the relation's ends {quote(ends)} are not regions of this task")
            else:
                links.append(ends)
        elif own.get("type") != "labels":
            passed_over.append((f"results of the type {quote(own.get('type'))}", line))
            unread.append(str(own.get("from_name")))
    lost = {f'"{key}" fields': 1 for key in data if data[key] is not text and key != "doc_key"}
    unread += [span.type for span in spans.values() if span.type]
    remainder = Unmodelled(lost, is_raw=True)
    source = replace(
        source, format=NAME, remainder=remainder, passed_over=passed_over, unread=unread
    )
    document = with_source(split_text(text, str(data.get("doc_key", default))), source)
    if "doc_key" not in data:
        document = replace(document, metadata={"unnamed": "yes"})
    annotation = joined(document, spans, links, passed_over)
    if results is None:
        marks = (False,) * len(document.sentence_starts)
        annotation = replace(annotation, annotated_sentences=marks)
    return Annotated(document, annotation)


def _results(
    task: Record, fail: Fail, passed_over: list[tuple[str, int]], line: int
) -> list[Record] | None:
    """Of the ground truth or the latest annotation; None for a task that nobody has finished.

    Only an export has `annotations`. Its predictions are not read, since nobody has checked them.
    """

    def has_results(value: Any) -> bool:
        return isinstance(value, dict) and is_list_of(value.get("result"), _is_object)

    key = "annotations" if "annotations" in task else "predictions"
    if not is_list_of(task[key], has_results):
        raise fail(f'"{key}" must be a list of objects that each have a list as "result"')
    finished = [own for own in task[key] if not own.get("was_cancelled")]
    finished.sort(key=lambda own: (bool(own.get("ground_truth")), str(own.get("updated_at"))))
    passed_over += [(f"earlier {key} of a task", line)] * len(finished[1:])
    passed_over += [("tasks that nobody has annotated", line)] * (not finished)
    return finished[-1]["result"] if finished else None


def _is_object(value: object) -> bool:
    return isinstance(value, dict)


def _spans(regions: Sequence[Record], text: str, line: int, fail: Fail) -> dict[Hashable, Marked]:
    values = {str(own.get("id", at)): own.get("value") for at, own in enumerate(regions)}
    found = {}
    for id, value in values.items():
        if not (isinstance(value, dict) and is_numbers([value.get("start"), value.get("end")])):
            raise fail(f'the region {quote(id)} must have a "value" with a "start" and an "end"')
        labels = value["labels"] if is_words(value.get("labels")) else []
        found[id] = value["start"], value["end"], str(value.get("text") or ""), labels

    def fits(start: int, end: int, quoted: str) -> bool:
        """The editor quotes a line break as \\n."""
        return any(holds(text, [(start, end)], own) for own in (quoted, quoted.replace("\\n", " ")))

    misfits = []
    for ours in ways_of_counting(text):
        misfits.append([own for a, b, own, _ in found.values() if not fits(ours(a), ours(b), own)])
        if not misfits[-1]:
            return {
                id: Marked([(ours(a), ours(b))], next(iter(labels), None), line)
                for id, (a, b, _, labels) in found.items()
            }
    raise fail(f"the text does not have {quote(min(misfits, key=len)[0])} where its region says")


def write(documents: Iterable[Annotated], losses: Counter[str]) -> Iterator[str]:
    """Entities are predictions, which Label Studio shows for correction."""
    separator = "\n"
    yield "["
    for annotated in documents:
        placed = placed_text(annotated.document)
        count_layers(annotated.document, {"text", "offsets", "paragraph_starts"}, losses)
        results = list(_written(chains_of(annotated, placed, losses, gaps=False), placed.text))
        task = {
            "data": {"text": placed.text, "doc_key": annotated.document.id},
            "predictions": [{"model_version": "plugcoref", "result": results}],
        }
        yield separator + json.dumps(task, ensure_ascii=False)
        separator = ",\n"
    yield "\n]\n"


def _written(chains: Iterable[LabelledChain], text: str) -> Iterator[Record]:
    relations = []
    for number, (label, mentions) in enumerate(chains, 1):
        for place, [(start, end)] in enumerate(mentions):
            value = {"start": start, "end": end, "text": text[start:end], "labels": [label]}
            region = {"from_name": "label", "to_name": "text", "type": "labels", "value": value}
            yield {"id": (id := f"e{number}m{place}"), **region}
            relations += [{"from_id": id, "to_id": f"e{number}m{place - 1}"}] * bool(place)
    for ends in relations:
        yield {**ends, "type": "relation", "direction": "right", "labels": [RELATION]}


def configuration(documents: Iterable[Annotated]) -> tuple[str, str]:
    """The labelling interface, and the ending of its file."""
    chains = (
        chain
        for annotated in documents
        for chain in chains_of(annotated, placed_text(annotated.document), Counter(), gaps=False)
    )
    labels = "".join(f'    <Label value="{html.escape(own)}"/>\n' for own in labels_among(chains))
    return _CONFIGURATION.format(relation=RELATION, labels=labels), ".xml"
