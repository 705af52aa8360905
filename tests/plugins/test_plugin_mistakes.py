"""A plugin cannot corrupt us: each mistake gives the right result, or one message at its line."""

import warnings
from pathlib import Path

import pytest
from helpers import DEV, RANKING, plugin_file, predictions, shared

import plugcoref
from plugcoref import PlugcorefError, PlugcorefWarning

FIRST = "first = []\n"  # which keeps a graph, so that its parts can turn up in a later one


def outcome(plugin, dev_set):
    return predictions(plugcoref.train(plugin, n_iter=2), dev_set, k_best=2)


HARMLESS = {
    "pops the dummy": """
        def extract_substructures(doc):
            doc.system_mentions.pop(0)
            mentions = doc.system_mentions
            return [[(mentions[a.index], mentions[b.index]) for a, b in own]
                    for own in doc.candidate_arcs().substructures()]
        """,
    "reuses a buffer": """
        buffer = np.zeros((3, 9999), np.int32)
        def extract_substructures(doc):
            arcs = doc.candidate_arcs()
            own = buffer[0, : len(arcs)], buffer[1, : len(arcs)], buffer[2, : len(doc)]
            own[0][:], own[1][:], own[2][:] = arcs.anaphors, arcs.antecedents, arcs.offsets
            return plugcoref.Arcs(doc, *own)
        """,
    "reuses a buffer of costs": """
        buffer = np.zeros(9999, np.float32)
        def cost(arcs, consistent):
            buffer[: len(arcs)] = plugcoref.costs.default(arcs, consistent)
            return buffer[: len(arcs)]
        """,
    "edits attributes": """
        def extract_substructures(doc):
            doc.column("type").reverse()
            doc.column("words")[0].append("x")
            for mention in doc.system_mentions[1:]:
                mention.modifiers.clear()
            return doc.candidate_arcs()
        """,
    "edits its own candidates": """
        def extract_substructures(doc):
            arcs = doc.candidate_arcs()
            arcs.antecedents += 1
            arcs.antecedents = arcs.antecedents - 1
            return arcs
        """,
    "edits gold": """
        def cost(arcs, consistent):
            costs = plugcoref.costs.default(arcs, consistent)
            arcs.graph.gold_entities[:], consistent[:], arcs.anaphors = 0, True, None
            return costs
        """,
    "edits scores": """
        def decode(arcs, scores):
            best = scores.argmax()
            scores[:] = 0
            yield best
        """,
    "edits links": """
        def cluster(links, scores):
            groups = list(links)
            links.anaphors[:], scores[:], links.graph.scored_arcs().scores[:] = 1, 0, 0
            return groups
        """,
    "groups with the dummy": """
        def cluster(links, scores):
            starts = np.arange(1, len(links.graph))
            ends = [*links.anaphors, *starts], [*links.antecedents, *0 * starts]
            return plugcoref.Arcs(links.graph, *ends)
        """,
    "keeps notes on the graph": """
        def extract_substructures(doc):
            doc.notes = {mention: 0 for mention in doc.system_mentions}
            return doc.candidate_arcs()
        def decode(arcs, scores):
            return [scores.argmax() + arcs.graph.notes[arcs[0][0]]]
        """,
    "imports everything": "from math import *",  # with cos, which is nearly cost
    "has a helper that is nearly a hook": """
        def decoder(scores):
            return np.argmax(scores)
        def decode(arcs, scores):
            return [decoder(scores)]
        """,
}


@pytest.mark.parametrize("name", HARMLESS)
@pytest.mark.usefixtures("cli")
def test_changing_what_a_plugin_is_handed_changes_nothing_else(name, dev_set):
    with warnings.catch_warnings():
        warnings.simplefilter("error", PlugcorefWarning)
        assert outcome(plugin_file(HARMLESS[name]), dev_set) == outcome("ranking", dev_set)


def entities(body):
    return f"{FIRST}def build_entities(entities):\n    first.append(entities)\n    {body}"


def of_another(hook, arguments, graph, result):
    return f"{FIRST}def {hook}({arguments}):\n    first.append({graph})\n    return {result}"


