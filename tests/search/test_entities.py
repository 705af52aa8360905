"""The search for entities: its hypotheses, features and updates, against brute force."""

import copy
from collections import Counter
from itertools import product

import networkx
import numpy as np
import pytest
from helpers import NEURAL, annotated, chains, f1, graph_of, predictions, run_python
from hypothesis import given, settings, strategies as st

import plugcoref
from plugcoref import Approach, MentionGraph, PlugcorefError
from plugcoref._ext.kernel import Weights
from plugcoref.features import FeatureSet, GraphFeatures
from plugcoref.features.plugin_values import PluginValues
from plugcoref.graph.access import table_of
from plugcoref.graph.graph import Gold
from plugcoref.search.entities import EntityScorer
from plugcoref.search.entity_arcs import FixedScores
from plugcoref.search.examples import Example, make_example
from plugcoref.testing import check_approach

seeds = st.integers(0, 10_000).map(np.random.RandomState)
ENTITY_TEMPLATES = [
    "size",
    "agree(head) ana.head",
    "first.head is_last",
    "sequence(head) gap(position)",
    "support own_size",
    "head_match size",
]


def fixed(scores, vectors=None):
    return FixedScores(scores[:, None], lambda arcs: np.zeros((len(arcs), 1)), vectors)


def greedy(entities):
    for mention in entities.mentions:
        entities.link(mention, entities.scores(mention).argmax())


def building(build=greedy, **parts):
    return Approach(
        **{"extract_substructures": MentionGraph.candidate_arcs, "build_entities": build} | parts
    )


def search(build, arcs, scores, weights):
    """The total score of what `build` links, and the arcs."""
    approach = Approach(extract_substructures=list, build_entities=build)
    scorer = EntityScorer(approach, ENTITY_TEMPLATES, weights)
    features = GraphFeatures(FeatureSet(), PluginValues(arcs.graph, approach))
    _, final, chosen = scorer.decode(features, arcs, fixed(scores))
    return final[chosen].sum(), list(chosen)


def entity_problem(random, size):
    arcs = graph_of(size).candidate_arcs()
    return arcs, random.normal(size=len(arcs)), Weights(random.normal(size=256).astype(np.float32))


@settings(max_examples=20)
@given(seeds)
def test_a_wide_beam_finds_the_best_entities(random):
    problem = entity_problem(random, 5)

    def following(positions):
        return lambda e: [e.link(m, at) for m, at in zip(e.mentions, positions, strict=True)]

    every = product(*(range(size) for size in range(1, 6)))
    best = max(search(following(positions), *problem)[0] for positions in every)
    assert search(lambda e: e.beam_search(width=64), *problem)[0] == pytest.approx(best)


@given(seeds)
def test_a_beam_of_one_is_greedy(random):
    problem = entity_problem(random, 60)

    assert search(lambda e: e.beam_search(width=1), *problem) == search(greedy, *problem)


@given(seeds)
def test_entities_are_the_components_of_links_made_in_any_order(random):
    links = networkx.empty_graph(range(1, 13))

    def build(entities):
        for at in random.permutation(12):
            mention = entities.graph.system_mentions[at + 1]
            position = random.randint(len(entities.arcs(mention)))
            entities.link(mention, position)
            if antecedent := entities.arcs(mention)[position][1].index:
                links.add_edge(mention.index, antecedent)
            members = [member.index for member in entities.members(mention)]
            assert members == sorted(networkx.node_connected_component(links, mention.index))

    assert len(search(build, *entity_problem(random, 12))[1]) == 12


@pytest.mark.parametrize("seed", range(3))
def test_the_kernel_scores_entity_vectors_as_the_network_does(seed):
    torch = pytest.importorskip("torch")
    from plugcoref.backends.neural.network.entities import EntityModule

    torch.manual_seed(seed)
    arcs, scores, weights = entity_problem(np.random.RandomState(seed), 40)
    scores[arcs.antecedents == 0] -= 3  # for entities too large to be read whole
    weights.array[:], module, nodes = 0, EntityModule(8), torch.randn(41, 8)
    approach = Approach(extract_substructures=list, build_entities=lambda e: e.beam_search())
    scorer = EntityScorer(approach, ENTITY_TEMPLATES, weights)
    features = GraphFeatures(FeatureSet(), PluginValues(arcs.graph, approach))
    given = fixed(scores, module.vectors(nodes))
    _, totals, chosen = scorer.decode(features, arcs, given)
    everything = np.ones((len(arcs), 1), bool)
    example = Example(arcs, everything, everything, np.zeros((len(arcs), 1), np.float32), None)
    space = scorer.learn(example, scorer.encode(features), given, 0, 0)
    met = space.rows["met"]
    assert list(space.search.main.choices[1:]) == list(chosen)
    assert met.all(axis=1).any()
    learned = module(nodes, torch.tensor(arcs.anaphors).long(), torch.tensor(met).long())
    assert learned.abs().max() > 0.05
    assert totals[:, 0] - scores == pytest.approx(learned.detach().numpy(), abs=1e-5)


