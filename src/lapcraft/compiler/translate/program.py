"""A program of plain numbers, arrays, loops and functions, which every target language has."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

Type: TypeAlias = Literal["float", "int", "bool"]
Number: TypeAlias = float | int | bool


def type_of(value: Number) -> Type:
    return "bool" if isinstance(value, bool) else "int" if isinstance(value, int) else "float"


@dataclass(frozen=True)
class Known:
    value: Number
    name: str = ""
    """If it has one, it is declared as a constant."""
    single: bool = False
    """It is a float32, which a reading may equal exactly."""

    @property
    def type(self) -> Type:
        return type_of(self.value)


@dataclass(frozen=True)
class Local:
    name: str
    type: Type


@dataclass(frozen=True)
class Member:
    """A number that is kept between calls."""

    name: str
    type: Type
    initial: Number = 0
    public: bool = False
    about: str = ""


@dataclass(frozen=True, eq=False)
class ConstantTable:
    """Numbers that never change. Floats are float32s."""

    name: str
    values: NDArray[Any]
    headings: dict[int, str] = field(default_factory=dict)
    """A comment before the value at each of these places."""
    variables: dict[int, Member] = field(default_factory=dict)
    """What stands in for some of the values, where their place is known."""
    first: Member | None = None
    """If the values are several tables end to end, where the one in use begins."""

    @property
    def type(self) -> Type:
        return "float" if np.issubdtype(self.values.dtype, np.floating) else "int"


@dataclass(frozen=True)
class Storage:
    """Floats that change, all zero at first. With no size, it is empty until it is resized."""

    name: str
    size: int | None = None
    public: bool = False
    about: str = ""
    single: bool = False
    """What is stored is rounded to float32."""
    type: Type = "float"


@dataclass(frozen=True)
class Given:
    """An array of floats that a function's caller passes."""

    name: str
    type: Type = "float"
    pairs: bool = False
    """Each item is an x and a y. A caller that has none may leave the array out."""


Array: TypeAlias = ConstantTable | Storage | Given


@dataclass(frozen=True)
class Element:
    array: Array
    index: "Expression"

    @property
    def type(self) -> Type:
        return self.array.type


@dataclass(frozen=True)
class Length:
    array: Array
    type: Type = "int"


@dataclass(frozen=True)
class Operation:
    """An operator of Python's, "neg", "?" for a choice, or a function of `Language.FUNCTIONS`."""

    name: str
    operands: tuple["Expression", ...]
    type: Type


@dataclass(frozen=True)
class Call:
    function: "Function"
    operands: tuple["Expression | Given", ...]

    @property
    def type(self) -> Type:
        return self.function.returns[0]


Place: TypeAlias = Local | Member | Element
Expression: TypeAlias = Known | Place | Length | Operation | Call


@dataclass
class Assign:
    place: Place
    value: Expression
    declares: bool = False


@dataclass
class Perform:
    """A call that gives nothing, or several numbers."""

    call: Call
    results: tuple[Local, ...] = ()
    """They are declared here."""


@dataclass
class Resize:
    """Every number becomes zero."""

    array: Storage
    size: Expression


@dataclass
class If:
    condition: Expression
    body: list["Statement"]
    otherwise: list["Statement"]


@dataclass
class For:
    counter: Local
    start: Expression
    stop: Expression
    body: list["Statement"]
    step: int = 1
    """It is never less."""


@dataclass
class While:
    condition: Expression
    body: list["Statement"]


@dataclass
class Jump:
    word: Literal["break", "continue"]


@dataclass
class Return:
    values: tuple[Expression, ...]


@dataclass
class Refuse:
    """The caller has made a mistake, and the function goes no further."""

    message: str


Statement: TypeAlias = Assign | Perform | Resize | If | For | While | Jump | Return | Refuse


@dataclass(eq=False)
class Function:
    name: str
    about: str
    parameters: list[Local | Given] = field(default_factory=list)
    body: list[Statement] = field(default_factory=list)
    returns: tuple[Type, ...] = ()
    public: bool = False
    results: tuple[str, ...] = ()
    """Names for what it returns, if its callers are to have them."""


@dataclass(frozen=True)
class Fact:
    """A constant that is only there for the class's users."""

    name: str
    value: float | NDArray[Any]
    about: str


@dataclass
class Program:
    """What its public functions need, and no more."""

    constants: list[Known]
    tables: list[ConstantTable]
    members: list[Member | Storage]
    functions: list[Function]
    facts: list[Fact] = field(default_factory=list)


def blocks_in(statement: Statement) -> list[list[Statement]]:
    if isinstance(statement, If):
        return [statement.body, statement.otherwise]
    return [statement.body] if isinstance(statement, For | While) else []


def statements_in(block: list[Statement]) -> Iterator[Any]:
    """At every depth."""
    for statement in block:
        yield statement
        for inner in blocks_in(statement):
            yield from statements_in(inner)


_WITH_PARTS = frozenset({Element, Length, *get_args(Statement)})


def parts_of(node: Any) -> Iterator[Any]:
    """A block, statement or expression, and all that is in it, short of the functions it calls."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        kind = type(node)
        if kind is Operation or kind is Call:
            waiting += node.operands[::-1]
        elif kind in _WITH_PARTS:
            waiting += reversed(vars(node).values())
        elif isinstance(node, (list, tuple)):
            waiting += node[::-1]
            continue
        yield node


def changes_state(node: Any) -> bool:
    return any(
        (isinstance(part, Call) and changes_state(part.function.body))
        or isinstance(part, Resize | Refuse)
        or (isinstance(part, Assign) and not isinstance(part.place, Local))
        for part in parts_of(node)
    )