FATAL = [
    ("def decode(arcs, scores):\n    arcs.antecedents.sort()", 6, "read-only"),
    ("def decode(arcs, scores):\n    arcs.anaphors.setflags(write=True)", 6, "WRITEABLE"),
    ("decode = lambda arcs, scores: (scores > 0).tolist()", 5, "a list of positions"),
    ("extract_substructures = lambda doc: doc.document.empty_nodes.clear()", 5, "read-only"),
    ("def cost(arcs, consistent):\n    arcs.offsets[:] = 10**6", 6, "read-only"),
    ("def score_arcs(arcs):\n    arcs.anaphors[:] = 10**6", 6, "read-only"),
    (entities("entities.arcs(entities.mentions[3]).antecedents[:] *= 10**6"), 8, "read-only"),
    (entities("entities.scores(first[0].graph.system_mentions[1])"), 8, "another document"),
    (
        entities("entities.scores(plugcoref.GraphMention(entities.graph, 999))"),
        8,
        "another document",
    ),
    (
        of_another("extract_substructures", "doc", "doc", "first[0].candidate_arcs()"),
        6,
        "arcs of another",
    ),
    (
        of_another("extract_substructures", "doc", "doc", "[first[0].candidate_arcs()]"),
        6,
        "mention of another",
    ),
    (of_another("cluster", "links, scores", "links", "first[0]"), 6, "arcs of another"),
    (of_another("cluster", "links, scores", "links", "list(first[0])"), 6, "mention of another"),
    (
        of_another("find_mentions", "document, found", "found", "max(first, key=len)"),
        6,
        "not ascending nodes",
    ),
    ("cluster = lambda links, scores: plugcoref.Arcs(links.graph, [-1], [1])", 5, "not between"),
    ("extract_substructures = lambda doc: plugcoref.Arcs(doc, [1.5], [0])", 5, "whole numbers"),
    ("extract_substructures = lambda doc: plugcoref.Arcs(doc, [[2]], [[1]])", 5, "two lists"),
    (
        "extract_substructures = lambda doc: [[(plugcoref.GraphMention(doc, 999),) * 2]]",
        5,
        "not between",
    ),
    ("extract_substructures = lambda doc: doc.scored_arcs()", 5, "not scored yet"),
    ("cost = lambda arcs, consistent: np.where(consistent, 0, np.nan)", 5, "returned NaN"),
    ("cost = lambda arcs, consistent: np.where(consistent, 0, 1e300)", 5, "infinite"),
    ("cost = lambda arc, label='+': np.nan", 5, "returned NaN"),
    ("cost = plugcoref.costs.ByErrorType(np.nan)", 5, "must be finite"),
    ("find_mentions = lambda document, found: [(0, 1)]", 5, "must return Mentions"),
    ("find_mentions = lambda document, found: [plugcoref.Mention.span(3, 1)]", 5, "not ascending"),
    ("find_mentions = lambda document, found: found.append(found[0])", 5, "a list of Mentions"),
    ("pair_features = {'x': lambda a, b: a.is_coreferent_with(b)}", 5, "gold coreference is not"),
    ("mention_features = {'x': lambda m: m.graph.gold_entities[m.index]}", 5, "gold coreference"),
    ("pair_features = {'x': lambda a, b: np.ones(3)}", 5, "'x' gives a vector"),
    ("arc_features = lambda arcs: {'x': np.ones(3)}", 5, "one value for each"),
    ("arc_features = lambda arcs: np.ones(len(arcs))", 5, "a dict from names"),
    ("arc_features = lambda arcs: {f'x{len(arcs)}': arcs.anaphors}", 5, "as it did before"),
    ("templates = [\n    'ana.gendre ante.type',\n]", 6, "did you mean 'gender'"),
    ("pair_features = {'rhyme': min}\ntemplates = ['rhmye ana.type']", 6, "did you mean 'rhyme'"),
    ("entity_templates = ['size agree(gendre)']\nbuild_entities = print", 5, "no attribute"),
    ("perceptron_defaults = {'dropout': 2}", 5, "dropout is 2"),
    ("del decode\ndecoder = lambda arcs, scores: [0]", 6, "did you mean decode"),
]


@pytest.mark.parametrize(("source", "line", "cause"), FATAL, ids=[own[2] for own in FATAL])
def test_a_mistake_gives_one_message_at_the_plugins_line(source, line, cause, cli):
    words = ["train", "-n_iter", 1, "-dev", DEV]
    if "score_arcs" in source:
        words = ["predict", "-in", DEV, "-out", "a.jsonl"]
    message = cli(*words, "-approach", plugin_file(source), status=2)
    assert message.count("error:") == 1
    assert f"error: mine.py, line {line}: " in message
    assert cause in message.splitlines()[-1]


