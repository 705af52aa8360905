"""What stored models make of a document, as the fixtures record it."""

import hashlib
import json


def decisions(model, document):
    """The entities' spans, and each mention's best score, as flat numbers."""
    [(_, annotation)] = model.predict_all([document], k_best=1, singletons=True)
    spans = [node for e in annotation.entities for m in e.mentions for node in (m.first, m.last)]
    return spans + [link.score for link in annotation.candidates]


def answer_scores(generator, messages):
    """The log-probability of each token of one answer. An untrained LM has near ties, so its own
    answer would be decided by rounding."""
    import torch

    prompt = generator._chat.prompt(messages)
    ids = torch.tensor(
        [[*prompt, *generator._chat.pieces(["<e", "1", ">", "She", "</e", "1", ">"])]]
    )
    with torch.no_grad():
        scores = generator._model(input_ids=ids).logits[0, len(prompt) - 1 : -1].log_softmax(-1)
    return scores.gather(1, ids[0, len(prompt) :, None])[:, 0].tolist()


def digest(value):
    text = json.dumps(
        value, default=lambda own: sorted(own) if isinstance(own, frozenset) else [*own]
    )
    return hashlib.sha256(text.encode()).hexdigest()[:16]
