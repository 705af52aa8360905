from .errors import Error as Error, Errors as Errors
from .extraction import Analysis as Analysis, analyze as analyze
from .nodes import Decision as Decision, Node as Node
from .report import write_report as write_report
