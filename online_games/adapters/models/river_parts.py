"""What the parts of a River model expect of its features. River takes a feature that it does not get as missing."""

from collections import defaultdict
from typing import Any

from online_games.core.inspection.reachable import held_by, is_mapping, package_of


def is_rivers(model: Any) -> bool:
    return any(package_of(cls) == "river" for cls in type(model).__mro__)


def holds_imputer(model: Any) -> bool:
    return bool(_parts_of_type(model, "PreviousImputer", "StatImputer"))


def misnamed_features(model: Any, keys: tuple[Any, ...]) -> list[Any]:
    """The features that the model selects or discards as 0 or "0", where the data's key is the other, or "x0"."""
    named = {key for part in _parts_of_type(model, "Select", "Discard") for key in part.keys}
    spellings = {str(key) for key in keys}
    return sorted((key for key in named - set(keys) if {str(key), f"x{key}"} & spellings), key=str)


def foreign_features(model: Any, keys: tuple[Any, ...]) -> list[Any]:
    """The features that the model has learnt and the data lacks. A clone taught `keys` shows where they are kept."""
    if not is_rivers(model):
        return []
    try:
        clone = model.clone()
        for value in (0.0, 1.0, 1.0, 0.0):
            clone.learn_one(dict.fromkeys(keys, value), bool(value))
    except Exception:
        return []
    kept, typed = _keys(model), {(type(key), key) for key in keys}  # the labels False and True equal the keys 0 and 1
    places = [place for place, found in _keys(clone).items() if {(type(key), key) for key in found} == typed]
    return sorted({key for place in places for key in kept[place]} - set(keys), key=str)


def _parts_of_type(model: Any, *names: str) -> list[Any]:
    held = held_by(model) if is_rivers(model) else ()
    return [part for _, part in held if type(part).__name__ in names and is_rivers(part)]


def _keys(model: Any) -> dict[str, set[Any]]:
    keys = defaultdict(set)
    for place, part in held_by(model):
        if is_mapping(part):
            keys[place].update(part.keys())
    return keys
