"""Pretrained vectors for a list of words, from a GloVe-format file or an encoder's embeddings."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
import numpy.typing as npt

from ..backends.neural.encoder.torch_encoder import Encoder
from ..util.errors import PlugcorefError
from ..util.files import read_lines

Vectors = dict[str, npt.NDArray[np.float32]]


def from_file(path: str, wanted: Collection[str]) -> Vectors:
    """Each line is a word and its numbers. A word2vec header is skipped, and case is ignored."""
    vectors: Vectors = {}
    width = 0
    for number, line in enumerate(read_lines(path), 1):
        fields = line.replace("\t", " ").strip(" ").split(" ")
        fields = [field for field in fields if field]
        if not fields or (not width and len(fields) == 2 and all(map(str.isdecimal, fields))):
            continue
        width = width or len(fields) - 1
        word = " ".join(fields[:-width]).lower()  # a few of GloVe's words hold spaces
        try:
            if len(fields) <= width or not width:
                raise ValueError
            if word in wanted and word not in vectors:
                vectors[word] = np.asarray_chkfinite(fields[-width:], dtype=np.float32)
        except ValueError:
            cause = f"expected a word and {width or 'its'} numbers, as in a GloVe file"
            raise PlugcorefError(cause, path, number) from None
    if not vectors:
        raise PlugcorefError("it has a vector for none of the training data's words", path)
    return vectors


def from_encoder(name: str, wanted: Collection[str]) -> Vectors:
    """The mean of each word's subwords in the embedding table."""
    encoder, words = Encoder(name), list(wanted)
    table = encoder.model.get_input_embeddings().weight.detach().numpy()
    subwords, owners = encoder.subwords(words)
    sums = np.zeros((len(words), table.shape[1]), dtype=np.float32)
    np.add.at(sums, owners, table[subwords])
    return dict(zip(words, sums / np.bincount(owners)[:, None].astype(np.float32), strict=True))
