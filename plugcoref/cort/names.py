"""cort's names for what we call something else."""

from __future__ import annotations

PART_NAMES = {"LABELS": "labels", "extract_testing_substructures": "extract_substructures"}

_APPROACHES = "cort.coreference.approaches"
_PATHS = {
    f"{_APPROACHES}.mention_ranking.extract_substructures": "ranking",
    f"{_APPROACHES}.mention_ranking.RankingPerceptron": "ranking",
    f"{_APPROACHES}.mention_ranking.RankingPerceptronClosest": "closest",
    f"{_APPROACHES}.antecedent_trees.extract_substructures": "tree",
    f"{_APPROACHES}.antecedent_trees.AntecedentTreePerceptron": "tree",
    f"{_APPROACHES}.mention_pairs.extract_training_substructures": "pair",
    f"{_APPROACHES}.mention_pairs.extract_testing_substructures": "pair",
    f"{_APPROACHES}.mention_pairs.MentionPairsPerceptron": "pair",
    "cort.coreference.cost_functions.cost_based_on_consistency": "default",
    "cort.coreference.cost_functions.null_cost": "null",
    "cort.coreference.clusterer.all_ante": "transitive_closure",
    "cort.coreference.clusterer.best_first": "best_first",
}

CORT_FEATURES = "cort.coreference.features."
_FEATURES = {
    "sem_class": "semantic_class",
    "gr_func": "function",
    "head_ner": "name_type",
    "preceding_token": "previous",
    "next_token": "next",
}


def plugin_name(path: str) -> str:
    """The installed name for one of cort's import paths; any other path as it is."""
    return _PATHS.get(path, path)


def feature_name(line: str) -> str:
    """Our name for a line of one of cort's feature files; any other line as it is."""
    name = line.removeprefix(CORT_FEATURES)
    return _FEATURES.get(name, name) if name.isidentifier() else line


def function_feature_name(path: str) -> str:
    """With its module, so that a function called `head` does not replace our attribute."""
    return path.replace(".", "_")