def extended(hypothesis, mention, position):
    longer = hypothesis.copy()
    longer.link(mention, position)
    return longer


def extensions(hypotheses, mention):
    return [extended(h, mention, at) for h in hypotheses for at in range(len(h.arcs(mention)))]


@settings(max_examples=20)
@given(seeds)
def test_the_best_of_all_copies_is_what_a_wide_beam_finds(random):
    problem, best = entity_problem(random, 5), []

    def exhaustive(entities):
        every = [entities]
        for mention in entities.mentions:
            every = extensions(every, mention)
        assert entities.score == 0 and len(entities.mentions) == 5
        best.append(max(every, key=lambda hypothesis: hypothesis.score))
        return best[0]

    total = search(exhaustive, *problem)[0]
    assert total == pytest.approx(best[0].score)
    assert total == pytest.approx(search(lambda e: e.beam_search(width=64), *problem)[0])


def trained_once(build, seed, size):
    """The entity weights and the arcs' gradient after one pass, and the number of updates."""
    random = np.random.RandomState(seed)
    gold = Gold(np.array([-1, *random.randint(-1, 3, size)], np.int32))
    approach = building(build)
    arcs = MentionGraph(table_of(graph_of(size)), gold=gold).candidate_arcs()
    weights = Weights(random.normal(size=256).astype(np.float32), True)
    scorer = EntityScorer(approach, ENTITY_TEMPLATES, weights)
    inputs = scorer.encode(GraphFeatures(FeatureSet(), PluginValues(arcs.graph, approach)))
    example, scores = make_example(approach, arcs, Counter()), random.normal(size=len(arcs))
    space = scorer.learn(example, inputs, fixed(scores), 0.5, 0.25)
    return [*weights.array, *space.rows["gradient"], space.search.updates]


def laso(entities, width, is_delayed):
    """Keeps the best of all extensions, with one for each parent and entity."""
    beam, gold, delayed, last = [entities.copy()], entities.copy(), [], entities.mentions[-1]
    for mention in entities.mentions:
        best = {}
        for number, parent in enumerate(beam):
            for child in sorted(extensions([parent], mention), key=lambda h: h.score):
                best[number, child.members(mention)[0]] = child
        beam = sorted(best.values(), key=lambda h: -h.score)[:width]
        right = np.where(gold.targets(mention), gold.scores(mention), -np.inf)
        gold = extended(gold, mention, right.argmax())
        if not any(h.is_correct for h in (beam[:1] if mention is last else beam)):
            (delayed.append if is_delayed else lambda pair: entities.update(*pair))((gold, beam[0]))
            beam = [gold]
    for pair in delayed:
        entities.update(*pair)


@settings(max_examples=40)
@given(st.integers(0, 10_000), st.sampled_from([1, 3, 8]), st.booleans())
def test_laso_in_the_kernel_updates_as_its_definition_does(seed, width, is_delayed):
    name = "delayed-laso" if is_delayed else "laso"
    expected = trained_once(lambda e: laso(e, width, is_delayed), seed, 9)
    assert trained_once(lambda e: e.beam_search(width, name), seed, 9) == pytest.approx(
        expected, abs=1e-5
    )


def test_the_kinds_of_update_differ():
    kinds = "early", "max-violation", "laso", "delayed-laso"
    results = {tuple(trained_once(lambda e, k=kind: e.beam_search(2, k), 1, 20)) for kind in kinds}
    assert len(results) == 4


@given(st.integers(0, 10_000))
@settings(max_examples=20)
def test_an_update_widens_golds_lead_by_the_squared_difference_of_features(seed):
    leads = []

    def build(entities):
        def following(path):
            hypothesis = entities.copy()
            for mention, position in path:
                hypothesis.link(mention, position)
            return hypothesis

        random = np.random.RandomState(seed)
        paths = [
            [(m, random.randint(m.index)) for m in random.permutation(entities.mentions)]
            for _ in range(2)
        ]
        for _ in range(2):
            gold, predicted = map(following, paths)
            leads.append(gold.score - predicted.score)
            entities.update(gold, predicted)

    after, before = (np.array(trained_once(own, seed, 7)[:256]) for own in (build, lambda e: None))
    difference = (after - before) / (2 * 0.25)
    assert leads[1] - leads[0] == pytest.approx(0.25 * difference @ difference, abs=1e-3)


