"""`typing.NamedTuple`, but ten times quicker to define.

A hook defines some fifty records and then exits. The standard class checks each annotation and compiles a constructor
for each record, which came to a fifth of a hook's time. The type checker sees the standard class.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NamedTuple
else:
    from _collections import _tuplegetter

    def _new(cls, /, *values, **named):
        if not named and cls._required <= len(values) <= len(cls._fields):
            return tuple.__new__(cls, values + cls._defaults[len(values) :])
        for name in cls._fields[len(values) : cls._required]:
            if name not in named:
                raise TypeError(f"{cls.__name__} needs the field {name!r}")
        values += tuple(map(named.pop, cls._fields[len(values) :], cls._defaults[len(values) :]))
        if named or len(values) != len(cls._fields):
            raise TypeError(f"{cls.__name__} takes only the fields {cls._fields}, once each")
        return tuple.__new__(cls, values)

    class _Record(tuple):
        __slots__ = ()
        __new__ = _new

        @classmethod
        def _make(cls, values):
            if len(record := tuple.__new__(cls, values)) != len(cls._fields):
                raise TypeError(f"{cls.__name__} takes {len(cls._fields)} values, not {len(record)}")
            return record

        def _replace(self, /, **changes):
            record = tuple.__new__(type(self), map(changes.pop, self._fields, self))
            if changes:
                raise ValueError(f"{type(self).__name__} has no field {min(changes)}")
            return record

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            return self._layout % self

    class _Defining(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            record = type(name, (_Record,), body | {"__slots__": ()})
            record._fields = record.__match_args__ = tuple(record.__annotations__)
            record._field_defaults = {field: body[field] for field in record._fields if field in body}
            record._required = len(record._fields) - len(record._field_defaults)  # they come first
            record._defaults = tuple(map(body.get, record._fields))
            record._layout = f"{name}({', '.join(f'{field}=%r' for field in record._fields)})"
            for position, field in enumerate(record._fields):
                setattr(record, field, _tuplegetter(position, None))
            return record

    class NamedTuple(metaclass=_Defining):
        pass


__all__ = ["NamedTuple"]
