"""Reading and writing the R expressions in TestDesign's CONDITION column. They are read as data, and never run.

An expression may use ==, !=, <, <=, >, >=, %in% with c(...) or 1:3, is.na(), a bare TRUE/FALSE column, !, &, | and
brackets.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from engine.assembly.attributes import Attributes
from engine.assembly.settings import ITEM_ID, MAX_ALTERNATIVES, Comparison, Condition, Where
from engine.errors import InputError, listed

_MAX_DEPTH = 30
_MAX_RANGE = 10_000
_TOKEN = re.compile(
    r"""\s*(?:["“”](?P<text>[^"“”]*)["“”]|'(?P<single>[^']*)'|`(?P<quoted>[^`]+)`
    |(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)L?(?![\w.])|(?P<name>[\w.]+)
    |(?P<sign>%in%|[=!<>]=|&&?|\|\|?|\S))""",
    re.VERBOSE,
)
_ORDERINGS: dict[str, Comparison] = {"<": "<", "<=": "<=", ">": ">", ">=": ">="}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_LOGICAL = {"TRUE": ("TRUE", "True", "true", "T"), "FALSE": ("FALSE", "False", "false", "F")}


class _Token(NamedTuple):
    kind: str
    text: str


def parse_condition(text: str, attributes: Attributes, resolve: Callable[[str], str]) -> Where:
    """Parse an expression into alternatives, each a group of conditions that must all hold. Raises InputError.

    `resolve` turns a column's name in the file into the name of the bank's attribute.
    """
    parser = _Parser(text, attributes, resolve)
    where = parser.either(negated=False, depth=0)
    parser.expect("")
    return where


def condition_text(where: Where, column: Callable[[str], str]) -> str:
    """Write conditions as an expression. `column` turns an attribute's name into that of its column in the file."""

    def comparison(condition: Condition) -> str:
        name = column(condition.attribute)
        name = name if re.fullmatch(r"[^\W\d_][\w.]*", name) else f"`{name}`"
        if condition.number is not None:
            return f"{name} {condition.comparison} {str(condition.number).removesuffix('.0')}"
        values = [(f"'{value}'" if '"' in value else f'"{value}"') if value else "NA" for value in condition.values]
        among = f"{name} %in% c({', '.join(values)})"
        return among if condition.comparison == "in" else f"!({among})"

    return " | ".join(" & ".join(map(comparison, group)) for group in where)