MISTAKEN = [
    ("def loss(score): pass", "loss must be a function loss(scores, arcs, consistent)"),
    ("cluster = lambda links: links", "cluster must be a function cluster(links, scores)"),
    ("pair_features = [min]", "pair_features must be a dict"),
    ("templates = ['ana.type=pronuon ante.head']", "did you mean pronoun?"),
    ("templates = '[ante.gender=Masc|fem]\\nana.head'", "did you mean Fem?"),
    ("templates = ['ana.quoted=yes ante.head']", "it is False or True"),
    ("templates = ['ana.head=She ante.head']", "in lower case"),
    ("mention_features = {'x': bool}; templates = ['ana.x=true']", "did you mean True?"),
    ("mention_features = {'x': lambda m: np.ones((2, 2))}", "'x' gives an array of shape"),
    ("mention_features = {'x': lambda m: np.ones(2 + m.index)}", "different lengths"),
    ("mention_features = {'x': lambda m: m.text.lower}", "no string, number"),
    ("entity_templates = ['size']", "no effect without build_entities"),
]


@pytest.mark.parametrize(("source", "cause"), MISTAKEN, ids=[own[1][:25] for own in MISTAKEN])
def test_a_mistake_that_is_certain_ends_the_training(source, cause, cli):
    message = cli("train", "-approach", plugin_file(source), status=2)
    assert "error: mine.py, line 5: " in message
    assert cause in message


DOUBTFUL = [
    ("def cost_function(arcs, consistent): pass", "did you mean cost?"),
    ("pairwise_features = {'x': min}", "did you mean pair_features?"),
    ("def find_mention(document, found): pass", "did you mean find_mentions?"),
    ("def build_network(width): pass", "did you mean make_network?"),
    ("TEMPLATES = ['ana.type']", "did you mean templates?"),
]


@pytest.mark.parametrize(("source", "cause"), DOUBTFUL, ids=[own[1] for own in DOUBTFUL])
def test_a_name_that_is_nearly_a_hooks_warns_in_training_and_fails_the_check(source, cause, cli):
    cli("train", "-approach", plugin_file(source), "-n_iter", 1)
    [warning] = [line for line in cli.stderr.splitlines() if line.startswith("warning")]
    assert warning.startswith("warning: mine.py, line 5: ")
    assert cause in warning
    message = cli("check", "mine.py", status=2)
    assert "error: mine.py, line 5: " in message
    assert cause in message


def test_a_value_that_the_training_data_lacks_is_a_warning_and_no_failure(cli):
    Path("mine.txt").write_text("@default\nana.fine_type=definit ante.head\n")
    cli("train", "-features", "mine.txt", "-n_iter", 1)
    assert "mine.txt, line 2: no training mention has the fine_type 'definit'" in cli.stderr
    assert "ok: it fits" in cli("check", plugin_file("templates = ['ana.head=zebra ante.head']"))


def test_a_hook_that_a_flag_does_not_take_is_not_dropped_in_silence(cli):
    Path("mine.py").write_text("templates = ['ana.type']\nfind_mentions = lambda d, found: found\n")
    cli("train", "-features", "mine.py", "-n_iter", 1)
    assert (
        "line 2: find_mentions has no effect, since the file is not given as -mentions"
        in cli.stderr
    )
    cli("train", "-features", "mine.py", "-mentions", "mine.py", "-n_iter", 1)
    assert "warning" not in cli.stderr


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("pair_features = {'x': lambda a, b: np.random.rand()}", "'x' gives other values"),
        ("find_mentions = lambda d, found: found[np.random.randint(20) :]", "other mentions"),
        ("find_mentions = lambda d, found: []", "finds no mention"),
        ("cost = lambda arcs, consistent: 1.0 * consistent", "must be 0 for arcs"),
        ("cluster = lambda links, scores: [links.graph.system_mentions]", "correct entities"),
    ],
    ids=lambda value: value[:14],
)
def test_the_check_takes_a_file_with_one_part_alone(source, cause, cli):
    Path("part.py").write_text(f"{RANKING.splitlines()[0]}\n{source}\n")
    message = cli("check", "part.py", status=2)
    assert "part.py, line 2" in message
    assert cause in message


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("edits_arcs_in_decoder", 9),
        ("edits_entity_arcs", 12),
        ("pops_the_dummy", 0),
        ("reuses_a_buffer", 0),
    ],
)
@pytest.mark.usefixtures("cli")
def test_the_shared_cases(name, line, dev_set):
    path = shared(f"cases/plugins/{name}.py")
    if line:
        with pytest.raises(PlugcorefError, match=f"line {line}: .*read-only"):
            plugcoref.train(path)
        return
    careful = path.read_text().replace("= doc.system_mentions", "= list(doc.system_mentions)")
    Path("careful.py").write_text(
        careful.replace("BUFFER[:, : len(arcs)]", "BUFFER[:, : len(arcs)].copy()")
    )
    assert outcome(path, dev_set) == outcome("careful.py", dev_set)
