"""Saying what a file is, when it is in no format that is read."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..util.errors import quote

_SIGNS = {
    "CoNLL-UA": r"^#\s*global\.columns\b.*\bIDENTITY\b|\s\(EntityID=",
    "CoNLL-U Plus": r"^#\s*global\.columns\b",
    "WebAnno TSV 2": r"^# *(webanno\.|de\.tudarmstadt\.)",
    "LitBank's .ann layout": r"^MENTION\tT\d",
    "GAP's table": r"^ID\tText\tPronoun\t",
    "OntoNotes or MUC SGML": r"<COREF\s|^<DOC DOCNO=",
    "MMAX2 XML": r"<(markables|words)[\s>]",
    "UIMA XMI": r"<xmi:XMI\s",
    "CoreNLP XML": r"CoreNLP-to-HTML",
    "SACR": r"^#(COLOR|TOKENIZATION-TYPE):|\{\w+:\w+=|^\{\w+ \w[^{}]*\}",
    "Knowtator XML": r"<annotations\s+textSource=|<knowtator-project",
    "Glozz XML": r"<metadata\s+corpusHashcode=",
    "GATE XML": r"<GateDocument[\s>]",
    "NAF": r"<[NK]AF[\s>]",
    "TCF": r"<D-Spin[\s>]",
    "TEI": r"<TEI[\s>]",
}
_ADVICE = {
    r"^paragraph_ID\s+sentence_ID\s": "these are BookNLP's words; give its .entities file",
    r"<Document\s+doc_name=": "this is one document of ECB+; give plugcoref-convert its folder",
    r"\|\[e\d|<e\d+>": "this is tagged text, which plugcoref-convert reads with -skeleton",
}
_PROSE = re.compile(r"\S*[^\W\d]\S*( \S+){3}|[^\W\d_]{8}")


def hint_for(start: Sequence[str]) -> str | None:
    """From a file's first lines that are not blank."""
    text = "\n".join(line[:2000] for line in start)
    for name, sign in _SIGNS.items():
        if re.search(sign, text, re.MULTILINE):
            return f"this is {name}, which plugcoref does not read"
    for sign, advice in _ADVICE.items():
        if re.search(sign, text):
            return advice
    if "\t" not in text and text[0] != "<" and _PROSE.search(text):
        return (
            f"{quote(start[0])} looks like raw text, which has no coreference to read; "
            "plugcoref-predict takes it from a file whose name ends in .txt"
        )
    return None