class _Parser:
    """A recursive-descent parser of one expression.

    Negation is passed down to the comparisons. As in R, a blank value meets neither a comparison nor its negation.
    """

    def __init__(self, text: str, attributes: Attributes, resolve: Callable[[str], str]) -> None:
        self._attributes, self._resolve = attributes, resolve
        kinds = {"single": "text", "quoted": "name"}
        found = [(match.lastgroup or "", match) for match in _TOKEN.finditer(text.strip())]
        self._tokens = [_Token("sign", ""), *(_Token(kinds.get(kind, kind), m[kind]) for kind, m in reversed(found))]

    def either(self, negated: bool, depth: int) -> Where:
        """Parse terms joined by |."""
        where = self._both(negated, depth)
        while self._accept("|", "||"):
            where = _joined(where, self._both(negated, depth), all_of=negated)
        return where

    def expect(self, sign: str) -> None:
        """Take the next token, which must be `sign`. An empty sign stands for the end of the text."""
        if not self._accept(sign):
            raise self._unexpected()

    def _both(self, negated: bool, depth: int) -> Where:
        """Parse terms joined by &."""
        where = self._term(negated, depth)
        while self._accept("&", "&&"):
            where = _joined(where, self._term(negated, depth), all_of=not negated)
        return where

    def _term(self, negated: bool, depth: int) -> Where:
        if depth > _MAX_DEPTH:
            raise InputError(f"The condition is nested more than {_MAX_DEPTH} deep.")
        if self._accept("!"):
            return self._term(not negated, depth + 1)
        if self._accept("("):
            where = self.either(negated, depth + 1)
            self.expect(")")
            return where
        return ((self._comparison(negated),),)

    def _comparison(self, negated: bool) -> Condition:
        if self._tokens[-1].kind in ("number", "text"):
            literal = self._tokens.pop()
            if not (sign := self._accept(*_MIRRORED)):
                raise self._unexpected()
            return self._compared(self._resolve(self._take("name").text), _MIRRORED[sign], literal, negated)
        name = self._take("name").text
        if self._accept("("):
            if name != "is.na":
                raise InputError(f"The function {name}() is not supported. Use ==, !=, <, >, %in%, is.na(), & and |.")
            attribute = self._resolve(self._take("name").text)
            self.expect(")")
            return Condition(attribute=attribute, comparison="not in" if negated else "in", values=("",))
        attribute = self._resolve(name)
        if self._accept("%in%"):
            values = self._spellings(attribute, self._vector())
            return Condition(attribute=attribute, comparison="not in" if negated else "in", values=values)
        if sign := self._accept(*_OPPOSITE):
            return self._compared(attribute, sign, self._literal(), negated)
        if not set(self._attributes.column(attribute).filled) <= {*_LOGICAL["TRUE"], *_LOGICAL["FALSE"]}:
            raise self._unexpected()
        return self._compared(attribute, "==", _Token("name", "TRUE"), negated)

    def _compared(self, attribute: str, sign: str, literal: _Token, negated: bool) -> Condition:
        sign = _OPPOSITE[sign] if negated else sign
        if sign in _ORDERINGS:
            if literal.kind != "number":
                raise InputError(f'{attribute} {sign} needs a number, not "{literal.text}".')
            self._attributes.numbers(attribute)
            return Condition.checked(attribute=attribute, comparison=_ORDERINGS[sign], number=float(literal.text))
        values = self._spellings(attribute, [literal])
        if sign == "==":
            return Condition(attribute=attribute, values=values)
        blank = ("",) if "" in self._attributes.column(attribute).values and "" not in values else ()
        return Condition(attribute=attribute, comparison="not in", values=values + blank)

    def _vector(self) -> list[_Token]:
        if self._tokens[-1] != ("name", "c"):
            return self._run()
        self._tokens.pop()
        self.expect("(")
        literals = self._run()
        while self._accept(","):
            literals += self._run()
        self.expect(")")
        return literals

    def _run(self) -> list[_Token]:
        """Parse one value, or the whole numbers of a range such as 1:3."""
        first = self._literal()
        if first.kind != "number" or not self._accept(":"):
            return [first]
        low, high = sorted([float(first.text), float(self._take("number").text)])
        if low % 1 or high % 1 or high - low > _MAX_RANGE:
            raise InputError(f"A range must run between whole numbers at most {_MAX_RANGE:,} apart.")
        return [_Token("number", str(number)) for number in range(int(low), int(high) + 1)]

    def _literal(self) -> _Token:
        kind, text = self._tokens[-1]
        if kind == "name" and text not in (*_LOGICAL, "NA"):
            raise InputError(f'A number or a text in quotes is needed where the condition has "{text}".')
        return self._take("number", "text", "name")

    def _spellings(self, attribute: str, literals: list[_Token]) -> tuple[str, ...]:
        """Spell the values as the bank does, where the number 2 may be "2.0".

        Raises InputError for a likely typing error.
        """
        column = self._attributes.column(attribute)
        known, values = set(column.values), []
        for kind, text in literals:
            if kind == "number":
                equal = [column.values[k] for k in (column.numbers == float(text)).nonzero()[0]]
                values += (equal if column.numeric or text not in known else []) or [text]
            elif text == "NA" and (kind == "name" or text not in known):  # in quotes, it may be one of the values
                values.append("")
            else:
                values += [value for value in _LOGICAL.get(text, ()) if kind == "name" and value in known] or [text]
        unknown = [f'"{value}"' for value in values if value and value not in known]
        if unknown and attribute == ITEM_ID:
            raise InputError(f"These items are not in the bank: {listed(unknown)}.")
        by_case = {value.casefold(): value for value in known}
        for value in values:
            if value not in known and value.strip().casefold() in by_case:
                meant = by_case[value.strip().casefold()]
                raise InputError(f'No item\'s {attribute} is "{value}". The bank writes it "{meant}".')
        if len(unknown) == len(values):
            raise InputError(f"No item's {attribute} is {listed(unknown)}. Its values are {listed(column.filled, 12)}.")
        return tuple(dict.fromkeys(values))

    def _accept(self, *signs: str) -> str | None:
        """Take the next token if it is one of `signs`. The end of the text, "", stays and is returned as "end"."""
        kind, text = self._tokens[-1]
        if kind != "sign" or text not in signs:
            return None
        return self._tokens.pop().text if text else "end"

    def _take(self, *kinds: str) -> _Token:
        if self._tokens[-1].kind not in kinds:
            raise self._unexpected()
        return self._tokens.pop()

    def _unexpected(self) -> InputError:
        text = self._tokens[-1].text
        if len(self._tokens) == 1:
            return InputError("The condition ends too soon.")
        advice = " Write == for equals." if text == "=" else ""
        return InputError(f'The condition cannot be read at "{text}".{advice}')


def _joined(first: Where, second: Where, *, all_of: bool) -> Where:
    """Combine two expressions by "and" if `all_of`, and otherwise by "or"."""
    if not all_of and len(second) == 1 and (merged := _merged(first[-1], second[0])):
        return (*first[:-1], merged)
    if (len(first) * len(second) if all_of else len(first) + len(second)) > MAX_ALTERNATIVES:
        raise InputError(f"The condition has more than {MAX_ALTERNATIVES} alternatives. Use %in% for lists of values.")
    return tuple(left + right for left in first for right in second) if all_of else first + second


def _merged(first: tuple[Condition, ...], second: tuple[Condition, ...]) -> tuple[Condition, ...]:
    """Merge X == 1 | X == 2 into one condition. The result is empty if the two are not of that kind."""
    left, right = first[0], second[0]
    if len(first + second) > 2 or left.attribute != right.attribute or {left.comparison, right.comparison} != {"in"}:
        return ()
    return (left.edited(values=tuple(dict.fromkeys(left.values + right.values))),)
