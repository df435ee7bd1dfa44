"""Records each call that a test makes of the project's functions, with its values."""

# mypy: ignore-errors
import enum
from collections import Counter, OrderedDict, defaultdict, deque
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR, CO_VARARGS, CO_VARKEYWORDS
from itertools import count, islice
from opcode import opname
from os import getpid
from types import GetSetDescriptorType

_MOST_CALLS = 50_000
_MOST_ITEMS = 5  # of a list or a dictionary
_DEEPEST = 2  # lists and dictionaries inside others
# The toolkit truncates values further, but needs the whole of a secret in order to mask it.
_LONGEST_TEXT = 2000
_LONGEST_NUMBER = 200  # bits
_MOST_FIELDS = 3
_LONGEST_FIELD = 40  # characters
_IS_HEAP_TYPE = 1 << 9  # the flag of a class that a `class` statement has made
_CAN_PAUSE = CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR
_MAPPINGS = (dict, defaultdict, OrderedDict, Counter)
_BRACKETS = {list: "[]", deque: "[]", tuple: "()", set: "{}", frozenset: "{}"}
_COLLECTIONS = (*_BRACKETS, *_MAPPINGS)
_PLAIN_MODULES = ("datetime", "decimal", "fractions", "uuid", "pathlib")


def shown(value, depth=0):
    """Return plain data as text, and anything else as its type. `repr` could run a query."""
    kind = type(value)  # `isinstance` would make a lazy object load itself.
    if kind in (str, bytes):
        return repr(value[:_LONGEST_TEXT])
    if value is None or kind in (bool, float):
        return repr(value)
    if kind is int and value.bit_length() < _LONGEST_NUMBER:
        return repr(value)
    if issubclass(kind, enum.Enum):
        return f"{kind.__name__}.{value._name_}"
    if kind.__module__ in _PLAIN_MODULES:
        return str(value)
    if kind in _COLLECTIONS and depth < _DEEPEST:
        return _shown_collection(value, depth + 1)
    return f"<{kind.__name__}>"


def _shown_collection(collection, depth):
    items = []
    for item in list(islice(collection, _MOST_ITEMS)):
        if type(collection) in _MAPPINGS:
            items.append(f"{shown(item, depth)}: {shown(collection[item], depth)}")
        else:
            items.append(shown(item, depth))
    if len(collection) > _MOST_ITEMS:
        items.append(f"and {len(collection) - _MOST_ITEMS} more")
    opening, closing = _BRACKETS.get(type(collection), "{}")
    return opening + ", ".join(items) + closing


def _shown_with_fields(value, code):
    """Show a value, and for an object add a few of the plain fields that a function names."""
    text = shown(value)
    if not text.startswith("<"):
        return text
    stored = _stored_fields(value)
    names = [name for name in code.co_names if name in stored and not name.startswith("_")]
    fields = [f" {name}={shown(stored[name])}" for name in names if _is_simple(stored[name])]
    return f"{text[:-1]}{''.join(fields[:_MOST_FIELDS])}>"


def _stored_fields(value):
    """Return an object's own dictionary, unless code of the project or of a proxy would give it."""
    *classes, _object = type.__dict__["__mro__"].__get__(type(value))
    if not all(kind.__flags__ & _IS_HEAP_TYPE for kind in classes):
        return {}
    getters = [vars(kind)["__dict__"] for kind in classes if "__dict__" in vars(kind)]
    if not getters or type(getters[0]) is not GetSetDescriptorType:
        return {}
    stored = getters[0].__get__(value)
    return stored if type(stored) is dict else {}


def _is_simple(value):
    kind = type(value)
    if kind is str:
        return len(value) <= _LONGEST_FIELD
    return value is None or kind in (bool, int, float) or issubclass(kind, enum.Enum)


def _arguments(frame):
    code = frame.f_code
    number = code.co_argcount + code.co_kwonlyargcount
    for flag in (CO_VARARGS, CO_VARKEYWORDS):
        if code.co_flags & flag:
            number += 1
    values = frame.f_locals
    names = [name for name in code.co_varnames[:number] if name in values and name != "cls"]
    arguments = {name: _shown_with_fields(values[name], code) for name in names}
    if "=" not in arguments.get("self", "="):
        del arguments["self"]  # The function's name says its type already.
    return arguments


class CallWatcher:
    """Reports every call that a test's body makes, and its result."""

    def __init__(self, emit, source_function, profile_all_threads, only):
        self.only = only
        self.emit = emit
        self.source_function = source_function
        self.profile_all_threads = profile_all_threads
        self.numbers = count()
        self.is_watching = False
        # The id of each call that has not returned. Storing the frame would keep its variables
        # alive.
        self.open_calls = {}

    def watch(self, moment):
        """Start or stop watching, depending on which part of the test is running."""
        self.is_watching = moment["part"] == "own" and self.is_wanted(moment["test"])
        if moment["part"] != "startup":  # A fixture may start a thread that serves the test.
            self.profile_all_threads(self.on_profile)

    def is_wanted(self, test):
        """Say whether this is the requested test. The request may give only a suffix of its id."""
        return test.endswith(self.only) or test.partition("[")[0].endswith(self.only)

    def on_profile(self, frame, event, value):
        if not self.is_watching:
            return
        try:
            if event == "call":
                self.on_call(frame)
            elif event == "return":
                self.on_return(frame, value)
        except Exception:  # An error here would be raised in the project's code.
            return

    def on_call(self, frame):
        function = self.source_function(frame.f_code)
        is_resumed = _key(frame) in self.open_calls
        if not function or is_resumed:
            return
        number = next(self.numbers)
        if number >= _MOST_CALLS:
            self.is_watching = False
            self.emit({"cut": True})
            return
        call = f"{getpid()}.{number}"
        parent = self.caller_of(frame)
        self.open_calls[_key(frame)] = call
        self.emit({"call": call, "parent": parent, "function": function, "args": _arguments(frame)})

    def on_return(self, frame, value):
        call = self.open_calls.get(_key(frame))
        if not call:
            return
        # This event comes for a return, a yield and an exception alike.
        instruction = opname[frame.f_code.co_code[frame.f_lasti]]
        if instruction.startswith("RETURN_"):
            del self.open_calls[_key(frame)]
            self.emit({"call": call, "returns": _shown_with_fields(value, frame.f_code)})
        elif not frame.f_code.co_flags & _CAN_PAUSE:
            del self.open_calls[_key(frame)]
            self.emit({"call": call, "raises": True})

    def caller_of(self, frame):
        while frame.f_back:
            frame = frame.f_back
            if _key(frame) in self.open_calls:
                return self.open_calls[_key(frame)]
        return None


def _key(frame):
    return id(frame), id(frame.f_code)