def siblings(count, seed):
    """Only an entity's middle member, or its only one, has the letter of the pronoun's sentence."""
    random, documents = np.random.RandomState(seed), []
    for at in range(count):
        a, b = random.permutation(["Ann", "Bea"])
        marks = random.permutation(["x", "y"])
        meant = random.randint(2)
        sentences = [f"{a} z", f"{b} z", f"{a} {marks[0]}", f"{b} {marks[1]}", f"{a} z", f"{b} z"]
        clusters = [[(start, start) for start in range(first, 12, 4)] for first in (0, 2)]
        clusters[meant].append((12, 12))
        documents.append(annotated([*sentences, f"she {marks[meant]}"], clusters, f"d{at}"))
    return documents


def shares_a_mark(anaphor, members):
    return anaphor.type == "pronoun" and any(member.next == anaphor.next for member in members)


def test_an_entity_feature_sees_what_no_arc_does(backend, tmp_path):
    nearest = {"extract_substructures": lambda doc: doc.candidate_arcs(2, 0)}
    options, key = {"mentions": "gold", **backend}, siblings(12, 2)
    options |= {"n_iter": 2} if "encoder" in backend else {}
    given = {"mentions": [gold.annotation.mentions for gold in key]}
    approach = building(**nearest, entity_features={"mark": shares_a_mark})
    plugcoref.train(approach, siblings(50, 1), **options).save(tmp_path / "m.npz")
    again = {"backend": backend["backend"]} if "alpha" in backend else {}
    model = plugcoref.load(tmp_path / "m.npz", approach=approach, **again)
    assert f1(model, key, **given) > 96
    with pytest.raises(PlugcorefError, match="'mark' is none of"):
        plugcoref.load(tmp_path / "m.npz", approach=building(**nearest), **again)
    if not backend:
        assert (
            f1(plugcoref.train(building(**nearest), siblings(50, 1), **options), key, **given) < 94
        )


def test_an_entity_feature_is_computed_once_for_an_anaphor_and_its_members(train_set):
    calls = Counter()

    def counted(anaphor, members):
        calls[id(anaphor.graph), anaphor.index, *(member.index for member in members)] += 1
        return len(members) / 3

    beam = building(lambda e: e.beam_search(), entity_features={"count": counted})
    model = plugcoref.train(beam, train_set[:2], n_iter=3)
    assert set(calls.values()) == {1} and max(map(len, calls)) > 4
    assert model.config["pipeline"]["entities"]["templates"] == ["count", "count ana.fine_type"]


@pytest.mark.parametrize("atom", ["head_match", "same(head)", "alike", "nearly"])
def test_entity_templates_read_comparisons_and_pair_features(atom):
    """An arc has no templates that could tell, and the third mention meets a lone one or a pair."""
    documents = [
        annotated(
            [f"Ann Ann {name}"],
            [[(0, 0), (1, 1), *[(2, 2)] * (name == "Ann")], *[[(2, 2)]] * (name != "Ann")],
            name,
        )
        for name in ("Ann", "Bea")
    ]
    features = {
        "alike": lambda a, b: a.head == b.head,
        "nearly": lambda a, b: 0.3 * (a.head == b.head),
    }
    scores = [
        f1(
            plugcoref.train(
                building(
                    entity_templates=[template],
                    pair_features={n: f for n, f in features.items() if n in template},
                ),
                documents * 9,
                features=["ana.position", "new ana.position"],
                mentions="gold",
            ),
            documents,
            mentions=[gold.annotation.mentions for gold in documents],
        )
        for template in (f"{atom} size", "size")
    ]
    assert scores[0] == 100 > scores[1]


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"entity_features": {"f": lambda a, members: 1 / 0}}, "ZeroDivisionError"),
        ({"entity_features": {"f": lambda a, members: np.ones(2)}}, "gives a vector"),
        ({"entity_features": {"f": lambda a, members: a.is_coreferent_with(members[0])}}, "gold"),
        ({"entity_features": {"f": lambda a, members: np.random.random()}}, "other values"),
        ({"entity_features": {"size": len}}, "that name is taken"),
        ({"entity_features": ["size"]}, "must be a dict"),
        (
            {"entity_features": {"f": shares_a_mark}, "build_entities": None},
            "without build_entities",
        ),
        ({"build": lambda e: e.targets(e.mentions[0])}, "for training alone"),
        ({"build": lambda e: e.offer(e.mentions[0], e.mentions)}, "its own antecedent"),
        ({"build": lambda e: e.update(e, None)}, "must be a copy"),
        ({"cost": lambda arcs, consistent, scores: scores * ~consistent}, "never negative"),
    ],
)
def test_the_check_finds_mistakes(parts, cause):
    with pytest.raises(PlugcorefError, match=cause):
        check_approach(building(**parts))


