from . import (
    anaphoricity as anaphoricity,
    clusterers as clusterers,
    costs as costs,
    decoders as decoders,
    marks as marks,
    perceptrons as perceptrons,
    protocols as protocols,
    testing as testing,
)
from ._version import __version__ as __version__
from .api.inspection import Inspection as Inspection, inspect as inspect
from .api.loading import load as load
from .api.model import Model as Model
from .api.training import train as train, train_many as train_many
from .corpus import (
    Annotated as Annotated,
    Annotation as Annotation,
    Document as Document,
    Entity as Entity,
    Link as Link,
    Mention as Mention,
    Quotation as Quotation,
    Relation as Relation,
)
from .evaluation import (
    Protocol as Protocol,
    Score as Score,
    Scores as Scores,
    macro_average as macro_average,
    score as score,
)
from .evaluation.matching import (
    MatchedDocument as MatchedDocument,
    conll_f1 as conll_f1,
    match_mentions as match_mentions,
)
from .experiments.comparing import compare as compare
from .experiments.comparison import Comparison as Comparison
from .experiments.system import Run as Run, System as System
from .formats import Format as Format, read as read, write as write
from .formats.antecedents import (
    read_antecedents as read_antecedents,
    write_antecedents as write_antecedents,
)
from .formats.ecbplus import read_ecbplus as read_ecbplus
from .formats.outputs import open_output as open_output
from .graph import Arcs as Arcs, GraphMention as GraphMention, MentionGraph as MentionGraph
from .history import Epoch as Epoch, History as History
from .lang import Language as Language
from .pipeline.explanation import Explanation as Explanation
from .protocols import (
    ArcScorer as ArcScorer,
    Backend as Backend,
    DocumentMentions as DocumentMentions,
    MentionFinder as MentionFinder,
    Trained as Trained,
    TrainedFinder as TrainedFinder,
    TrainingData as TrainingData,
    TrainingExample as TrainingExample,
)
from .rewriting.editor import Edit as Edit
from .rewriting.rewrite import Rewrite as Rewrite
from .search.approach import Approach as Approach
from .search.hypotheses import Entities as Entities
from .state import State as State
from .syntax.written import as_written as as_written
from .util.errors import PlugcorefError as PlugcorefError, PlugcorefWarning as PlugcorefWarning
from .util.tables import Table as Table
