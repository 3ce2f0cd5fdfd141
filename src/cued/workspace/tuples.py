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
        if named or len(values) != len(cls._fields):
            rest, defaults = cls._fields[len(values) :], cls._field_defaults
            try:
                values += tuple([named.pop(name) if name in named else defaults[name] for name in rest])
            except KeyError as missing:
                raise TypeError(f"{cls.__name__} needs the field {missing}") from None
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
            return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._asdict().items())})"

    class _Defining(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            record = type(name, (_Record,), body | {"__slots__": ()})
            record._fields = record.__match_args__ = tuple(record.__annotations__)
            record._field_defaults = {field: body[field] for field in record._fields if field in body}
            for position, field in enumerate(record._fields):
                setattr(record, field, _tuplegetter(position, None))
            return record

    class NamedTuple(metaclass=_Defining):
        pass


__all__ = ["NamedTuple"]
