"""The order of an animal's sessions. It is accepted only if every plausible reading gives it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from ...errors import InputError
from ...settings.data import DataSettings
from ...support.wording import listed
from ..questions import Change, Doubt
from .clocks import LONG_TRAINING
from .counts import count_keys, days_since_pause, is_counted, natural_key
from .dates import NO_YEAR, Dates, readings

_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_LIKE_A_DATE = re.compile(r"\d\d?/\d\d?/\d\d|\d\d?[-.]\d\d?[-.]\d{4}|\d{4}[-./]\d\d?[-./]\d")
_BARE_CLOCK = re.compile(r"(?<![a-z\d])([01]\d|2[0-3])[-_.h]([0-5]\d)(?!\d)", re.IGNORECASE)


def session_order(
    sessions: Mapping[str, Sequence[str]], data: DataSettings
) -> dict[str, list[str]]:
    """Each subject's sessions in the order of time, from their names in the order of the table."""
    # One animal's 25/08 tells how another's 01/09 is meant.
    shared = readings({name for names in sessions.values() for name in names})
    return {
        subject: Sessions(subject, list(names), data).ordered(shared)
        for subject, names in sessions.items()
    }


@dataclass
class Sessions:
    """One subject's sessions, whose `names` are in the order of the table."""

    subject: str
    names: list[str]
    data: DataSettings

    def ordered(self, shared: dict[str, Dates]) -> list[str]:
        names, how = self.names, self.data.session_order
        if how == "rows" or len(names) == 1:
            return names
        if how == "names":
            return sorted(names, key=natural_key)
        given = [name.casefold() for name in self.data.listed_sessions]
        if set(given).issuperset(map(str.casefold, names)):
            return sorted(names, key=lambda name: given.index(name.casefold()))
        if dates := shared or readings(names):
            return self.by_date(dates)
        if dated := [name for name in names if _LIKE_A_DATE.search(name)]:
            odd = next((name for name in names if not readings([dated[0], name])), dated[-1])
            raise Doubt(
                f"{self.subject}: expected sessions that are real dates, written in one way, "
                f"found {listed(dict.fromkeys([dated[0], odd]))}. Best write 2019-08-25.",
                [{"session_order": "rows"}],
            )
        return self._agreed(self._by_counts(names))

    def by_date(self, dates: dict[str, Dates]) -> list[str]:
        """Only the order matters, so dates that sort alike in every reading are not ambiguous."""
        declared = self.data.date_order
        if declared in dates:
            dates = {declared: dates[declared]}
        elif declared and "ymd" not in dates:
            raise InputError(
                f"{self.subject}: expected dates with the {_ORDERS[declared]} (data.date_order), "
                f"found sessions that cannot all be read so: {listed(self.names, 6)}."
            )
        dates = {order: {name: each[name] for name in self.names} for order, each in dates.items()}
        span = {order: max(each.values()) - min(each.values()) for order, each in dates.items()}
        # 170614, 170615 are a day apart, and not the 17th of June in two years.
        close = [order for order in dates if span[order].total_seconds() < LONG_TRAINING]
        orders = {}
        for order in sorted(close or dates, key=span.__getitem__):
            times = dates[order]
            days = groupby(sorted(self.names, key=times.__getitem__), times.__getitem__)
            ways = [self._within_day(list(tied)) for _, tied in days]
            first, last = ([name for way in ways for name in way[end]] for end in (0, -1))
            if times[self.names[0]].year == NO_YEAR:
                orders[order] = sorted(first, key=days_since_pause(dict(times)).__getitem__)
                if orders[order] != first and not declared:
                    orders["dates of one year"] = first
            else:
                orders |= {order: first} if first == last else {"counts": first, "times": last}
        return self._agreed(orders)

    def doubt(self, problem: str, orders: dict[str, list[str]]) -> Doubt:
        """With the setting for each of these readings, and the two that need no reading."""
        plain = {"rows": self.names, "names": sorted(self.names, key=natural_key)}
        changes: list[Change] = []
        written = self.names if self.names != plain["names"] else None  # says more than sorting
        for reading, order in sorted(orders.items(), key=lambda each: each[1] != written):
            names = [*dict.fromkeys([*self.data.listed_sessions, *order])]
            how = next((how for how, each in plain.items() if each == order), names)
            is_date = reading in _ORDERS
            changes.append({"date_order": reading} if is_date else {"session_order": how})
        if not orders.keys() <= _ORDERS.keys():
            changes += [{"session_order": how} for how in plain]
        return Doubt(f"{self.subject}: {problem}", changes)

    def _within_day(self, names: list[str]) -> list[list[str]]:
        """The plausible orders of sessions that have one date."""
        clocks = {name: tuple(_BARE_CLOCK.findall(name)) for name in names}
        if len(set(clocks.values())) == len(names) and len(set(map(len, clocks.values()))) == 1:
            return [sorted(names, key=clocks.__getitem__)]
        return list(self._by_counts(names, tied=True).values())

    def _by_counts(self, names: list[str], tied: bool = False) -> dict[str, list[str]]:
        by_columns = isinstance(self.data.columns.session, tuple)
        keys = dict(count_keys(names, by_columns, tied))
        if self.data.date_order in keys:
            keys = {self.data.date_order: keys[self.data.date_order]}
        orders = {reading: sorted(names, key=key) for reading, key in keys.items()}
        for reading, order in orders.items():
            for one, another in pairwise(order):
                if keys[reading](one) == keys[reading](another):
                    problem = (
                        f"the sessions {one!r} and {another!r} could be one or two. "
                        "If they are one, write them alike."
                    )
                elif reading == "counts" and not is_counted(one, another):
                    problem = (
                        f"the sessions' names follow no one pattern, and only the alphabet puts "
                        f"{one!r} before {another!r}. data.session_order can also list them."
                    )
                else:
                    continue
                other = {} if tied or len(names) > 2 else {"backwards": order[::-1]}
                raise self.doubt(problem, {"rows": self.names} | other)
        return orders

    def _agreed(self, orders: dict[str, list[str]]) -> list[str]:
        (first, ordered), *others = orders.items()
        for second, other in others:
            for one, another in zip(ordered, other, strict=True):
                if one != another:
                    a, b = (
                        f"dates with the {_ORDERS[r]}" if r in _ORDERS else r
                        for r in (first, second)
                    )
                    raise self.doubt(
                        f"the order of the sessions is ambiguous. Read as {a}, {one!r} is before "
                        f"{another!r}; as {b}, after it.",
                        orders,
                    )
        return ordered