def far_apart(count, seed):
    """Each name comes again after five others."""
    random, names = np.random.RandomState(seed), "Ann Bea Cal Dan Eve Fay Gus Hal".split()
    orders = (" ".join(random.permutation(names)[:6]) for _ in range(count))
    clusters = [[(at, at), (at + 6, at + 6)] for at in range(6)]
    return [annotated([order, order], clusters, f"d{at}") for at, order in enumerate(orders)]


def remembering(entities):
    earlier = []
    for mention in entities.mentions:
        entities.offer(mention, earlier)
        entities.link(mention, entities.scores(mention).argmax())
        earlier.append(mention)


@pytest.mark.parametrize("kind", ["perceptron", "pair features", "marginal", "hinge"])
def test_offered_arcs_are_scored_and_learnt_from(kind):
    options, parts = {}, {"extract_substructures": lambda doc: doc.candidate_arcs(0, 0)}
    if kind == "pair features":
        options["features"] = ["new ana.type"]
        parts["pair_features"] = {"alike": lambda a, b: a.head == b.head}
    elif kind != "perceptron":
        pytest.importorskip("torch")
        options = NEURAL | {"loss": kind, "n_iter": 3}
    model = plugcoref.train(
        building(remembering, **parts), far_apart(12, 1), mentions="gold", **options
    )
    key = far_apart(3, 2)
    given = {"mentions": [gold.annotation.mentions for gold in key]}
    assert f1(model, key, **given) == 100
    assert len(predictions(model, key, k_best=99, **given)[0].annotation.candidates) == 12 * 13 / 2


def test_fixed_scores_build_entities_and_a_link_may_name_any_antecedent(tmp_path):
    def by_name(entities):
        firsts = {}
        for mention in entities.mentions:
            assert entities.scores(mention).tolist() == [7]
            if (first := firsts.setdefault(mention.head, mention)) is not mention:
                entities.link(mention, first)
                assert entities.antecedent(mention) is first

    approach = building(
        by_name,
        extract_substructures=lambda doc: doc.candidate_arcs(0, 0),
        score_arcs=lambda arcs: 7 + arcs.antecedents,
    )
    plugcoref.train(approach).save(tmp_path / "m.npz")
    [key] = far_apart(1, 1)
    model = plugcoref.load(tmp_path / "m.npz", approach=approach)
    result = model.predict(key.document, mentions=key.annotation.mentions)
    assert chains(result) == chains(key)
    assert [link.score for link in result.annotation.links] == [8, 9, 10, 11, 12, 13]


def test_a_deep_copy_is_a_hypothesis_of_its_own_over_the_same_mentions():
    def build(entities):
        other, mentions = copy.deepcopy([entities, entities.mentions])
        other.link(mentions[1], mentions[0])
        assert other.members(mentions[0]) == mentions[:2] and entities.mentions == mentions

    assert search(build, *entity_problem(np.random.RandomState(0), 3))[1] == []


HANDLED = """
import copy, pickle, plugcoref.data
from contextlib import suppress
from plugcoref.backends import perceptron

seen = {}

def handle(*objects):
    for each in objects:
        if type(each) not in seen and len(seen) < 200:
            seen[type(each)] = each
            for use in (copy.copy, copy.deepcopy, lambda o: pickle.loads(pickle.dumps(o)), repr):
                with suppress(Exception):
                    repr(use(each))
            if type(each).__module__.startswith("plugcoref"):
                for name in (name for name in dir(each) if name[:2] != "__"):
                    with suppress(Exception):
                        handle(getattr(each, name))
    return objects[0]

def build(entities):
    seen["entities"] = handle(entities, entities.mentions[0])
    entities.beam_search()

def meddling(anaphor, members):
    with suppress(RuntimeError):
        seen["entities"].offer(anaphor, members)

class Backend:
    def fit(self, data, settings):
        handle(data, settings, *data.examples(), data.entity_scorer())
        return perceptron.fit(data, perceptron.Settings(n_iter=1))
    load = fit
    Config = perceptron.Config

approach = plugcoref.Approach(
    extract_substructures=lambda doc: handle(doc).candidate_arcs(),
    build_entities=build,
    entity_features={"meddling": meddling},
    cost=lambda arcs, consistent: ~handle(consistent, arcs),
    cluster=lambda links, scores: handle(links, links.graph.scored_arcs()),
)
corpus = list(plugcoref.read(plugcoref.data.sample_path("dev")))[:1]
plugcoref.train(approach, corpus, backend=Backend()).predict(corpus[0].document)
names = {getattr(kind, "__name__", kind) for kind in seen}
print({"Search", "Kernel", "Weights", "MentionGraph"} - names)
"""


def test_nothing_that_a_plugin_is_handed_crashes_when_it_is_copied_or_pickled():
    assert run_python(HANDLED) == "set()\n"
